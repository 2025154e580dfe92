"""The decoder's states, numbered in the order in which they are made."""

from typing import Any

import torch
from torch import Tensor

from semisup_parsing.nn.arrays import Array


def table_rows(previous: Array, parents: Array | None, library: Any = torch) -> Array:
    """Those that feed the step after each `previous` state: (rows, 3), or 2 without parents."""
    states = [previous, previous] if parents is None else [previous, previous, parents]
    rows = 2 * library.column_stack(states)
    rows[:, 1] += 1
    return rows


class States:
    """
    State i is the initial state of source i, for each source. A state's hidden and attentional
    vectors are rows 2i and 2i + 1 of one table, so that one gather makes the cell's whole input.
    """

    def __init__(self, initial_hidden: Tensor, capacity: int, dtype: torch.dtype) -> None:
        sources, self.size = initial_hidden.shape
        self.count = 0
        self._use(initial_hidden.new_empty((sources + capacity, 2, self.size), dtype=dtype))
        self.append(initial_hidden, torch.zeros_like(initial_hidden))

    def _use(self, vectors: Tensor) -> None:
        self._vectors, self._table = vectors, vectors.view(-1, self.size)
        self._hidden, self._attentional = vectors.unbind(1)

    def read(self, reads: Tensor) -> Tensor:
        """From `table_rows`, to the shape (rows, 2 or 3 * hidden_size)."""
        return self._table.index_select(0, reads.view(-1)).view(reads.shape[0], -1)

    def append(self, hidden: Tensor, attentional: Tensor) -> None:
        start, self.count = self.count, self.count + hidden.shape[0]
        if self.count > self._vectors.shape[0]:
            larger = self._vectors.new_empty((2 * self.count, 2, self.size))
            larger[:start] = self._vectors[:start]
            self._use(larger)
        self._hidden[start : self.count] = hidden
        self._attentional[start : self.count] = attentional
