"""One step of the decoder, for search and scoring alike: an LSTM cell, then attention."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from semisup_parsing.nn.grid import Grid

Product = Callable[[Tensor], Tensor]

_MINUS_ONE = torch.tensor(-1.0, device="cpu")
"""Works with any device, and saves wrapping a Python number in every call."""
_FEW_NUMBERS = 2_000


class Attended(NamedTuple):
    """What attention reads."""

    keys: Tensor
    """Shape: (sources, hidden_size, length)."""
    values: Tensor
    """Shape: (sources, length, hidden_size). Already projected for the attentional vector."""
    padding: Tensor
    """Shape: (sources, 1, length)."""


class Activations(NamedTuple):
    """Shapes: (rows, hidden_size), unless stated."""

    cell: Tensor
    squashed_cell: Tensor
    hidden: Tensor
    attention: Tensor
    """Shape: (sources, width, length)."""
    attentional: Tensor


def _tanh(values: Tensor) -> Tensor:
    """Of many numbers, through the sigmoid, which torch computes five times as fast on a CPU."""
    if values.numel() < _FEW_NUMBERS:
        return values.tanh()
    return _sigmoid_to_tanh_((values + values).sigmoid_())


def _sigmoid_to_tanh_(values: Tensor) -> Tensor:
    """From sigmoid(2x) to tanh(x), in place."""
    return torch.add(_MINUS_ONE, values, alpha=2, out=values)


class Cell:
    """The recurrent weights, ready for many steps. It records no gradients: see `recurrence`."""

    def __init__(self, recurrent: Product, to_attentional: Product) -> None:
        self.recurrent, self.to_attentional = recurrent, to_attentional

    def __call__(
        self, gates: Tensor, states: Tensor, cell: Tensor, attended: Attended, grid: Grid
    ) -> Activations:
        """
        `gates`, (rows, 4 * hidden_size), holds what the previous action and the slot contribute,
        and is overwritten with the input, forget, candidate and output gates.
        `states`, (rows, 2 or 3 * hidden_size), joins the previous hidden
        state, the previous attentional vector and, with parent feeding, the parent's hidden state.
        """
        gates.add_(self.recurrent(states))
        input_gate, forget_gate, candidate, output_gate = gates.chunk(4, dim=1)
        # One sigmoid serves all four.
        candidate.add_(candidate)
        gates.sigmoid_()
        _sigmoid_to_tanh_(candidate)

        cell = (forget_gate * cell).addcmul_(input_gate, candidate)
        squashed_cell = _tanh(cell)
        hidden = output_gate * squashed_cell

        # shape: (sources, width, length)
        attention = attended.padding.baddbmm(grid.spread(hidden), attended.keys).softmax(2)
        context = grid.collect(torch.bmm(attention, attended.values))
        attentional = _tanh(context.add_(self.to_attentional(hidden)))
        return Activations(cell, squashed_cell, hidden, attention, attentional)
