import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.helpers import PAIRS, SAMPLE_CONFIG, TINY, allennlp, read_jsonl, same_weights, train


def arguments(out, *grid):
    settings = json.dumps({**TINY, "test_data_path": str(PAIRS)})
    return ["sweep", SAMPLE_CONFIG, "--out", out, "-o", settings, "--jobs", "2", *grid]


def test_a_grid_shares_its_pretraining_and_a_failed_cell_stops_no_other(tmp_path):
    grid = ["--objective", "supervised", "structvae", "--labelled", 8, 99]
    grid += ["--vary", "trainer.stages.joint.learning_rate", 0.01, 0.02]
    with pytest.raises(SystemExit, match="4 of 8 cells failed"):
        allennlp(*arguments(tmp_path, *grid))

    rows = read_jsonl(tmp_path / "results.jsonl")
    cells = {(row["objective"], *row["settings"].values()): row for row in rows}
    assert sorted(cells) == [
        (o, rate) for o in ("structvae", "supervised") for rate in (0.01, 0.02)
    ]
    for row in rows:
        assert (row["labelled"], row["seed"], row["domain"], row["examples"]) == (8, 1, None, 12)
        assert 0 <= row["accuracy"] <= 1 and row["seconds"] >= 0
        assert "supervised: taken from" in (tmp_path / f"{row['run']}.log").read_text()

    settings = {
        **TINY,
        "data_loader.labelled": 8,
        "trainer.stages.joint": {"max_epochs": 2, "learning_rate": 0.02},
    }
    train(tmp_path / "alone", settings)
    assert same_weights(tmp_path / "alone", tmp_path / cells["structvae", 0.02]["run"])


def test_a_killed_sweep_resumes_without_repeating_a_cell(tmp_path):
    command = arguments(tmp_path, "--seed", *"123456")
    script = Path(sys.executable).with_name("semisup-parsing")
    with subprocess.Popen([script, *command], stdout=subprocess.DEVNULL) as sweep:
        while not (tmp_path / "results.jsonl").exists() and sweep.poll() is None:
            time.sleep(0.02)
        sweep.kill()
    before = read_jsonl(tmp_path / "results.jsonl")
    written = [(tmp_path / row["run"] / "best.th").stat().st_mtime_ns for row in before]
    assert len(before) < 6

    allennlp(*command)
    after = read_jsonl(tmp_path / "results.jsonl")
    assert after[: len(before)] == before
    assert sorted(row["seed"] for row in after) == [1, 2, 3, 4, 5, 6]
    assert [(tmp_path / row["run"] / "best.th").stat().st_mtime_ns for row in before] == written
