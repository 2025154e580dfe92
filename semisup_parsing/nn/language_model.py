"""An LSTM language model."""

from collections.abc import Sequence

import numpy
import torch
from torch import Tensor, nn
from torch.nn import functional

from semisup_parsing.nn.dropout import dropout
from semisup_parsing.nn.encoder import run_lstm
from semisup_parsing.nn.grouping import in_given_order, length_groups, padded_length
from semisup_parsing.nn.products import Precision, linear

_PASS_OVERHEAD = 300
"""One more pass costs about as much as this many tokens of padding."""


class LstmLanguageModel(nn.Module):
    """Token ids are below `tokens`. One more id, `boundary`, starts and ends each sequence."""

    def __init__(
        self,
        tokens: int,
        embedding_size: int,
        hidden_size: int,
        dropout: float,
        precision: Precision,
    ) -> None:
        super().__init__()
        self.boundary = tokens
        self.precision = precision
        self.embedding = nn.Embedding(tokens + 1, embedding_size)
        self.lstm = nn.LSTM(embedding_size, hidden_size)
        self.dropout = dropout
        self.output = nn.Linear(hidden_size, tokens + 1)

    def forward(self, sequences: Sequence[Sequence[int]]) -> Tensor:
        """The log-probability of each sequence."""
        groups = length_groups([len(sequence) + 1 for sequence in sequences], _PASS_OVERHEAD)
        scores = [self._score_group([sequences[index] for index in group]) for group in groups]
        return in_given_order(scores, [index for group in groups for index in group])

    def _score_group(self, sequences: Sequence[Sequence[int]]) -> Tensor:
        device = self.output.weight.device
        dtype = self.precision.on(device)
        lengths = numpy.array([len(sequence) for sequence in sequences])
        shape = (padded_length(int(lengths.max()) + 1) + 1, len(sequences))
        grid = numpy.full(shape, self.boundary)
        for column, sequence in enumerate(sequences):
            grid[1 : len(sequence) + 1, column] = sequence
        # The places that predict a token or the end. Only they pay for the vocabulary.
        positions, owners = (
            torch.from_numpy(numpy.argwhere(numpy.arange(shape[0])[:, None] <= lengths))
            .to(device)
            .t()
        )

        # shape: (length + 1, sequences)
        tokens = torch.from_numpy(grid).to(device)
        hidden = run_lstm(self.lstm, self.embedding(tokens[:-1]), dtype)
        hidden = hidden.flatten(0, 1).index_select(0, positions * shape[1] + owners)
        # shape: (places, tokens + 1)
        logits = (
            linear(
                dropout(hidden, self.dropout, self.training),
                self.output.weight,
                dtype,
                self.output.bias,
            )
        ).float()
        losses = functional.cross_entropy(logits, tokens[positions + 1, owners], reduction="none")
        return losses.new_zeros(len(sequences)).index_add(0, owners, -losses)

    @torch.no_grad()
    def sample(self, count: int, max_length: int) -> list[list[int]]:
        """A sequence that has not ended after `max_length` tokens is cut there."""
        device = self.output.weight.device
        sequences: list[list[int]] = [[] for _ in range(count)]
        rows = torch.arange(count, device=device)
        tokens, state = torch.full_like(rows, self.boundary), None
        for _ in range(max_length):
            hidden, state = self.lstm(self.embedding(tokens).unsqueeze(0), state)
            tokens = self.output(hidden[0]).softmax(1).multinomial(1).squeeze(1)
            going_on = tokens != self.boundary
            rows, tokens = rows[going_on], tokens[going_on]
            state = tuple(each[:, going_on] for each in state)
            if not len(rows):
                break
            for row, token in zip(rows.tolist(), tokens.tolist(), strict=True):
                sequences[row].append(token)
        return sequences
