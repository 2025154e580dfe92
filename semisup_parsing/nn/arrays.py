"""The arrays in which a search keeps its books: NumPy's on the CPU, and torch's on any device."""

from functools import partial
from typing import Any

import numpy
import torch
from torch import Tensor

Array = Any
"""Used only through what the two libraries share: operators, indexing and `Arrays`."""


class Arrays:
    """Tensors on `device`. Nothing here waits for it, so work is never left out."""

    library: Any = torch

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self.arange: Any = partial(torch.arange, device=device)
        self.full: Any = partial(torch.full, device=device)

    def of(self, tensor: Tensor) -> Array:
        return tensor

    def tensor(self, array: Array) -> Tensor:
        return array

    def may_any(self, mask: Array) -> bool:
        """False only if `mask` is known to be false everywhere."""
        return True

    def covering(self, mask: Array) -> Array | slice:
        """An index of the places where `mask` holds, and perhaps of the others."""
        return slice(None)


class HostArrays(Arrays):
    """Shares the memory of CPU tensors. On a few numbers, NumPy takes a fifth of torch's time."""

    library = numpy
    _FEW = 8
    """Picking out rows costs more than it saves, up to this many."""

    def __init__(self) -> None:
        self.device = torch.device("cpu")
        self.arange = partial(numpy.arange, dtype=numpy.int64)
        self.full = partial(numpy.full, dtype=numpy.float32)

    def of(self, tensor: Tensor) -> Array:
        return tensor.numpy()

    def tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array)

    def may_any(self, mask: Array) -> bool:
        return bool(numpy.count_nonzero(mask))

    def covering(self, mask: Array) -> Array | slice:
        return mask.nonzero()[0] if len(mask) > self._FEW else slice(None)
