import json
import re
import shlex
import shutil

import pytest

from tests.commands.script import script
from tests.helpers import FIXTURES, ROOT, read_jsonl


@pytest.fixture
def follow(tmp_path, monkeypatch, capsys):
    """Runs a page's commands, holds them to the parses that it shows, and runs its Python."""

    def follow(name, files, passes):
        page = (ROOT / "docs" / name).read_text("utf-8")
        shell, python = (
            "".join(re.findall(rf"```{x}\n(.*?)```", page, re.DOTALL)) for x in ("sh", "python")
        )
        shutil.copytree(FIXTURES / files, tmp_path, dirs_exist_ok=True)
        monkeypatch.chdir(tmp_path)
        shorter = {
            f"trainer.stages.{x}.{key}": 1
            for x in ("supervised", "joint", "final")
            for key in ("max_epochs", "passes")
        }
        shorter["trainer.stages.supervised.passes"] = passes
        for program, command, *arguments in map(shlex.split, shell.splitlines()):
            if program == "python":
                exec(arguments[0])
            else:
                script(command, *arguments, *(["-o", shorter] if command == "train" else []))

        parses = {row["utterance"]: row["program"] for row in read_jsonl("parses.jsonl")}
        shown = re.findall(r"^\| (.+) \| `(.+)` \|$", page.partition("predict ")[2], re.MULTILINE)
        assert len(shown) >= 2 and shown == [(text, parses[text]) for text, _ in shown]
        for source in [*tmp_path.rglob("*.lark"), *tmp_path.glob("*.csv")]:
            source.unlink()
        capsys.readouterr()
        exec(python)
        return capsys.readouterr().out

    return follow


def test_from_a_spreadsheet_and_a_database_to_values_that_no_label_has(follow):
    labels = (FIXTURES / "tutorial-sql" / "pairs.csv").read_text("utf-8")
    assert not any(each in labels for each in ("Paulo", "Buenos", "toile", "owner", "rich"))
    assert follow("tutorial.md", "tutorial-sql", passes=40).endswith("[['Polar Star']]\n")


def test_from_a_grammar_to_a_parser(follow, tmp_path):
    printed = follow("own-language.md", "tutorial", passes=9)
    assert json.loads((tmp_path / "metrics.json").read_text())["accuracy"] > 0.8
    assert printed.endswith("when date < 2020-01-01 then delete\n")
