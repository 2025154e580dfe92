"""Which symbols a program has, judged from the words alone."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from semisup_parsing.grammar.tables import GATES
from semisup_parsing.nn.dropout import dropout
from semisup_parsing.nn.source import SourceBatch, padded_table

_GAIN = 4.0
"""Of the votes, so that they are learnt as fast as the rest. Each starts out this far below 0."""


class Presence(nn.Module):
    """
    Each token votes on each action, and the decoder's logits get the log-probability that some
    token calls for it. From few labels, this lexicon is learnt long before attention finds it.
    """

    def __init__(self, input_size: int, embedding_size: int, actions: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.to_votes = nn.Linear(input_size, embedding_size, bias=False)
        self.to_trust = nn.Linear(input_size, 1)
        self.bias = nn.Parameter(torch.zeros(actions))

    def reset_parameters(self) -> None:
        nn.init.zeros_(self.bias)

    def forward(self, batch: SourceBatch, inputs: Tensor, action_vectors: Tensor) -> Tensor:
        """From (sources, length, input_size) to logits, (sources, actions)."""
        read = dropout(inputs.float(), self.dropout, self.training)
        # shape: (sources, length, actions)
        votes = self.to_votes(read) @ action_vectors.t() / math.sqrt(action_vectors.shape[1]) - 1
        # Shape of each: (sources, namings)
        table = padded_table([each.namings for each in batch.sources], 3, votes.device)
        places, actions, percent = table.unbind(2)
        trust = (self.to_trust(read)[..., 0] + 1).gather(1, places) * percent / 100
        votes = (
            votes.flatten(1).scatter_add(1, places * len(self.bias) + actions, trust).view_as(votes)
        )
        return (_GAIN * votes).masked_fill(batch.past_end[..., None], -math.inf).logsumexp(
            1
        ) + self.bias


def presence_loss(logits: Tensor, derivations: Tensor, actions: Tensor) -> Tensor:
    """`logits` has a row for each derivation. The others have one for each step of them all."""
    last = logits.shape[1] - 1  # the unknown token, which stands for every copy
    is_present = torch.zeros_like(logits).index_put_(
        (derivations, actions.clamp(max=last)), logits.new_ones(())
    )
    is_present[:, :GATES] = 1
    return functional.binary_cross_entropy_with_logits(logits, is_present, reduction="none").sum(1)
