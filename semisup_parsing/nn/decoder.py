"""The parameters of an attentional decoder that follows a grammar, and its action probabilities."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from semisup_parsing.errors import GrammarError
from semisup_parsing.grammar import GrammarTables
from semisup_parsing.grammar.tables import COPY, GATES, GENERATE
from semisup_parsing.nn.cell import Attended
from semisup_parsing.nn.encoder import Encoder, SourceBatch
from semisup_parsing.nn.products import Precision, linear

MAX_PRIMITIVE_TYPES = 63
"""A token's types are the bits of one integer."""

_NEVER = -1e4
"""A logit whose probability rounds to zero, yet a softmax over nothing else stays finite."""


class Memory(NamedTuple):
    """All that the decoder needs of a batch of sources."""

    keys: Tensor
    """Shape: (sources, hidden_size, length)."""
    values: Tensor
    """Shape: (sources, length, hidden_size)."""
    padding: Tensor
    """Shape: (sources, 1, length)."""
    pointer_keys: Tensor
    """Shape: (sources, hidden_size, length)."""
    copies: Tensor
    """Shape: (sources, types, length). What a copy into each type gives: unknown, if illegal."""
    initial_cell: Tensor
    """Shape: (sources, hidden_size)."""

    @property
    def attended(self) -> Attended:
        return Attended(self.keys, self.values, self.padding)

    def select(self, sources: Tensor) -> "Memory":
        return Memory(*(each[sources] for each in self))


