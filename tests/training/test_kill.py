"""Real processes, really killed."""

import itertools
import multiprocessing
import os
import signal
import tarfile

import pytest
import torch

import semisup_parsing
from semisup_parsing.training.stage_loop import StageLoop
from tests.helpers import TINY, same_weights, train

SETTINGS = {**TINY, "model.parser.value_dropout": 0.2, "model.parser.word_dropout": 0.1}


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def during_a_save(number):
    save, calls = torch.save, itertools.count(1)

    def torn(content, path):
        save(content, path)
        if next(calls) == number:
            os.truncate(path, 100)
            die()

    torch.save = torn


def during_a_step(number):
    step, calls = StageLoop.step, itertools.count(1)
    StageLoop.step = lambda *given: die() if next(calls) == number else step(*given)


def during_archiving(_):
    tarfile.TarFile.add = lambda *_, **__: die()


def was_killed(folder, trap, number):
    def run():
        trap(number)
        train(folder, SETTINGS, *(["--recover"] if folder.exists() else []))

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken") / "run"
    train(folder, SETTINGS)
    return folder


@pytest.mark.parametrize(
    "kills",
    [
        [(during_a_step, 1), *[(during_a_step, 5)] * 7],
        [(during_a_save, number) for number in (1, 2, 3, 4, 5, 6, 7)],
        [(during_archiving, None)],
    ],
    ids=["steps", "saves", "archiving"],
)
def test_a_run_that_is_killed_again_and_again_ends_like_an_unbroken_one(tmp_path, unbroken, kills):
    folder = tmp_path / "run"
    assert all(was_killed(folder, *kill) for kill in kills)
    train(folder, SETTINGS, "--recover")
    assert same_weights(folder, unbroken)
    assert semisup_parsing.load(folder / "model.tar.gz").parse(["stop"])[0].program
    assert not list(folder.rglob("*.partial"))
