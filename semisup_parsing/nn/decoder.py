"""The parameters of an attentional decoder that follows a grammar."""

import math
from collections.abc import Hashable, Sequence

import torch
from torch import Tensor, nn

from semisup_parsing.grammar import ApplyConstr, GrammarTables
from semisup_parsing.grammar.tables import COPY, GENERATE, REDUCE
from semisup_parsing.nn.coverage import Coverage, SpanCoverage
from semisup_parsing.nn.encoder import Cast, Encoder
from semisup_parsing.nn.memory import Memory
from semisup_parsing.nn.output import LegalActions, OutputLayer
from semisup_parsing.nn.presence import Presence
from semisup_parsing.nn.products import Precision, linear
from semisup_parsing.nn.source import FIRST, INSIDE, OUTSIDE, SourceBatch
from semisup_parsing.nn.spans import SpanReader
from semisup_parsing.nn.stacks import Moves

_NAME_GAIN = 10.0
"""Makes a name start out about as large as an embedding."""


class Decoder(nn.Module):
    """
    The network of appendices B.2 and B.3 of the StructVAE paper. `scorer` and `search` run it.

    `token_types` has the bits of `Copy.types` for each token of the vocabulary. The unknown token
    comes after those, and after it, one id for each of the source's copies, for tokens that can
    only be copied. With `roles`, the number of fields that a tagger tells apart, those are spans.
    `names` has the word pieces that name each action, so that a rare one is like those named alike.
    """

    names: Tensor | None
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
        roles: int = 0,
        names: Tensor | None = None,
    ) -> None:
        super().__init__()
        self.encoder = encoder
        self.tables = tables
        self.hidden_size = hidden_size
        self.parent_feeding = parent_feeding
        self.dropout = dropout
        self.precision = precision
        self.unknown_token = len(token_types)
        self.legal = LegalActions(tables, token_types)
        self.moves = Moves(tables, self.legal.choices)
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
        self.coverage = (SpanCoverage if roles else Coverage)(hidden_size) if coverage else None
        sizes = embedding_size, encoder.input_size, hidden_size
        self.spans = SpanReader(roles, *sizes, dropout / 3) if roles else None
        self.presence = (
            Presence(encoder.input_size, embedding_size, actions, dropout / 3) if roles else None
        )
        self.register_buffer("names", names, persistent=False)
        if names is not None and encoder.pretrained:
            self.from_names = nn.Linear(encoder.pretrained.size, embedding_size, bias=False)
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
        dtype, past_end, spans = self.product_dtype, batch.past_end, None
        count, length = past_end.shape

        def projection(encoded: Tensor) -> Tensor:
            flat = linear(encoded.flatten(0, 1), cast(self.to_memory.weight, dtype), dtype)
            return flat.float().view(count, length, -1)

        if self.spans:
            table = self.spans.table(batch)
            encoded, summary, inputs, gist = self.encoder(
                batch, dtype, cast, self.spans.marks(table, length)
            )
            tag_scores, encoded = self.spans.tagged(inputs, encoded)
            projected = projection(encoded)
            spans = self.spans(table, encoded, projected.chunk(3, dim=2)[2], tag_scores, past_end)
        else:
            encoded, summary, inputs, gist = self.encoder(batch, dtype, cast)
            projected = projection(encoded)

        tokens, types = batch.copies.unbind(2)
        bits = torch.arange(len(self.legal.token_mask), device=self.device)[:, None]
        illegal = (types[:, None] >> bits) & 1 == 0
        initial_cell = linear(summary, cast(self.initial_cell.weight, dtype), dtype)
        notes = projected[..., :0]
        if self.coverage:
            notes = self.coverage.notes(encoded.flatten(0, 1), dtype).view(count, length, -1)
        return Memory(
            projected,
            projected.new_zeros(past_end.shape).masked_fill_(past_end, -math.inf)[:, None],
            tokens[:, None].masked_fill(illegal, self.unknown_token),
            initial_cell + self.initial_cell.bias,  # fp32 again
            notes,
            (tokens + self.tables.first_token).masked_fill(types == 0, -1),
            self.presence(batch, inputs, self.action_vectors())
            if self.presence
            else summary[:, :0],
            gist,
            spans,
        )

    def action_vectors(self) -> Tensor:
        """Shape: (actions, embedding_size)."""
        if self.names is None or not self.encoder.pretrained:
            return self.actions.weight
        named = self.from_names(self.encoder.pretrained.embed_names(self.names)) * _NAME_GAIN
        return self.actions.weight + nn.functional.pad(named, (0, 0, 0, 1))

    def embed_slots(self, slots: Tensor, vectors: Tensor) -> Tensor:
        """Each slot's field, type and constructor, or without parent feeding, nothing."""
        if not self.parent_feeding:
            return self.action_bias.new_empty((len(slots), 0))
        field, field_type, owner = self.slot_features[slots].unbind(1)
        owners = vectors.index_select(0, owner)
        return torch.cat([self.fields(field), self.types(field_type), owners], dim=1)

    def input_gates(self, actions: Tensor, slots: Tensor) -> Tensor:
        """What the last action and the slot add to the LSTM's gates: (rows, 4 * hidden_size)."""
        vectors = self.action_vectors()
        # A token that was copied is read as the unknown one.
        last = vectors.index_select(0, actions.clamp(max=len(vectors) - 1))
        embedded = torch.cat([last, self.embed_slots(slots, vectors)], dim=1)
        return linear(embedded, self.input.weight, self.product_dtype, self.input.bias)

    def input_gate_tables(self) -> tuple[Tensor, Tensor]:
        """`input_gates` as the sum of a row for the action and a row for the slot."""
        size, dtype, vectors = self.actions.embedding_dim, self.product_dtype, self.action_vectors()
        by_action = linear(vectors, self.input.weight[:, :size], dtype, self.input.bias)
        slots = self.embed_slots(torch.arange(len(self.slot_features), device=self.device), vectors)
        return by_action.float(), linear(slots, self.input.weight[:, size:], dtype).float()

    def symbols(self, tokens: Sequence[str], roles: Sequence[str]) -> dict[str, list[Hashable]]:
        """For each weight that has a row for each symbol, their names."""
        slots, applications = self.tables.slots, map(ApplyConstr, self.tables.constructor_ids)
        actions: list[Hashable] = [GENERATE, COPY, REDUCE, *applications, *tokens, None]
        tags: list[Hashable] = [OUTSIDE, FIRST, INSIDE, *roles]
        return {
            **dict.fromkeys(["actions.weight", "action_bias", "presence.bias"], actions),
            **dict.fromkeys(
                ["spans.to_tags.weight", "spans.to_tags.bias", "spans.tags.weight"], tags
            ),
            "fields.weight": list(dict.fromkeys(slot.field for slot in slots)),
            "types.weight": list(dict.fromkeys(slot.field.type for slot in slots)),
        }

    def output_layer(self, dtype: torch.dtype) -> OutputLayer:
        """Its weights are tied to the action embeddings."""
        first_token = self.tables.first_token
        weight = linear(self.action_vectors(), self.readout.weight, dtype)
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
