import os
import subprocess
import sys
import time

import pytest
import torch

from semisup_parsing import hardware
from semisup_parsing.training.stage_loop import StageLoop
from tests.helpers import TINY, train

SUPERVISED = {**TINY, "trainer.objective": "supervised"}


@pytest.fixture
def threads(monkeypatch):
    """Every number of threads that torch has had, starting from 8. No real thread is started."""
    counts = [8]
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.delenv("MKL_NUM_THREADS", raising=False)
    monkeypatch.setattr(torch, "get_num_threads", lambda: counts[-1])
    monkeypatch.setattr(torch, "set_num_threads", counts.append)
    return counts


@pytest.mark.parametrize(("free", "expected"), [(3, [8, 3, 8]), (8, [8]), (64, [8])])
def test_threads_are_lowered_only_if_need_be_and_put_back(threads, monkeypatch, free, expected):
    monkeypatch.setattr(hardware, "free_cores", lambda: free)
    with hardware.fitting_threads():
        pass
    assert threads == expected


def test_the_environment_has_the_last_word(threads, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    monkeypatch.setattr(hardware, "free_cores", lambda: 1)
    with hardware.fitting_threads() as fit:
        fit()
    assert threads == [8]


@pytest.mark.parametrize(
    ("available", "quota", "expected"), [(7.9, 8, 8), (7.3, 8, 7), (7.9, 2, 2), (0.1, 8, 1)]
)
def test_free_cores_are_whole_ones_within_the_quota(monkeypatch, available, quota, expected):
    now = time.monotonic()
    readings = iter([hardware._Reading(now - 1, 0), hardware._Reading(now, available)])
    monkeypatch.setattr(hardware._Reading, "now", lambda: next(readings))
    monkeypatch.setattr(hardware, "cores", lambda: quota)
    assert hardware._FreeCores()() == expected


def test_a_busy_process_takes_a_core():
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        free_cores = hardware._FreeCores()
        time.sleep(0.6)
        count = free_cores()
        busy.kill()
    assert count <= max(os.process_cpu_count() - 1, 1)


def test_training_follows_the_load_from_step_to_step(tmp_path, threads, monkeypatch):
    step, seen = StageLoop.step, []
    monkeypatch.setattr(StageLoop, "step", lambda *given: seen.append(threads[-1]) or step(*given))
    monkeypatch.setattr(hardware, "free_cores", lambda: 2 if len(seen) in (2, 3) else 5)
    train(tmp_path, SUPERVISED)
    assert seen == [5, 5, 2, 2, 5, 5] and threads[-1] == 8


@pytest.mark.parametrize("wanted", [None, 0])
def test_a_gpu_that_cannot_be_used_gives_the_cpu_and_one_line(tmp_path, monkeypatch, wanted):
    ones = torch.ones

    def without_kernels(*size, **settings):
        if str(settings.get("device")).startswith("cuda"):
            raise RuntimeError("CUDA error: no kernel image is available\nand advice")
        return ones(*size, **settings)

    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", without_kernels)
    assert train(tmp_path, {**SUPERVISED, "trainer.cuda_device": wanted})["supervised_epochs"] == 2
    log = (tmp_path / "out.log").read_text()
    assert log.count("GPU 0 cannot be used") == 1 and "and advice" not in log
