from functools import cache

import torch
from torch import Tensor

from semisup_parsing.nn.cell import Cell, Product
from semisup_parsing.nn.decoder import Decoder
from semisup_parsing.nn.int8 import BoundedInt8Linear
from semisup_parsing.nn.products import PackedLinear

_FEWEST_IN_INT8 = 400_000
"""Weights. A smaller product does not win back the rounding of its inputs."""


class SearchWeights:
    """The decoder's parameters in the form that a step uses, with embeddings already projected."""

    def __init__(self, decoder: Decoder) -> None:
        self.dtype = decoder.product_dtype
        self.cast = cache(Tensor.to)
        self.parent_feeding = decoder.parent_feeding
        self.coverage = decoder.coverage
        if self.coverage:
            self.coverage_gates = PackedLinear(self.coverage.to_gates.weight, self.dtype)
        self.first_token, self.unknown_token = decoder.tables.first_token, decoder.unknown_token
        self.choices, self.slot_types = decoder.legal.choices, decoder.legal.slot_types
        self.cell = Cell(
            _recurrent(decoder), PackedLinear(decoder.to_attentional.weight, self.dtype)
        )
        self.output = decoder.output_layer(torch.float32)
        self.to_choices = PackedLinear(self.output.choice_weight, torch.float32)
        self.to_tokens = PackedLinear(self.output.token_weight, torch.float32)
        self._by_action, self._by_slot = decoder.input_gate_tables()

    def input_gates(self, slots: Tensor, last_actions: Tensor) -> Tensor:
        """Shape: (rows, 4 * hidden_size). No action is past the unknown token."""
        return self._by_slot.index_select(0, slots).add_(
            self._by_action.index_select(0, last_actions)
        )


def _recurrent(decoder: Decoder) -> Product:
    weight = decoder.recurrent.weight
    if decoder.precision.allows_int8 and weight.is_cpu and weight.numel() >= _FEWEST_IN_INT8:
        return BoundedInt8Linear(weight)
    return PackedLinear(weight, decoder.product_dtype)