class Decoder(nn.Module):
    """
    The network of appendices B.2 and B.3 of the StructVAE paper. `scorer` and `search` run it.

    `token_types` has the bits of `SourceToken.types` for each token of the vocabulary. The unknown
    token comes after those, and after it, one id for each source position, for tokens that can
    only be copied.
    """

    choices: Tensor
    choice_mask: Tensor
    token_mask: Tensor
    slot_features: Tensor
    slot_primitive: Tensor

    def __init__(
        self,
        encoder: Encoder,
        tables: GrammarTables,
        token_types: Sequence[int],
        *,
        embedding_size: int,
        hidden_size: int,
        field_size: int,
        parent_feeding: bool,
        dropout: float,
        precision: Precision,
    ) -> None:
        super().__init__()
        if len(tables.grammar.primitives) > MAX_PRIMITIVE_TYPES:
            raise GrammarError(f"a grammar has at most {MAX_PRIMITIVE_TYPES} primitive types")
        self.encoder = encoder
        self.tables = tables
        self.hidden_size = hidden_size
        self.parent_feeding = parent_feeding
        self.dropout = dropout
        self.precision = precision
        self.unknown_token = len(token_types)
        self._register_grammar(token_types)

        actions = tables.first_token + self.unknown_token + 1
        self.actions = nn.Embedding(actions, embedding_size)
        self.action_bias = nn.Parameter(torch.empty(actions))
        self.action_input = nn.Linear(embedding_size, 4 * hidden_size)
        if parent_feeding:
            fields, types, _ = (self.slot_features.amax(0) + 1).tolist()
            self.fields = nn.Embedding(fields, field_size)
            self.types = nn.Embedding(types, field_size)
            self.slot_input = nn.Linear(
                2 * field_size + embedding_size, 4 * hidden_size, bias=False
            )
        self.recurrent = nn.Linear((2 + parent_feeding) * hidden_size, 4 * hidden_size, bias=False)
        self.initial_cell = nn.Linear(hidden_size, hidden_size)
        self.to_memory = nn.Linear(hidden_size, 3 * hidden_size, bias=False)
        self.to_attentional = nn.Linear(hidden_size, hidden_size, bias=False)
        self.readout = nn.Linear(embedding_size, hidden_size, bias=False)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        nn.init.zeros_(self.action_bias)
        for child in self.children():
            if isinstance(child, nn.Embedding):
                nn.init.normal_(child.weight, std=0.1)

    def _register_grammar(self, token_types: Sequence[int]) -> None:
        slots, primitives = self.tables.slots, list(self.tables.grammar.primitives)

        # A slot's legal actions are its columns. The first two are kept for the gates.
        choices = [[GENERATE, COPY, *(a for a in slot.moves if a >= GATES)] for slot in slots]
        self.columns = [{action: column for column, action in enumerate(row)} for row in choices]
        width = max(map(len, choices))
        masks = [
            [0.0 if action in slot.moves else -math.inf for action in row]
            for slot, row in zip(slots, choices, strict=True)
        ]
        buffers = {
            # shape of both: (slots, columns)
            "choices": [row + [GENERATE] * (width - len(row)) for row in choices],
            "choice_mask": [row + [-math.inf] * (width - len(row)) for row in masks],
            # shape: (types, tokens + 1). The unknown token is legal everywhere.
            "token_mask": [
                [0.0 if types >> bit & 1 else -math.inf for types in token_types] + [0.0]
                for bit in range(max(len(primitives), 1))
            ],
            # shape: (slots,). The index of the slot's primitive type, or -1.
            "slot_primitive": [
                primitives.index(slot.field.type) if GENERATE in slot.moves else -1
                for slot in slots
            ],
            # shape: (slots, 3)
            "slot_features": list(
                zip(
                    _numbered([slot.field for slot in slots]),
                    _numbered([slot.field.type for slot in slots]),
                    [slot.owner for slot in slots],
                    strict=True,
                )
            ),
        }
        for name, values in buffers.items():
            self.register_buffer(name, torch.tensor(values), persistent=False)

    @property
    def device(self) -> torch.device:
        return self.action_bias.device

    @property
    def product_dtype(self) -> torch.dtype:
        return self.precision.on(self.device)

    def encode(self, batch: SourceBatch) -> Memory:
        encoded, summary = self.encoder(batch, self.product_dtype)
        count, length, _ = encoded.shape
        projected = linear(encoded.flatten(0, 1), self.to_memory.weight, self.product_dtype)
        keys, values, pointer_keys = projected.view(count, length, -1).chunk(3, dim=2)

        past_end = torch.arange(length, device=self.device) >= batch.lengths[:, None, None]
        padding = encoded.new_zeros(past_end.shape).masked_fill_(past_end, -math.inf)
        bits = torch.arange(len(self.token_mask), device=self.device)[:, None]
        illegal = (batch.types[:, None] >> bits) & 1 == 0
        copies = batch.copies[:, None].masked_fill(illegal, self.unknown_token)

        initial_cell = linear(summary, self.initial_cell.weight, self.product_dtype)
        return Memory(
            keys.transpose(1, 2),
            values,
            padding,
            pointer_keys.transpose(1, 2),
            copies,
            initial_cell + self.initial_cell.bias,
        )

    def action_gates(self, actions: Tensor) -> Tensor:
        """What previous actions add to the LSTM's gates. Shape: (rows, 4 * hidden_size)."""
        embedded = self.actions(actions.clamp(max=self.actions.num_embeddings - 1))
        return (
            linear(embedded, self.action_input.weight, self.product_dtype) + self.action_input.bias
        )

    def slot_gates(self, slots: Tensor) -> Tensor:
        """What a slot's field, type and constructor add to the gates, under parent feeding."""
        field, field_type, owner = self.slot_features[slots].unbind(1)
        embedded = torch.cat(
            [self.fields(field), self.types(field_type), self.actions(owner)], dim=1
        )
        return linear(embedded, self.slot_input.weight, self.product_dtype)

    def output_weights(self) -> tuple[Tensor, Tensor]:
        """
        The matrices, tied to the action embeddings, from an attentional vector to the logits of
        the actions before `first_token`, and to those of the tokens.
        """
        weight = self.readout(self.actions.weight)
        return weight[: self.tables.first_token], weight[self.tables.first_token :]

    def choice_log_probabilities(self, logits: Tensor, slots: Tensor) -> Tensor:
        """From logits, (rows, first_token), to a softmax over each slot's columns."""
        logits = logits + self.action_bias[: self.tables.first_token]
        legal = logits.gather(1, self.choices.index_select(0, slots))
        return (legal + self.choice_mask.index_select(0, slots)).log_softmax(1)

    def token_probabilities(
        self, logits: Tensor, pointer_logits: Tensor, gates: Tensor, types: Tensor, copies: Tensor
    ) -> Tensor:
        """
        The probability of each token, generated or copied: (rows, tokens + 1 + length).

        `logits` is (rows, tokens + 1). `gates`, (rows, 2), has the log-probabilities of generating
        and of copying. `types`, (rows,), has the primitive type being filled, and `copies`,
        (rows, length), its row of `Memory.copies`. With nothing to copy, copying gives the unknown
        token, so the total is still that of the gates.
        """
        mask = self.token_mask + self.action_bias[self.tables.first_token :]
        generate, copy = gates.exp().chunk(2, dim=1)
        generated = (logits + mask.index_select(0, types)).softmax(1) * generate
        copied = pointer_logits.masked_fill(copies == self.unknown_token, _NEVER).softmax(1) * copy
        return nn.functional.pad(generated, (0, copies.shape[1])).scatter_add_(1, copies, copied)


def _numbered(values: Sequence[Hashable]) -> list[int]:
    """Equal values get equal numbers, from 0."""
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(value, len(numbers)) for value in values]
