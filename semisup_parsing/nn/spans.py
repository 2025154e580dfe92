"""
Copying a stretch of the source in one action.

A tagger reads off which tokens are values, and of which field. The pointer starts from its opinion
of each span, and adds its own of the span's two ends and of its kind.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from semisup_parsing.nn.dropout import dropout
from semisup_parsing.nn.source import (
    FEATURES_PER_KIND,
    FIRST,
    HINT,
    INSIDE,
    KIND_FEATURES,
    MENTION,
    OUTSIDE,
    SourceBatch,
    padded_table,
)

_KIND_SIZE = 64
_KIND_GAIN = 10.0
"""Features start at zero, so that an unseen one says nothing. This lets them grow in time."""


class SpanTable(NamedTuple):
    """Shapes: (sources, copies), unless stated."""

    first: Tensor
    last: Tensor
    kind: Tensor
    nature: Tensor
    kinds: Tensor
    """Shape: (sources, kinds, size). Embedded."""


class Spans(NamedTuple):
    """What a decoder needs of the spans. Shapes: (sources, copies), unless stated."""

    keys: Tensor
    """Shape: (sources, hidden_size, 2 * length + kinds). Of first tokens, last ones and kinds."""
    key_numbers: Tensor
    """Shape: (sources, 1, 3 * copies). The three keys of each span."""
    bias: Tensor
    first: Tensor
    end: Tensor
    """One past the last token."""
    uses_tokens: Tensor
    precedence: Tensor
    """Of the spans that give the same token, the highest counts as the one that was copied."""
    is_value: Tensor
    """Shape: (sources, length). The tagger's probability."""
    tag_scores: Tensor
    """Shape: (sources, length, 3 + roles). Log-probabilities of positions, then of roles."""

    def pointer_logits(self, attentional: Tensor) -> Tensor:
        """From (sources, width, hidden_size) to (sources, width, copies)."""
        sources, width, _ = attentional.shape
        parts = torch.bmm(attentional, self.keys).gather(2, self.key_numbers.expand(-1, width, -1))
        return parts.view(sources, width, 3, -1).sum(2) + self.bias[:, None]

    def tagging_loss(self, batch: SourceBatch) -> Tensor:
        """Shape: (sources,)."""
        tags = padded_table([each.tags for each in batch.sources], 2, batch.tokens.device)
        positions, roles = tags.unbind(2)
        of_position = self.tag_scores.gather(2, positions[..., None])[..., 0] * ~batch.past_end
        of_role = self.tag_scores.gather(2, roles[..., None] + 3)[..., 0]
        return -(of_position + of_role * ((roles >= 0) & ~batch.past_end)).sum(1)


class SpanReader(nn.Module):
    """`input_size` is that of what the encoder's LSTM reads."""

    def __init__(
        self, roles: int, embedding_size: int, input_size: int, hidden_size: int, dropout: float
    ) -> None:
        super().__init__()
        self.dropout = dropout
        self.features = nn.Embedding(KIND_FEATURES, _KIND_SIZE, padding_idx=0)
        self.to_marks = nn.Linear(2 * _KIND_SIZE, embedding_size, bias=False)
        self.to_tags = nn.Linear(input_size + hidden_size, 3 + roles)
        self.tags = nn.Embedding(3 + roles, hidden_size)
        self.to_last_keys = nn.Linear(hidden_size, hidden_size, bias=False)
        self.to_kind_keys = nn.Linear(_KIND_SIZE, hidden_size, bias=False)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        nn.init.zeros_(self.features.weight)
        nn.init.normal_(self.tags.weight, std=0.2)

    def table(self, batch: SourceBatch) -> SpanTable:
        device = batch.tokens.device
        spans = padded_table([each.spans for each in batch.sources], 4, device)
        kinds = padded_table([each.kinds for each in batch.sources], FEATURES_PER_KIND, device)
        first, last, kind, nature = spans.unbind(2)
        return SpanTable(first, last, kind, nature, self.features(kinds).sum(2) * _KIND_GAIN)

    def marks(self, table: SpanTable, length: int) -> Tensor:
        """The kinds of the mentions that start at each token, and that it is in, embedded."""
        sources, kinds, _ = table.kinds.shape
        is_mention = (table.nature == MENTION).float()

        def counts(positions: Tensor) -> Tensor:
            zeros = is_mention.new_zeros((sources, (length + 1) * kinds))
            counted = zeros.scatter_add_(1, positions * kinds + table.kind, is_mention)
            return counted.view(sources, -1, kinds)[:, :length]

        # shape of both: (sources, length, kinds)
        starting = counts(table.first)
        inside = (starting - counts(table.last + 1)).cumsum(1)
        # Softly normalised, since a value may be stored in many columns.
        shares = (
            each / each.sum(2, keepdim=True).clamp(min=1).sqrt() for each in (starting, inside)
        )
        return self.to_marks(torch.cat([each @ table.kinds for each in shares], dim=2))

    def tagged(self, embedded: Tensor, encoded: Tensor) -> tuple[Tensor, Tensor]:
        """Returns `Spans.tag_scores`, and the encodings with their likely tags added."""
        read = dropout(torch.cat([embedded, encoded], dim=2).float(), self.dropout, self.training)
        logits = self.to_tags(read)
        positions, roles = logits[..., :3].log_softmax(2), logits[..., 3:].log_softmax(2)
        is_value = 1 - positions[..., OUTSIDE, None].exp()
        tags = torch.cat([positions.exp(), roles.exp() * is_value], dim=2)
        return torch.cat([positions, roles], dim=2), encoded + tags @ self.tags.weight

    def forward(
        self,
        table: SpanTable,
        encoded: Tensor,
        first_keys: Tensor,
        tag_scores: Tensor,
        past_end: Tensor,
    ) -> Spans:
        first, end, length = table.first, table.last + 1, encoded.shape[1]
        keys = [first_keys, self.to_last_keys(encoded), self.to_kind_keys(table.kinds)]
        key_numbers = torch.cat([first, table.last + length, table.kind + 2 * length], dim=1)

        # The log-probability that a value starts at the span, goes on through it, and stops.
        going_on = tag_scores[..., INSIDE].cumsum(1)
        stopping = tag_scores[..., :INSIDE].logsumexp(2).masked_fill(past_end, 0)
        bias = (
            (tag_scores[..., FIRST] - going_on).gather(1, first)
            + going_on.gather(1, table.last)
            + functional.pad(stopping, (0, 1)).gather(1, end)
        )

        is_value = (1 - tag_scores[..., OUTSIDE].exp()).masked_fill(past_end, 0)
        uses_tokens = table.nature != HINT
        is_likely = is_value.gather(1, first) > 0.5
        # By whether it uses its tokens, then by whether it is tagged, then leftmost, then longest.
        precedence = ((uses_tokens * 2 + is_likely + 1) * length - first) * length + table.last
        return Spans(
            torch.cat(keys, dim=1).transpose(1, 2),
            key_numbers[:, None],
            bias,
            first,
            end,
            uses_tokens,
            precedence,
            is_value,
            tag_scores,
        )
