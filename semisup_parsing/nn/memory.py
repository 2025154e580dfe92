from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from semisup_parsing.nn.cell import Attended
from semisup_parsing.nn.spans import Spans


class Memory(NamedTuple):
    """All that the decoder needs of a batch of sources."""

    projected: Tensor
    """Shape: (sources, length, 3 * hidden_size). Keys, values and the pointer's keys."""
    padding: Tensor
    """Shape: (sources, 1, length). 0 at tokens and -inf past the end."""
    copies: Tensor
    """Shape: (sources, types, copies). What a copy into each type gives: unknown, if illegal."""
    initial_cell: Tensor
    """Shape: (sources, hidden_size)."""
    notes: Tensor
    """Shape: (sources, length, size). Empty without coverage."""
    actions: Tensor
    """Shape: (sources, copies). The action that makes each copy, or -1."""
    presence: Tensor
    """Shape: (sources, actions). The logits of `Presence`, or empty."""
    gist: Tensor
    """Shape: (sources, size). See `Encoded`."""
    spans: Spans | None

    def attended(self) -> Attended:
        keys, values, _ = self.projected.chunk(3, dim=2)
        return Attended(keys.transpose(1, 2), values, self.padding)

    def pointer_logits(self, attentional: Tensor) -> Tensor:
        """From (sources, width, hidden_size) to (sources, width, copies)."""
        if self.spans:
            return self.spans.pointer_logits(attentional)
        return torch.bmm(attentional, self.projected.chunk(3, dim=2)[2].transpose(1, 2))

    def biased(self, logits: Tensor, sources: Tensor, first_action: int) -> Tensor:
        """`logits`, (rows, actions from the first), with what `Presence` says of those."""
        if not self.presence.shape[1]:
            return logits
        own = self.presence[:, first_action : first_action + logits.shape[1]]
        return logits + functional.logsigmoid(own).index_select(0, sources)

    def select(self, sources: Tensor) -> "Memory":
        spans = self.spans and Spans._make(each.index_select(0, sources) for each in self.spans)
        return Memory._make([*(each.index_select(0, sources) for each in self[:-1]), spans])
