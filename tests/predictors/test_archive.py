import io
import json
import os
import sqlite3
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
import torch

import semisup_parsing
from semisup_parsing.errors import InputError
from semisup_parsing.predictors.overrides import all_overrides, overridden
from tests.commands.script import ARCHIVE, script
from tests.helpers import FIXTURES, PAIRS, TINY, read_jsonl, train

MAKE_MARKER = {"type": "subprocess.run", "args": ["touch", "marker"]}
QUESTIONS = ["import statistics", "sort my_list in descending order"]


@pytest.fixture(autouse=True)
def leaves_no_marker(tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    (tmp_path / "planted.py").write_text("open('marker', 'w').close()")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    yield
    assert not list(tmp_path.rglob("marker"))


def stored_files():
    with tarfile.open(ARCHIVE) as archive:
        return {m.name: archive.extractfile(m).read() for m in archive if m.isfile()}


def repacked(files):
    """With these files added or replaced. A `Path` is the target of a link."""
    with tarfile.open("bad.tar.gz", "w:gz") as archive:
        for name, content in {**stored_files(), **files}.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, Path):
                member.type, member.linkname, content = tarfile.SYMTYPE, str(content), b""
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return "bad.tar.gz"


def with_config(changes):
    config = overridden(json.loads(stored_files()["config.json"]), changes)
    return repacked({"config.json": json.dumps(config).encode()})


def assert_refused_everywhere(archive, reason):
    with pytest.raises(InputError, match=reason):
        semisup_parsing.load(archive)
    for command in (["predict", archive, PAIRS], ["evaluate", archive, PAIRS], ["sample", archive]):
        with pytest.raises(SystemExit, match=reason) as refusal:
            script(*command)
        assert archive in str(refusal.value) and "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    "changes",
    [
        {"model.language.executor": MAKE_MARKER},
        {"model.language": "planted.Language"},
        {"model.parser.language": "planted.Language"},
        {"model.prior": "planted.Prior"},
        {"model": {"type": "from_archive", "archive_file": str(ARCHIVE)}},
        {"model.parser": {"_pretrained": {"archive_file": str(ARCHIVE), "module_path": "parser"}}},
        {"model.vocab": {"type": "from_files", "directory": "elsewhere"}},
        {"model.parser.pretrained_encoder": "./elsewhere"},
        {"dataset_reader": MAKE_MARKER},
        {"validation_dataset_reader": "planted.Reader"},
    ],
    ids=str,
)
def test_only_registered_parts_are_built(changes):
    assert_refused_everywhere(with_config(changes), "is refused")


def test_what_only_training_needs_is_never_built():
    changes = {
        "vocabulary.type": "planted.Vocabulary",
        "dataset_reader.language": "planted.Language",
        "model.regularizer": {"regexes": [["weight", MAKE_MARKER]]},
        "trainer.objective": {"type": "combined", "objectives": ["planted.Objective"]},
    }
    archive = with_config(changes)
    assert semisup_parsing.load(archive).parse(QUESTIONS)[0].program
    with pytest.raises(SystemExit, match="planted.Objective"):
        script("sample", archive)


def test_a_config_is_not_a_program(tmp_path):
    (tmp_path / "outside.json").write_bytes(stored_files()["config.json"])
    config = f"import '{tmp_path}/outside.json'".encode()
    assert_refused_everywhere(repacked({"config.json": config}), "cannot be loaded")


def test_weights_are_tensors_only(monkeypatch):
    class Call:
        def __reduce__(self):
            return os.mkdir, ("marker",)

    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
    torch.save({"weight": Call()}, weights := io.BytesIO())
    assert_refused_everywhere(repacked({"weights.th": weights.getvalue()}), "more than tensors")


@pytest.mark.parametrize("fault", ["parent", "absolute", "link"])
def test_nothing_is_written_outside_the_temporary_folder(tmp_path, fault):
    files = {
        "parent": {"../marker": b""},
        "absolute": {str(tmp_path / "marker"): b""},
        "link": {"here": tmp_path, "here/marker": b""},
    }
    assert_refused_everywhere(repacked(files[fault]), "not a plain file")
    assert not list((tmp_path / "temporary").iterdir())


