"""How many threads to compute on, and which GPUs work."""

import logging
import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import joblib
import psutil
import torch

logger = logging.getLogger(__name__)

CPU = -1
"""As AllenNLP numbers devices."""

_SECONDS_BETWEEN_LOOKS = 0.5
_NEGLIGIBLE_LOAD = 0.25
"""A core is free if other processes take less than this share of it."""


class _Reading(NamedTuple):
    moment: float
    available: float
    """The seconds that this process's cores have spent idle, or on this process."""

    @classmethod
    def now(cls) -> _Reading:
        times, process = psutil.cpu_times(percpu=True), psutil.Process()
        own = process.cpu_affinity() if hasattr(process, "cpu_affinity") else range(len(times))
        idle = sum(each.idle for core, each in enumerate(times) if core in own)
        return cls(time.monotonic(), idle + time.process_time())


class _FreeCores:
    """Counts the cores that other processes have left alone since it last looked."""

    def __init__(self) -> None:
        self._last, self._count = _Reading.now(), 1

    def __call__(self) -> int:
        if time.monotonic() - self._last.moment >= _SECONDS_BETWEEN_LOOKS:
            last, self._last = self._last, (now := _Reading.now())
            free = (now.available - last.available) / (now.moment - last.moment)
            self._count = max(min(math.floor(free + _NEGLIGIBLE_LOAD), cores()), 1)
        return self._count


free_cores = _FreeCores()


def cores() -> int:
    """Within the process's affinity and its container's quota."""
    return joblib.cpu_count()


def threads_are_given() -> bool:
    return bool(os.environ.get("OMP_NUM_THREADS") or os.environ.get("MKL_NUM_THREADS"))


@contextmanager
def fitting_threads() -> Iterator[Callable[[], None]]:
    """
    Within the block, torch has no more threads than there are free cores, unless the environment
    gives their number. Long work should often call what this yields, to follow the load.

    Each of a step's many small operations waits for all of its threads, so a single thread that
    has to share its core makes the whole many times slower.
    """
    usual = torch.get_num_threads()

    def fit() -> None:
        if not threads_are_given():
            _set_threads(min(usual, free_cores()))

    fit()
    try:
        yield fit
    finally:
        _set_threads(usual)


def _set_threads(count: int) -> None:
    if count != torch.get_num_threads():
        torch.set_num_threads(count)


def working_device(wanted: int | None) -> int:
    """`wanted`, or the CPU if that GPU does not work. For `None`, the first GPU that does."""
    if wanted is None:
        return next(working_gpus(), CPU)
    is_seen = 0 <= wanted < torch.cuda.device_count()
    return CPU if is_seen and not _works(wanted) else wanted


def working_gpus() -> Iterator[int]:
    return filter(_works, range(torch.cuda.device_count()))


def _works(gpu: int) -> bool:
    """torch also counts a GPU that is full, or that its build or the driver does not support."""
    try:
        square = torch.ones(2, 2, device=torch.device("cuda", gpu))
        (square @ square).sum().item()
    except (RuntimeError, AssertionError) as error:  # the latter from a build without CUDA
        reason = str(error).strip().partition("\n")[0]
        logger.warning("GPU %d cannot be used, and is left out: %s", gpu, reason)
        return False
    return True
