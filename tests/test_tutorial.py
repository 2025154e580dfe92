import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import httpx
import pytest

from semisup_parsing.web import server
from tests.commands.script import script
from tests.helpers import FIXTURES, ROOT, read_jsonl
from tests.web.running import running


def shown(page, column):
    """The rows of the page's table of utterances whose second column has that name."""
    table = page.rpartition(f"| utterance | {column} |")[2].partition("\n\n")[0]
    rows = re.findall(r"^\| (.+) \| `(.+)` \|$", table, re.MULTILINE)
    assert len(rows) >= 2
    return {text: None if program == "null" else program for text, program in rows}


@pytest.fixture
def follow(tmp_path, monkeypatch, capsys):
    """Runs a page's commands and its Python, and holds them to the parses that it shows."""

    def follow(name, files, stages, more_flags=()):
        page = (ROOT / "docs" / name).read_text("utf-8")
        shutil.copytree(FIXTURES / files, tmp_path, dirs_exist_ok=True)
        monkeypatch.chdir(tmp_path)
        shorter = {f"trainer.stages.{stage}.max_epochs": 1 for stage in stages}
        shorter |= {f"trainer.stages.{stage}.steps": steps for stage, steps in stages.items()}
        flags = {"init": more_flags, "label": ["--port=0"], "serve": ["--port=0"]}
        lines = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines()
        for program, command, *arguments in map(shlex.split, lines):
            if program == "python":
                exec(arguments[0])
            elif command == "train":
                script(command, *arguments, "-o", shorter)
                shorter = {}  # a run that goes on is short as it is
            else:
                script(command, *arguments, *flags.get(command, []))

        parses = {row["utterance"]: row["program"] for row in read_jsonl("parses.jsonl")}
        assert shown(page, "program").items() <= parses.items()
        for source in [*tmp_path.rglob("*.lark"), *tmp_path.glob("*.csv")]:
            source.unlink()
        capsys.readouterr()
        exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)))
        return capsys.readouterr().out

    return follow


def test_from_a_spreadsheet_and_a_database_round_the_loop_to_a_service(follow, monkeypatch):
    labels = (FIXTURES / "tutorial-sql" / "pairs.csv").read_text("utf-8")
    assert not any(each in labels for each in ("Paulo", "Buenos", "toile", "owner", "rich", "AVG"))
    expected, served = shown((ROOT / "docs" / "tutorial.md").read_text("utf-8"), "served"), {}

    def as_a_user(app, listener, greeting):
        with running(app) as url, httpx.Client(base_url=url, trust_env=False) as client:
            if "/parse" in greeting:
                rows = client.post("/parse", json={"utterances": list(expected)}).json()
                served.update((row["utterance"], row["program"]) for row in rows["predictions"])
                return
            answers = dict(csv.reader(Path("answers.csv").read_text("utf-8").splitlines()))
            while draft := (state := client.get("/state").json())["draft"]:
                step = {"place": state["place"], "program": answers["".join(draft["pieces"])]}
                client.post("/save", json=step).raise_for_status()

    monkeypatch.setattr(server, "run", as_a_user)
    printed = follow("tutorial.md", "tutorial-sql", {"supervised": 160, "final": 4})
    assert printed.endswith("[['Polar Star']]\n") and served == expected


def test_from_a_grammar_to_a_parser(follow, tmp_path):
    stages = {"supervised": 425, "joint": 10, "final": 25, "final_joint": 50}
    printed = follow("own-language.md", "tutorial", stages, ["--encoder=none"])
    assert json.loads((tmp_path / "metrics.json").read_text())["accuracy"] > 0.8
    assert printed.endswith("when date < 2020-01-01 then delete\n")
