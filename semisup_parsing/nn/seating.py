"""Between a flat list of rows, which products want, and rows by source, which attention wants."""

from typing import NamedTuple

from torch import Tensor


class Seating(NamedTuple):
    """Gives each row a seat in a grid of (sources, width). Some seats may be empty."""

    sources: int
    width: int
    seats: Tensor | None = None
    """Shape: (rows,). Positions in the flattened grid, or `None` when row i fills seat i."""

    def spread(self, rows: Tensor) -> Tensor:
        """(rows, size) to (sources, width, size), with zeros in the empty seats."""
        if self.seats is not None:
            grid = rows.new_zeros((self.sources * self.width, rows.shape[1]))
            rows = grid.index_copy_(0, self.seats, rows)
        return rows.view(self.sources, self.width, -1)

    def collect(self, grid: Tensor) -> Tensor:
        """(sources, width, size) to (rows, size)."""
        by_seat = grid.flatten(0, 1)
        return by_seat if self.seats is None else by_seat.index_select(0, self.seats)
