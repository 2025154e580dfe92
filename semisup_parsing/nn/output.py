"""From an attentional vector to the probabilities of the legal actions."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from semisup_parsing.errors import GrammarError
from semisup_parsing.grammar import GrammarTables
from semisup_parsing.grammar.tables import COPY, GATES, GENERATE

MAX_PRIMITIVE_TYPES = 63
"""A token's types are the bits of one integer."""

_NEVER = -1e4
"""A logit whose probability rounds to zero, yet a softmax over nothing else stays finite."""


class LegalActions(nn.Module):
    """
    Which actions each slot allows. They are its *columns*, of which the first two are kept for the
    gates. `token_types` has the bits of `Copy.types` for each token of the vocabulary.
    """

    choices: Tensor
    """Shape: (slots, columns). Action ids."""
    choice_mask: Tensor
    """Shape: (slots, columns). 0 if legal, else -inf."""
    token_mask: Tensor
    """Shape: (types, tokens + 1). The last token is the unknown one, which is always legal."""
    slot_types: Tensor
    """Shape: (slots,). The index of the slot's primitive type, or -1."""

    def __init__(self, tables: GrammarTables, token_types: Sequence[int]) -> None:
        super().__init__()
        slots, primitives = tables.slots, list(tables.grammar.primitives)
        if len(primitives) > MAX_PRIMITIVE_TYPES:
            raise GrammarError(f"a grammar has at most {MAX_PRIMITIVE_TYPES} primitive types")

        rows = [[GENERATE, COPY, *(each for each in slot.moves if each >= GATES)] for slot in slots]
        masks = [
            [0.0 if action in slot.moves else -math.inf for action in row]
            for slot, row in zip(slots, rows, strict=True)
        ]
        type_numbers = {
            name: primitives.index(kind) for name, kind in tables.grammar.token_types.items()
        }
        width = max(map(len, rows))
        buffers = {
            "choices": [row + [GENERATE] * (width - len(row)) for row in rows],
            "choice_mask": [row + [-math.inf] * (width - len(row)) for row in masks],
            "token_mask": [
                [0.0 if types >> bit & 1 else -math.inf for types in token_types] + [0.0]
                for bit in range(max(len(primitives), 1))
            ],
            "slot_types": [type_numbers.get(slot.field.type, -1) for slot in slots],
        }
        for name, values in buffers.items():
            self.register_buffer(name, torch.tensor(values), persistent=False)


class OutputLayer(NamedTuple):
    """The decoder's output parameters, with the masks folded into the biases."""

    choice_weight: Tensor
    """Shape: (first_token, hidden_size)."""
    token_weight: Tensor
    """Shape: (tokens + 1, hidden_size)."""
    choice_bias: Tensor
    """Shape: (slots, columns)."""
    token_bias: Tensor
    """Shape: (types, tokens + 1)."""

    def choice_log_probabilities(self, logits: Tensor, slots: Tensor, choices: Tensor) -> Tensor:
        """From logits, (rows, first_token), to a softmax over each row's `choices`."""
        return (
            self.choice_bias.index_select(0, slots).add_(logits.gather(1, choices)).log_softmax(1)
        )

    def token_probabilities(
        self, logits: Tensor, pointer_logits: Tensor, gates: Tensor, types: Tensor, copies: Tensor
    ) -> Tensor:
        """
        The probability of each token, generated or copied: (rows, tokens + 1 + copies).

        `logits` is (rows, tokens + 1). `gates`, (rows, 2), has the log-probabilities of generating
        and of copying. `types`, (rows,), has the primitive type being filled, and `copies`,
        (rows, copies), its row of `Memory.copies`. With nothing to copy, copying gives the unknown
        token, so the total is still that of the gates.
        """
        generate, copy = gates.exp().chunk(2, dim=1)
        generated = self.token_bias.index_select(0, types).add_(logits).softmax(1) * generate
        illegal = copies == logits.shape[1] - 1
        copied = pointer_logits.masked_fill(illegal, _NEVER).softmax(1) * copy
        return torch.cat([generated, torch.zeros_like(copied)], 1).scatter_add_(1, copies, copied)