def test_a_folder_is_only_read(tmp_path):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall("run", filter="data")
    (lock := tmp_path / "run/vocabulary/.lock").unlink()
    lock.symlink_to(tmp_path / "marker")
    assert semisup_parsing.load("run").parse(QUESTIONS)[0].program

    weights = bytearray((path := Path("run/weights.th")).read_bytes())
    weights[len(weights) // 2] ^= 16
    path.write_bytes(weights)
    assert_refused_everywhere("run", "damaged")


def test_any_flipped_bit_or_cut_is_noticed():
    content = ARCHIVE.read_bytes()
    for step in range(1, 40):
        flipped = bytearray(content)
        flipped[len(content) * step // 40] ^= 16
        Path("bad.tar.gz").write_bytes(flipped)
        with pytest.raises(InputError, match="damaged"):
            semisup_parsing.load("bad.tar.gz")
    for end in (0, len(content) // 2, -3):
        Path("bad.tar.gz").write_bytes(content[:end])
        assert_refused_everywhere("bad.tar.gz", "damaged")


def test_overrides_are_an_object_or_its_text():
    one = {"model.parser.beam_size": 1}
    for parser in (
        semisup_parsing.load(ARCHIVE, one),
        semisup_parsing.load(ARCHIVE, -1, json.dumps(one)),
    ):
        assert len(parser.parse(QUESTIONS)[0].hypotheses) == 1


def test_names_database_and_day_reach_the_language_wherever_it_keeps_them():
    overrides = all_overrides(None, Path("names.csv"), "new.db", date(2030, 1, 2))
    expected = {"type": "sql", "database": "new.db", "today": "2030-01-02"}
    expected["current_names"] = "names.csv"
    assert overridden({"model": {"language": "sql"}}, overrides)["model"]["language"] == expected
    language = {"type": "sql", "executor": {"type": "sqlite", "database": "old.db"}}
    changed = overridden({"model": {"language": language}}, overrides)["model"]["language"]
    assert changed["executor"]["database"] == "new.db"


def test_a_reranked_sql_model_with_its_database_moved(tmp_path, capsys):
    pairs = str(FIXTURES / "sql" / "restaurants.tsv")
    with closing(sqlite3.connect("old.db")) as connection:
        connection.executescript((FIXTURES / "sql" / "restaurants.sql").read_text())
    language = {"type": "sql", "database": "old.db"}
    settings = {
        **TINY,
        **{f"{part}.language": language for part in ("model", "dataset_reader")},
        "train_data_path.labelled": pairs,
        "validation_data_path": pairs,
        "model.parser.max_steps": 30,
        "model.reranker": {},
        "trainer.objective": "supervised",
        "trainer.stages.prior": {"learning_rate": 0.05, "max_epochs": 12},
    }
    train(tmp_path / "run", settings)
    os.rename("old.db", "new.db")
    flags = ["--database", "new.db", "--output-file"]

    script("predict", "run", pairs, *flags, "alone.jsonl", "-o", {"model.reranker": None})
    parser = semisup_parsing.load("run", database="new.db")
    rows = read_jsonl("alone.jsonl")
    utterances = [parser._parser.language.utterance(row["utterance"]) for row in rows]
    for row, beam in zip(rows, parser._parser.parse(utterances), strict=True):
        scores = {each.program.text: each.score for each in beam}
        assert row["score"] == pytest.approx(scores.get(row["program"]), abs=1e-4)
    assert any(row["program"] for row in rows)
    with pytest.raises(SystemExit, match="is an input"):
        script("evaluate", "run", pairs, *flags, "new.db")

    os.rename("new.db", "old.db")
    script("sample", "run", "-n", 2, "--output-file", "samples.jsonl")
    assert [row["program"][:6] for row in read_jsonl("samples.jsonl")] == ["SELECT"] * 2


def test_one_parser_serves_several_threads():
    parser = semisup_parsing.load(ARCHIVE)
    batches = [QUESTIONS, QUESTIONS[:1], QUESTIONS[::-1]] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(parser.parse, batches)) == list(map(parser.parse, batches))


def test_without_allennlp_load_says_what_to_type(monkeypatch):
    monkeypatch.setitem(sys.modules, "allennlp", None)
    with pytest.raises(ModuleNotFoundError, match="pip install --no-deps allennlp==2.10.1"):
        semisup_parsing.load(ARCHIVE)
