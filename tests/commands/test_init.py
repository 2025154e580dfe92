import json
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from allennlp.common import Params

import semisup_parsing
from semisup_parsing.commands import command_line
from semisup_parsing.starter.sizing import Sizing
from tests.helpers import FIXTURES, PAIRS, allennlp, read_jsonl, write_jsonl


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def init(*flags):
    allennlp("init", "project", "--encoder", "none", *flags)
    return Params.from_file("project/config.jsonnet").as_dict(quiet=True)


def train_briefly(config, epochs, steps=3):
    """From another folder than that of `init`."""
    settings = {
        **{f"trainer.stages.{name}.max_epochs": epochs for name in config["trainer"]["stages"]},
        **{f"trainer.stages.{name}.steps": steps for name in config["trainer"]["stages"]},
        "model.parser.hidden_size": 64,
        "trainer.stages.supervised.learning_rate": 0.01,
    }
    path, run = Path("project/config.jsonnet").resolve(), Path("run").resolve()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(path.parent)
        allennlp("train", path, "-s", run, "-o", settings)
    return json.loads((run / "metrics.json").read_text())


def test_without_flags_it_is_for_the_sample():
    config = init()
    assert config["train_data_path"]["labelled"] == "sample:train"
    assert config["trainer"]["objective"]["type"] == "distillation"


def test_aligned_sexpressions_train_supervised_and_copy_values_that_were_never_seen():
    # So few values, so often, that the parser could learn them by heart.
    cities, sizes = ["Oslo", "Lima", "New York", "San José"], ["10", "20", "30"]
    rows = [
        (f"hotels in {c} under {n}", f'(find hotel "{c}" (< price {n}))')
        for c in cities
        for n in sizes
    ]
    rows += [(f"how big is {city}", f'(size "{city}")') for city in cities]
    for name, texts in zip(("a.txt", "b.txt"), zip(*rows * 6, strict=True), strict=True):
        Path(name).write_text("\n".join(texts), "utf-8")
    config = init("--language", "sexpression", "--labelled", "a.txt+b.txt")
    assert config["trainer"]["objective"]["type"] == "supervised"
    assert train_briefly(config, epochs=2, steps=120)["labelled"] == len(rows) * 6

    parsed = semisup_parsing.load("run").parse(
        ["hotels in Łódź under 75", "how big is Saint-Étienne"]
    )
    assert [each.program for each in parsed] == [
        '(find hotel "Łódź" (< price 75))',
        '(size "Saint-Étienne")',
    ]

    write_jsonl(Path("test.jsonl"), [{"utterance": "how old is Oslo", "program": '(age "Oslo")'}])
    allennlp("evaluate", "run/model.tar.gz", "test.jsonl", "--output-file", "test.json")
    metrics = json.loads(Path("test.json").read_text())
    assert (metrics["accuracy"], metrics["examples"]) == (0, 1)


def test_a_database_is_linked_and_its_unlabelled_questions_are_learnt():
    with sqlite3.connect("my 'data'.db") as connection:
        connection.executescript((FIXTURES / "sql" / "restaurants.sql").read_text())
    pairs = shutil.copy(FIXTURES / "sql" / "restaurants.tsv", "pairs.tsv")
    flags = ["--labelled", pairs, "--unlabelled", pairs, "--database", "my 'data'.db"]
    config = init("--language", "sql", *flags)
    assert config["trainer"]["objective"]["type"] == "distillation"
    metrics = train_briefly(config, epochs=1)
    assert metrics["joint_validation_accuracy"] >= metrics["supervised_validation_accuracy"]


def test_columns_and_a_dev_set():
    rows = [{"Q": row["utterance"], "Code": row["program"]} for row in read_jsonl(PAIRS)]
    Path("a.json").write_text(json.dumps(rows))
    flags = ["--labelled", "a.json", "--dev", "a.json", "--utterance-column", "q"]
    config = init("--language", "python", *flags, "--program-column", "code")
    assert config["data_loader"]["held_out"] == 0
    assert train_briefly(config, epochs=1)["labelled"] == len(rows)


