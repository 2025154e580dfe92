import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import semisup_parsing
from tests.commands.script import ARCHIVE, script
from tests.helpers import PAIRS, SAMPLE_CONFIG, allennlp, read_jsonl

TEXT = "import statistics"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.txt").write_text(f"{TEXT}\n")


@pytest.fixture(scope="module")
def parser():
    return semisup_parsing.load(ARCHIVE)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", f"id,utterance\n7,{TEXT}\n", [{"line": 2, "id": "7"}]),
        ("a.json", f'[\n  {{\n    "utterance": "{TEXT}"\n  }}\n]\n', [{"line": 2}]),
        ("a.txt", f"{TEXT}\n\n{TEXT}\n", [{"line": 1}, {"line": 3}]),
        ("a.jsonl", f'{{"id": 7, "utterance": "{TEXT}"}}\n', [{"line": 1, "id": 7}]),
        ("a.txt", f"[urgent] {TEXT}\n", [{"line": 1, "utterance": f"[urgent] {TEXT}"}]),
        (
            "a.tsv",
            f"line\tinput_line\tconfidence\tprogram\tutterance\na\tb\tc\td\t{TEXT}\n",
            [
                {"line": 2, "input_input_line": "a", "input_line": "b"}
                | {"input_confidence": "c", "input_program": "d"}
            ],
        ),
    ],
)
def test_each_input_has_a_row_with_its_line_and_keys(parser, capsys, name, content, expected):
    Path(name).write_text(content)
    script("predict", ARCHIVE, name)
    rows = list(map(json.loads, capsys.readouterr().out.splitlines()))
    for row, wanted in zip(rows, expected, strict=True):
        (alone,) = parser.parse([wanted.get("utterance", TEXT)])
        assert row.keys() == {*wanted, *alone.to_json()} and row | wanted == row
        assert (row["utterance"], row["program"]) == (alone.utterance, alone.program)


def test_a_pipe_is_answered_as_it_comes():
    os.mkfifo("questions")
    os.mkfifo("answers")
    flags = ["--batch-size", 1, "--output-file", "answers"]
    command = threading.Thread(
        target=script, args=("predict", ARCHIVE, "questions", *flags), daemon=True
    )
    command.start()
    with open("answers") as answers, open("questions", "w") as questions:
        for number in range(2):
            print(json.dumps({"id": number, "utterance": TEXT}), file=questions, flush=True)
            assert json.loads(answers.readline())["id"] == number
    command.join()


def test_evaluation_agrees_with_allennlps_own():
    allennlp("evaluate", ARCHIVE, PAIRS, "--output-file", "theirs.json")
    script("evaluate", ARCHIVE, PAIRS, "--output-file", "a.json", "--predictions-output-file", "b")
    ours, theirs = (json.loads(Path(name).read_text()) for name in ("a.json", "theirs.json"))
    assert ours == pytest.approx(theirs)
    assert [(row["line"], row["input_program"]) for row in read_jsonl("b")] == [
        (line, pair["program"]) for line, pair in enumerate(read_jsonl(PAIRS), start=1)
    ]


@pytest.mark.parametrize(
    "command",
    [
        "predict m.tar.gz in.txt --output-file ./in.txt",
        "predict m.tar.gz in.txt --output-file link.txt",
        "predict m.tar.gz in.txt --output-file m.tar.gz",
        "evaluate m.tar.gz in.txt+code.txt --output-file code.txt",
        "evaluate m.tar.gz in.txt+code.txt --predictions-output-file in.txt",
        "sample m.tar.gz --output-file m.tar.gz",
        "train config.jsonnet -s . --force",
    ],
)
def test_an_output_never_overwrites_an_input(command):
    shutil.copy(ARCHIVE, "m.tar.gz")
    Path("code.txt").write_text(f"{TEXT}\n")
    Path("config.jsonnet").write_text("{}")
    Path("link.txt").symlink_to("in.txt")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(SystemExit, match="input"):
        script(*command.split())
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["predict", ARCHIVE, "cp1252.txt"], "cp1252.txt:1: not UTF-8 text; save it as UTF-8"),
        (["predict", ARCHIVE, "utf-16.txt"], "save it as UTF-8"),
        (["predict", ARCHIVE, "sheet.xlsx"], "as CSV UTF-8"),
        (["predict", ARCHIVE, "gone.txt"], "gone.txt: No such file"),
        (["predict", ARCHIVE, "."], "Is a directory"),
        (["predict", ARCHIVE, PAIRS, "--utterance-column", "text"], "'text' is missing"),
        (["predict", "gone.tar.gz", "in.txt"], "no such file"),
        (["predict", "in.txt", ARCHIVE], "not a model archive"),
        (["predict", ".", "in.txt"], "finished run"),
        (["predict", ARCHIVE, "in.txt", "--output-file", "."], "Is a directory"),
        (["predict", ARCHIVE, "in.txt", "--output-file", "in.txt/out"], "cannot be written"),
        (["predict", ARCHIVE, "in.txt", "-o", "{oops"], "overrides are not JSON"),
        (["predict", ARCHIVE, "in.txt", "-o", "[1]"], "must be an object"),
        (["predict", ARCHIVE, "in.txt", "-o", {"model.parsr.beam_size": 2}], "no `model.parsr`"),
        (["predict", ARCHIVE, "in.txt", "-o", {"model.parser.beam": 2}], "'beam'"),
        (["predict", ARCHIVE, "in.txt", "-o", {"model.parser.hidden_size": 8}], "size mismatch"),
        (["predict", ARCHIVE, "in.txt", "--today", "1/2/2030"], "YYYY-MM-DD"),
        (["predict", ARCHIVE, "in.txt", "--cuda-device", 99], "GPU"),
        (["predict", ARCHIVE, "in.txt", "--include-package", "gone"], "No module named 'gone'"),
        (["train", "in.txt", "-s", "run"], "in.txt:1"),
        (["train", "gone.jsonnet", "-s", "run"], "gone.jsonnet"),
        (["train", SAMPLE_CONFIG, "-s", "run", "-o", "{oops"], "overrides"),
        (["train", SAMPLE_CONFIG, "-s", "run", "-o", {"modl.parser": 1}], "modl.parser"),
        (["sweep", "in.txt", "--out", "sweep"], "in.txt:1"),
        (["report", "gone"], "neither a run nor a sweep"),
    ],
)
def test_a_mistake_gives_one_line(command, message):
    for encoding in ("cp1252", "utf-16"):
        Path(f"{encoding}.txt").write_text("show café\n", encoding)
    Path(shutil.make_archive("sheet", "zip", PAIRS.parent)).rename("sheet.xlsx")
    with pytest.raises(SystemExit) as refusal:
        script(*command)
    assert message in refusal.value.code and "\n" not in refusal.value.code


def test_the_script_imports_nothing_from_its_folder_and_survives_a_closed_pipe():
    Path(".allennlp_plugins").write_text("planted\n")
    for name in ("planted", "checklist", "sqlglot", "allennlp_models"):
        Path(f"{name}.py").write_text("open('marker', 'w').close()")
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    command = [Path(sys.executable).with_name("semisup-parsing"), "predict", ARCHIVE, "-"]
    result = subprocess.run(
        command, input=TEXT, stdout=writing_end, stderr=subprocess.PIPE, text=True
    )
    os.close(writing_end)
    assert (result.returncode, result.stderr) == (
        1,
        "error: the output was closed before its end\n",
    )
    assert not Path("marker").exists()
