"""Between a flat list of rows, which products want, and rows by source, which attention wants."""

from typing import NamedTuple

from torch import Tensor


class Grid(NamedTuple):
    """Gives each row a place in a grid of (sources, width). Some places may be empty."""

    sources: int
    width: int
    places: Tensor | None = None
    """Shape: (rows,). Positions in the flattened grid, or `None` when row i fills place i."""

    def spread(self, rows: Tensor) -> Tensor:
        """(rows, size) to (sources, width, size), with zeros in the empty places."""
        if self.places is not None:
            grid = rows.new_zeros((self.sources * self.width, rows.shape[1]))
            rows = grid.index_copy_(0, self.places, rows)
        return rows.view(self.sources, self.width, -1)

    def collect(self, grid: Tensor) -> Tensor:
        """(sources, width, size) to (rows, size)."""
        by_place = grid.flatten(0, 1)
        return by_place if self.places is None else by_place.index_select(0, self.places)