def test_programs_alone_are_learnt_by_back_translation():
    config = init("--language", "python", "--labelled", PAIRS, "--programs", PAIRS)
    assert config["trainer"]["objective"]["type"] == "back_translation"
    assert train_briefly(config, epochs=1)["joint_epochs"] == 1


@pytest.mark.parametrize("is_folder", [False, True])
def test_an_encoder_is_named_so_that_any_folder_finds_it(is_folder):
    Path("bert" if is_folder else "other").mkdir()
    encoder = init("--encoder", "bert")["model"]["parser"]["pretrained_encoder"]
    assert encoder == (str(Path("bert").resolve()) if is_folder else "bert")


def test_an_edited_config_is_not_replaced_unasked():
    init(), init()
    Path("project/config.jsonnet").write_text("edited")
    with pytest.raises(SystemExit, match="add --force"):
        init()
    assert Path("project/config.jsonnet").read_text() == "edited"
    assert init("--force")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--labelled a.tsv", "both --language and --labelled"),
        ("--language cobol --labelled a.tsv", "no language 'cobol', only .*python"),
        ("--language lark --labelled a.tsv", "needs --grammar"),
        ("--language lark --labelled a.tsv --grammar a.tsv", "a.tsv: the Lark grammar cannot"),
        ("--language python --labelled none.tsv", "none.tsv: No such file"),
        ("--language python --labelled empty.tsv", "empty.tsv has no records"),
        ("--language python --labelled a.tsv", "--skip-bad-lines.\na.tsv:2: not valid Python"),
        ("--language python --labelled a.tsv --skip-bad-lines", "at least 10 are needed"),
        ("--language python --labelled sample:dev --unlabelled long.txt", "long.txt:2: .* limit"),
        ("--language python --labelled sample:dev --database a.tsv", "--database is for sql"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(flags, message):
    Path("a.tsv").write_text("stop now\tbreak\nbad one\tx = (\n")
    Path("empty.tsv").touch()
    Path("long.txt").write_text(f"fine\n{'a' * 10**6}\n")
    with pytest.raises(SystemExit, match=message):
        allennlp("init", "project", *flags.split())
    assert not Path("project").exists()


@pytest.mark.parametrize("labelled", [10, 50, 500, 5_000, 50_000])
def test_the_schedule_has_its_steps_at_any_size(labelled):
    size = Sizing(labelled, unlabelled=0, has_dev=False)
    held_out = round(size.held_out * labelled)
    assert 1 <= held_out <= 1_000 and held_out <= 0.2 * labelled
    steps = size.epochs(300, at_least=1) * -(-(labelled - held_out) // size.batch_size)
    assert 300 <= steps < 800


@pytest.mark.parametrize("script", ["allennlp", "semisup-parsing"])
def test_a_users_error_in_train_has_no_traceback(script):
    shutil.copy(PAIRS, "a.jsonl")
    init("--language", "python", "--labelled", "a.jsonl")
    Path("a.jsonl").write_text('{"utterance": "a", "program": "("}')
    command = [
        Path(sys.executable).with_name(script),
        "train",
        "project/config.jsonnet",
        "-s",
        "run",
    ]
    result = subprocess.run(
        [*command, "--include-package", "semisup_parsing"], capture_output=True, text=True
    )
    assert result.returncode == 1 and "a.jsonl:1: not valid Python" in result.stderr
    assert "Traceback" not in result.stderr + result.stdout


def test_the_script_says_how_to_install_a_missing_allennlp():
    code = "import sys; sys.modules['allennlp'] = None\n"
    code += "from semisup_parsing.commands.main import main; main()"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stderr.endswith("-m pip install --no-deps allennlp==2.10.1\n")


def test_the_script_lists_every_command_without_importing_torch():
    code = "import sys; sys.modules['torch'] = None\n"
    code += "from semisup_parsing.commands.main import main; main()"
    result = subprocess.run([sys.executable, "-c", code, "--help"], capture_output=True, text=True)
    assert result.returncode == 0
    assert all(f" {command.name}" in result.stdout for command in command_line._commands())
