"""Tells the decoder which of the source's tokens it has just written, and which it has not yet."""

import torch
from torch import Tensor, nn

from semisup_parsing.nn.products import linear
from semisup_parsing.nn.seating import Seating


class Coverage(nn.Module):
    """
    Each token of the source has two *notes* of `size` numbers. The decoder reads the first of the
    tokens that equal its last action, and the sum of the second over those that equal none so far.
    All this follows from the actions alone, so a scorer can do it outside the recurrence.
    """

    def __init__(self, hidden_size: int, size: int = 64) -> None:
        super().__init__()
        self.to_notes = nn.Linear(hidden_size, 2 * size)
        self.to_gates = nn.Linear(2 * size, 4 * hidden_size, bias=False)
        self.to_penalty = nn.Linear(hidden_size, 1)

    def notes(self, encoded: Tensor, dtype: torch.dtype) -> Tensor:
        """From (tokens, hidden_size) to (tokens, 2 * size)."""
        last, left = linear(encoded, self.to_notes.weight, dtype, self.to_notes.bias).chunk(2, 1)
        # A word that no program holds can then add nothing to the sum.
        return torch.cat([last, left.relu()], dim=1).float()

    def gates(
        self, notes: Tensor, is_last: Tensor, is_left: Tensor, seating: Seating, dtype: torch.dtype
    ) -> Tensor:
        """`notes` is (sources, length, 2 * size), each mask (rows, length). Shape: the gates'."""
        last_notes, left_notes = notes.chunk(2, dim=2)
        shares = is_last / is_last.sum(1, keepdim=True).clamp(min=1)
        last = seating.spread(shares) @ last_notes
        left = (seating.spread(is_left.float()) @ left_notes).log1p()
        return linear(seating.collect(torch.cat([last, left], dim=2)), self.to_gates.weight, dtype)

    def pointer_bias(self, attentional: Tensor, is_left: Tensor) -> Tensor:
        """Shape: (rows, length)."""
        return (self.to_penalty(attentional) + 1) * is_left
