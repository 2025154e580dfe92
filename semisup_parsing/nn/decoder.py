"""The parameters of an attentional decoder that follows a grammar."""

import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from semisup_parsing.grammar import GrammarTables
from semisup_parsing.memory import reuse_freed_tensors
from semisup_parsing.nn.cell import Attended
from semisup_parsing.nn.coverage import Coverage
from semisup_parsing.nn.encoder import Cast, Encoder, SourceBatch
from semisup_parsing.nn.output import LegalActions, OutputLayer
from semisup_parsing.nn.products import Precision, linear


class Memory(NamedTuple):
    """All that the decoder needs of a batch of sources."""

    projected: Tensor
    """Shape: (sources, length, 3 * hidden_size). Keys, values and the pointer's keys."""
    padding: Tensor
    """Shape: (sources, 1, length). 0 at tokens and -inf past the end."""
    copies: Tensor
    """Shape: (sources, types, length). What a copy into each type gives: unknown, if illegal."""
    initial_cell: Tensor
    """Shape: (sources, hidden_size)."""
    notes: Any = None
    """With coverage. Shape: (sources, length, size)."""
    actions: Any = None
    """With coverage. Shape: (sources, length). The action that writes each token, or -1."""

    def parts(self) -> tuple[Attended, Tensor]:
        """What attention reads, and the pointer's keys: (sources, hidden_size, length)."""
        keys, values, pointer_keys = self.projected.chunk(3, dim=2)
        return Attended(keys.transpose(1, 2), values, self.padding), pointer_keys.transpose(1, 2)

    def select(self, sources: Tensor) -> "Memory":
        return Memory(*(each.index_select(0, sources) for each in self if each is not None))


class Decoder(nn.Module):
    """
    The network of appendices B.2 and B.3 of the StructVAE paper. `scorer` and `search` run it.

    `token_types` has the bits of `SourceToken.types` for each token of the vocabulary. The unknown
    token comes after those, and after it, one id for each source position, for tokens that can
    only be copied.
    """

    slot_features: Tensor
    """Shape: (slots, 3). The numbers of the slot's field, type and constructor."""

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
        coverage: bool = False,
    ) -> None:
        super().__init__()
        reuse_freed_tensors()
        self.encoder = encoder
        self.tables = tables
        self.hidden_size = hidden_size
        self.parent_feeding = parent_feeding
        self.dropout = dropout
        self.precision = precision
        self.unknown_token = len(token_types)
        self.legal = LegalActions(tables, token_types)
        features = [
            _numbered([slot.field for slot in tables.slots]),
            _numbered([slot.field.type for slot in tables.slots]),
            [slot.owner for slot in tables.slots],
        ]
        self.register_buffer("slot_features", torch.tensor(features).t(), persistent=False)

        actions = tables.first_token + self.unknown_token + 1
        self.actions = nn.Embedding(actions, embedding_size)
        self.action_bias = nn.Parameter(torch.empty(actions))
        if parent_feeding:
            fields, types, _ = (self.slot_features.amax(0) + 1).tolist()
            self.fields = nn.Embedding(fields, field_size)
            self.types = nn.Embedding(types, field_size)
        slot_size = (2 * field_size + embedding_size) * parent_feeding
        self.input = nn.Linear(embedding_size + slot_size, 4 * hidden_size)
        self.recurrent = nn.Linear((2 + parent_feeding) * hidden_size, 4 * hidden_size, bias=False)
        self.initial_cell = nn.Linear(hidden_size, hidden_size)
        self.to_memory = nn.Linear(hidden_size, 3 * hidden_size, bias=False)
        self.to_attentional = nn.Linear(hidden_size, hidden_size, bias=False)
        self.readout = nn.Linear(embedding_size, hidden_size, bias=False)
        self.coverage = Coverage(hidden_size) if coverage else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        nn.init.zeros_(self.action_bias)
        for child in self.children():
            if isinstance(child, nn.Embedding):
                nn.init.normal_(child.weight, std=0.5)

    @property
    def device(self) -> torch.device:
        return self.action_bias.device

    @property
    def product_dtype(self) -> torch.dtype:
        return self.precision.on(self.device)

    def encode(self, batch: SourceBatch, cast: Cast = Tensor.to) -> Memory:
        dtype = self.product_dtype
        encoded, summary = self.encoder(batch, dtype, cast)
        count, length, _ = encoded.shape
        projected = linear(encoded.flatten(0, 1), cast(self.to_memory.weight, dtype), dtype).float()

        past_end = torch.arange(length, device=self.device) >= batch.lengths[:, None, None]
        padding = projected.new_zeros(past_end.shape).masked_fill_(past_end, -math.inf)
        bits = torch.arange(len(self.legal.token_mask), device=self.device)[:, None]
        illegal = (batch.types[:, None] >> bits) & 1 == 0
        copies = batch.copies[:, None].masked_fill(illegal, self.unknown_token)

        initial_cell = linear(summary, cast(self.initial_cell.weight, dtype), dtype)
        initial_cell = initial_cell + self.initial_cell.bias  # fp32 again
        memory = Memory(projected.view(count, length, -1), padding, copies, initial_cell)
        if not self.coverage:
            return memory
        return memory._replace(
            notes=self.coverage.notes(encoded.flatten(0, 1), dtype).view(count, length, -1),
            actions=(batch.copies + self.tables.first_token).masked_fill(past_end[:, 0], -1),
        )

    def embed_actions(self, actions: Tensor) -> Tensor:
        """Shape: (rows, embedding_size). A token that was copied is read as the unknown one."""
        return self.actions(actions.clamp(max=self.actions.num_embeddings - 1))

    def embed_slots(self, slots: Tensor) -> Tensor:
        """Each slot's field, type and constructor, or without parent feeding, nothing."""
        if not self.parent_feeding:
            return self.action_bias.new_empty((len(slots), 0))
        field, field_type, owner = self.slot_features[slots].unbind(1)
        return torch.cat([self.fields(field), self.types(field_type), self.actions(owner)], dim=1)

    def input_gates(self, actions: Tensor, slots: Tensor) -> Tensor:
        """What the last action and the slot add to the LSTM's gates: (rows, 4 * hidden_size)."""
        embedded = torch.cat([self.embed_actions(actions), self.embed_slots(slots)], dim=1)
        return linear(embedded, self.input.weight, self.product_dtype, self.input.bias)

    def input_gate_tables(self) -> tuple[Tensor, Tensor]:
        """`input_gates` as the sum of a row for the action and a row for the slot."""
        size, dtype = self.actions.embedding_dim, self.product_dtype
        by_action = linear(self.actions.weight, self.input.weight[:, :size], dtype, self.input.bias)
        slots = self.embed_slots(torch.arange(len(self.slot_features), device=self.device))
        return by_action.float(), linear(slots, self.input.weight[:, size:], dtype).float()

    def output_layer(self, dtype: torch.dtype) -> OutputLayer:
        """Its weights are tied to the action embeddings."""
        first_token = self.tables.first_token
        weight = linear(self.actions.weight, self.readout.weight, dtype)
        choice_weight, token_weight = weight.split([first_token, self.unknown_token + 1])
        choices = self.legal.choices
        return OutputLayer(
            choice_weight,
            token_weight,
            self.legal.choice_mask
            + self.action_bias.index_select(0, choices.flatten()).view_as(choices),
            self.legal.token_mask + self.action_bias[first_token:],
        )


def _numbered(values: Sequence[Hashable]) -> list[int]:
    """Equal values get equal numbers, from 0."""
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(value, len(numbers)) for value in values]
