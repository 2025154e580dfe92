import json
import shutil
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import pytest

from semisup_parsing import hardware
from semisup_parsing.report.sweep_page import sweep_page
from semisup_parsing.sweep.grid import Run
from semisup_parsing.sweep.runner import Runner
from tests.helpers import (
    PAIRS,
    SAMPLE_CONFIG,
    TINY,
    allennlp,
    read_jsonl,
    same_weights,
    train,
    write_jsonl,
)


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


def test_changed_data_stops_a_sweep_and_other_cells_are_not_averaged(tmp_path):
    rows, out = read_jsonl(PAIRS), tmp_path / "sweep"
    pairs, test = (write_jsonl(tmp_path / name, rows) for name in ("pairs.jsonl", "test.jsonl"))

    def sweep(*seeds, hidden_size=32):
        settings = {**TINY, "train_data_path.labelled": str(pairs)}
        settings |= {"trainer.objective": "supervised", "model.parser.hidden_size": hidden_size}
        flags = ["--out", out, "--test", test, "-o", settings, "--seed", *seeds]
        allennlp("sweep", SAMPLE_CONFIG, *flags)

    def table():
        page = sweep_page(out)
        return [
            (row["settings"]["model.parser.hidden_size"], row["seeds"]) for row in page["table"]
        ]

    sweep(1, 2)
    for path in (pairs, test):
        write_jsonl(path, rows[:4])
        with pytest.raises(SystemExit, match=f"{path.name} is not the data"):
            sweep(1, 2)
        write_jsonl(path, rows)
    sweep(1, hidden_size=4)
    assert table() == [(4, [1]), (32, [1, 2])]

    results = read_jsonl(out / "results.jsonl")
    write_jsonl(pairs, rows[::-1])
    sweep(3)
    assert sorted(table()) == [(4, [1]), (32, [1, 2]), (32, [3])]

    # As release 0.1 wrote them.
    write_jsonl(pairs, rows)
    old = [{k: v for k, v in row.items() if k not in ("data", "config")} for row in results]
    write_jsonl(out / "results.jsonl", old)
    sweep(1, 2)
    assert table() == [(4, [1]), (32, [1, 2])]
    shutil.rmtree(out / "runs")
    assert [len(row["seeds"]) for row in sweep_page(out)["table"]] == [1, 1, 1]


@pytest.mark.parametrize(("own", "expected"), [(None, [0, 2, 0, 2]), (-1, [-1] * 4)])
def test_jobs_are_spread_over_the_gpus_that_work(tmp_path, monkeypatch, own, expected):
    monkeypatch.setattr(hardware, "working_gpus", lambda: iter([0, 2]))
    runner = Runner(tmp_path, jobs=4, packages=[])
    runner._context = context = mock.Mock()
    cells = [Run(name, {"trainer": {"cuda_device": own}}) for name in "abcd"]
    runner._wait_for_a_worker = mock.Mock(side_effect=KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        runner.run(cells)
    configs = [call.kwargs["args"][0] for call in context.Process.call_args_list]
    assert [config["trainer"]["cuda_device"] for config in configs] == expected
