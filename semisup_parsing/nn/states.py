"""The decoder's states, numbered in the order in which they are made."""

import torch
from torch import Tensor


class States:
    """
    State i is the initial state of source i, for each source. A state's hidden and attentional
    vectors are rows 2i and 2i + 1 of one table, so that one gather makes the cell's whole input.
    """

    def __init__(
        self, initial_cell: Tensor, initial_hidden: Tensor, capacity: int, dtype: torch.dtype
    ) -> None:
        self.count, self.size = initial_cell.shape
        self._use(
            initial_cell.new_empty((self.count + capacity, self.size)),
            initial_cell.new_empty((self.count + capacity, 2, self.size), dtype=dtype),
        )
        self.cells[: self.count] = initial_cell
        self._hidden[: self.count] = initial_hidden
        self._attentional[: self.count] = 0

    def _use(self, cells: Tensor, vectors: Tensor) -> None:
        self.cells, self._vectors, self._table = cells, vectors, vectors.view(-1, self.size)
        self._hidden, self._attentional = vectors.unbind(1)

    @staticmethod
    def reads(previous: Tensor, parents: Tensor | None) -> Tensor:
        """The table rows that feed each next step. Shape: (rows, 3), or 2 without parents."""
        hidden = previous + previous
        rows = [hidden, hidden + 1] if parents is None else [hidden, hidden + 1, parents + parents]
        return torch.stack(rows, dim=1)

    def read(self, reads: Tensor) -> Tensor:
        """Shape: (rows, 2 or 3 * hidden_size)."""
        return torch.embedding(self._table, reads).flatten(1)

    def append(self, cell: Tensor, hidden: Tensor, attentional: Tensor) -> None:
        new = slice(self.count, self.count + cell.shape[0])
        if new.stop > self.cells.shape[0]:
            self._use(_enlarged(self.cells, new.stop), _enlarged(self._vectors, new.stop))
        self.cells[new], self._hidden[new], self._attentional[new] = cell, hidden, attentional
        self.count = new.stop


def _enlarged(rows: Tensor, needed: int) -> Tensor:
    larger = rows.new_empty((2 * needed, *rows.shape[1:]))
    larger[: len(rows)] = rows
    return larger
