import json
import re
import shlex
import shutil

from tests.helpers import FIXTURES, ROOT, allennlp, read_jsonl

PAGE = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
SHORTER = {
    **{
        f"trainer.stages.{name}.max_epochs": 1
        for name in ("prior", "utterance_model", "reconstructor", "joint", "final")
    },
    "trainer.stages.supervised.max_epochs": 22,
    "trainer.stages.supervised.learning_rate": 0.006,
    "model.parser.hidden_size": 128,
    "data_loader.unlabelled_batch_size": 2,
}


def blocks(kind):
    return "".join(re.findall(rf"```{kind}\n(.*?)```", PAGE, re.DOTALL))


def test_its_commands_give_the_parses_that_it_shows(tmp_path, monkeypatch, capsys):
    shutil.copytree(FIXTURES / "tutorial", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    for _, command, *arguments in map(shlex.split, blocks("sh").splitlines()):
        allennlp(command, *arguments, *(["-o", SHORTER] if command == "train" else []))

    assert json.loads((tmp_path / "metrics.json").read_text())["accuracy"] > 0.6
    parses = {row["utterance"]: row["program"] for row in read_jsonl("parses.jsonl")}
    shown = re.findall(r"^\| (.+) \| `(.+)` \|$", PAGE, re.MULTILINE)[2:]
    assert len(shown) == 2 and shown == [(text, parses[text]) for text, _ in shown]

    for grammar in list(tmp_path.rglob("*.lark")):
        grammar.unlink()
    capsys.readouterr()
    exec(blocks("python"))
    assert capsys.readouterr().out.endswith("when date < 2020-01-01 then delete\n")
