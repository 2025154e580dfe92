import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from semisup_parsing.data.sources import changed_path, sources_of
from semisup_parsing.errors import InputError
from semisup_parsing.training.run_folder import RunFolder
from tests.helpers import FIXTURES, PAIRS, TINY, allennlp, read_jsonl, train, write_jsonl

KEYS = {
    "labelled": "train_data_path.labelled",
    "unlabelled": "train_data_path.unlabelled",
    "programs": "train_data_path.programs",
    "dev": "validation_data_path",
}
ROWS = read_jsonl(PAIRS)


@pytest.fixture
def settings(tmp_path):
    paths = {key: str(write_jsonl(tmp_path / f"{role}.jsonl", ROWS)) for role, key in KEYS.items()}
    return {**TINY, **paths}


def cut_off(run, settings, stage):
    """Leaves `run` as a kill after the first epoch of `stage` would."""
    save = RunFolder.save_checkpoint

    def fail(folder, name, state):
        save(folder, name, state)
        if name == stage:
            raise RuntimeError("the power is cut")

    with pytest.MonkeyPatch.context() as patch, pytest.raises(RuntimeError, match="power"):
        patch.setattr(RunFolder, "save_checkpoint", fail)
        train(run, settings)


def contents(run):
    files = (path for path in run.rglob("*") if path.is_file() and path.name != "out.log")
    return {path: path.read_bytes() for path in files}


@pytest.mark.parametrize("stage", ["prior", "reconstructor", None])
def test_recovery_on_changed_data_names_the_file_and_changes_nothing(tmp_path, settings, stage):
    run = tmp_path / "run"
    cut_off(run, settings, stage) if stage else train(run, settings)
    before = contents(run)
    for role in KEYS:
        path = write_jsonl(tmp_path / f"{role}.jsonl", ROWS[:1] if role == "dev" else ROWS[::-1])
        with pytest.raises(InputError, match=f"{role}.jsonl is not the data"):
            train(run, settings, "--recover")
        assert contents(run) == before
        write_jsonl(path, [{"note": "saved anew", **row} for row in ROWS])
    assert train(run, settings, "--recover")["joint_epochs"] == 2


def test_pretraining_is_refused_with_another_dev_set_or_vocabulary(tmp_path, settings):
    settings["trainer.objective"] = "supervised"
    assert train(tmp_path / "first", settings)["validation_copies"] == len(ROWS)
    settings["trainer.pretrained"] = str(tmp_path / "first")
    with pytest.raises(InputError, match="another vocabulary"):
        train(tmp_path / "second", {**settings, "vocabulary.min_count": {"words": 3}})
    write_jsonl(tmp_path / "dev.jsonl", ROWS[:1])
    with pytest.raises(InputError, match="dev.jsonl is not the data"):
        train(tmp_path / "third", settings)


def test_the_files_of_a_language_are_data(tmp_path):
    names, database = tmp_path / "names.csv", tmp_path / "towns.db"
    config = {
        "dataset_reader": {"type": "pairs", "language": "python"},
        "train_data_path": str(PAIRS),
        "data_loader": {},
        "model": {"language": {"names": str(names), "executor": {"database": str(database)}}},
    }
    names.write_text("phrase,value\n")
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE town (name)")
        before = sources_of(config)
        assert changed_path(before, sources_of(config)) is None
        connection.executescript("INSERT INTO town VALUES ('Pisa')")
        assert changed_path(before, sources_of(config)) == str(database)
        names.write_text("phrase,value\nbig apple,NYC\n")
        assert changed_path(before, sources_of(config)) == str(names)


@pytest.fixture
def old_run(tmp_path, monkeypatch):
    """Release 0.1 was killed in the second stage. Its held-out pairs have copies in training."""
    shutil.unpack_archive(FIXTURES / "run-of-0.1.tar.gz", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "run"


def go_on(run, *flags):
    allennlp("train", "config.json", "-s", run, *flags)
    return json.loads((run / "metrics.json").read_text())


def test_a_run_of_the_first_release_is_reused_and_recovers_with_its_own_split(old_run):
    reused = go_on(old_run.with_name("new"), "-o", {"trainer.pretrained": str(old_run)})
    assert "prior: taken from" in (old_run.with_name("new") / "out.log").read_text()
    for _ in range(2):
        metrics = go_on(old_run, "--recover")
        assert metrics["prior_validation_loss"] == reused["prior_validation_loss"]
        assert metrics["validation_copies"] > 0


@pytest.mark.parametrize("name", ["pairs.jsonl", "utterances.txt"])
def test_a_run_of_the_first_release_is_not_spoilt_by_changed_data(old_run, name):
    path, before = old_run.with_name(name), contents(old_run)
    path.write_text("\n".join(path.read_text().splitlines()[::-1]))
    with pytest.raises(InputError, match=name):
        go_on(old_run, "--recover")
    assert contents(old_run) == before
