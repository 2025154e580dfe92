"""Keeps Python's collector and the C allocator from spending time that the work does not need."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache


@contextmanager
def collector_paused() -> Iterator[None]:
    """
    For work that makes many small objects and no cycles. They would set off full collections, each
    of which walks everything that torch and AllenNLP have imported.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def importing() -> Iterator[None]:
    """What is made in the block goes straight to the oldest generation, without being walked."""
    with collector_paused():
        yield
        if not gc.get_freeze_count():  # what the program has frozen stays so
            gc.freeze()
            gc.unfreeze()


@cache
def reuse_freed_tensors() -> None:
    """
    glibc hands large blocks back to the system when they are freed, so every step would fault
    their pages in again. Once it has seen a block freed, it keeps those up to that size, to 32 MB.
    """
    import torch  # here, so that it can be imported under `importing`

    torch.empty(31 << 20, dtype=torch.uint8, device="cpu")
