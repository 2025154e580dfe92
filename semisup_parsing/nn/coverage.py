"""Tells the decoder which of the source's tokens it has just written, and which it has not yet."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from semisup_parsing.nn.grid import Grid
from semisup_parsing.nn.memory import Memory
from semisup_parsing.nn.products import linear

_SIZE = 64


class Covered(NamedTuple):
    """What a prefix of actions has written. It follows from them alone, and needs no attention."""

    is_last: Tensor
    """Shape: (rows, length). The tokens that its last action wrote."""
    is_left: Tensor
    """Shape: (rows, length). Those that none has."""
    is_free: Tensor
    """Shape: (rows, copies). The copies that have only such tokens."""

    def select(self, rows: Tensor) -> "Covered":
        return Covered._make(each.index_select(0, rows) for each in self)


class Coverage(nn.Module):
    """
    Each token of the source has two *notes*. The decoder reads the first of the tokens that equal
    its last action, and the sum of the second over those that equal none so far.
    """

    notes_per_token = 2
    usual_penalty = 1.0

    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.to_notes = nn.Linear(hidden_size, self.notes_per_token * _SIZE)
        self.to_gates = nn.Linear(self.notes_per_token * _SIZE, 4 * hidden_size, bias=False)
        self.to_penalty = nn.Linear(hidden_size, 1)

    def notes(self, encoded: Tensor, dtype: torch.dtype) -> Tensor:
        """From (tokens, hidden_size) to (tokens, notes_per_token * size)."""
        notes = linear(encoded, self.to_notes.weight, dtype, self.to_notes.bias)
        last, left, *others = notes.split(_SIZE, dim=1)
        # A word that no program holds can then add nothing to the sum.
        return torch.cat([last, left.relu(), *others], dim=1).float()

    def start(self, memory: Memory) -> Covered:
        """A row for each source."""
        is_token = memory.padding[:, 0] == 0
        return Covered(torch.zeros_like(is_token), is_token, memory.actions >= 0)

    def after(self, before: Covered, actions: Tensor, memory: Memory, sources: Tensor) -> Covered:
        """Each row takes one of `actions`, and belongs to one of the memory's `sources`."""
        is_last = memory.actions.index_select(0, sources) == actions[:, None]
        is_left = before.is_left & ~is_last
        return Covered(is_last, is_left, is_left)

    def read(self, covered: Covered, memory: Memory, grid: Grid) -> Tensor:
        """The input of `to_gates`. Shape: (rows, notes_per_token * size)."""
        weights, notes = self._weights(covered, memory, grid), memory.notes.split(_SIZE, dim=2)
        last, left, *others = map(torch.bmm, weights, notes)
        return grid.collect(torch.cat([last, left.log1p(), *others], dim=2))

    def _weights(self, covered: Covered, memory: Memory, grid: Grid) -> list[Tensor]:
        """With which each note is read. Shapes: (sources, width, length)."""
        shares = covered.is_last / covered.is_last.sum(1, keepdim=True).clamp(min=1)
        return [grid.spread(shares), grid.spread(covered.is_left.float())]

    def pointer_bias(self, attentional: Tensor, is_free: Tensor) -> Tensor:
        """Shape: (rows, copies)."""
        return (self.to_penalty(attentional) + self.usual_penalty) * is_free


class SpanCoverage(Coverage):
    """
    An action writes one of the spans that give its token, so a value that is said twice is there
    to be written twice. A third note is read from the first value that is still left.
    """

    notes_per_token = 3
    usual_penalty = 3.0

    def after(self, before: Covered, actions: Tensor, memory: Memory, sources: Tensor) -> Covered:
        assert memory.spans
        spans, length = memory.spans, before.is_left.shape[1]
        # shape of each: (rows, copies)
        writers, precedence, first, end = (
            each.index_select(0, sources)
            for each in (memory.actions, spans.precedence, spans.first, spans.end)
        )
        ranks = (precedence + before.is_free * (5 * length**2)) * (writers == actions[:, None])
        rank, copy = ranks.max(1, keepdim=True)

        positions = torch.arange(length, device=actions.device)
        is_last = (
            (rank > 0) & (first.gather(1, copy) <= positions) & (positions < end.gather(1, copy))
        )
        is_left = before.is_left & ~(is_last & spans.uses_tokens[sources[:, None], copy])
        written = functional.pad((~is_left).cumsum(1), (1, 0))
        return Covered(is_last, is_left, written.gather(1, first) == written.gather(1, end))

    def _weights(self, covered: Covered, memory: Memory, grid: Grid) -> list[Tensor]:
        assert memory.spans
        last, left = super()._weights(covered, memory, grid)
        waiting = left * memory.spans.is_value[:, None]
        none_before = functional.pad((1 - 0.999 * waiting).log().cumsum(2), (1, -1)).exp()
        return [last, left, waiting * none_before]
