import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import PAIRS, ROOT, SAMPLE_CONFIG, TINY, allennlp, read_jsonl, write_jsonl


def test_two_processes_share_the_data_and_stay_in_step_when_one_has_no_sample(tmp_path):
    dev = write_jsonl(tmp_path / "dev.jsonl", read_jsonl(PAIRS)[:5])  # not evenly divisible
    settings = {
        **TINY,
        "train_data_path.unlabelled": "sample:unlabelled",
        "validation_data_path": str(dev),
        "data_loader.batch_size": 3,
        "trainer.objective": "starved",
        "trainer.stages.supervised": {"max_epochs": 15, "learning_rate": 0.02},
        "distributed": {"cuda_devices": [-1, -1]},
    }
    # The script, from a folder with no plugins file: the workers must load the plugin too.
    command = [
        Path(sys.executable).with_name("semisup-parsing"),
        "train",
        SAMPLE_CONFIG,
        "-s",
        "run",
    ]
    command += ["-o", json.dumps(settings), "--include-package", "tests.training.starved"]
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"}
    result = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, timeout=240
    )
    assert result.returncode == 0, result.stderr.decode()[-3000:]

    first, second = (
        [line.split("\t") for line in (tmp_path / f"seen{rank}.txt").read_text().splitlines()]
        for rank in (0, 1)
    )
    assert len(first) == len(second) == 4  # two epochs of four batches, shared
    for (weights, texts), (other_weights, other_texts) in zip(first, second, strict=True):
        assert weights == other_weights and texts != other_texts
    assert len({weights for weights, _ in first}) == 4

    allennlp("evaluate", tmp_path / "run/model.tar.gz", dev, "--output-file", tmp_path / "dev.json")
    alone = json.loads((tmp_path / "dev.json").read_text())
    together = json.loads((tmp_path / "run/metrics.json").read_text())
    for name in ("accuracy", "oracle_accuracy", "loss"):
        assert together[f"best_validation_{name}"] == pytest.approx(alone[name], abs=1e-4)
