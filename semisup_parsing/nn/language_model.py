"""An LSTM language model."""

from collections.abc import Collection, Sequence
from itertools import compress

import numpy
import torch
from torch import Tensor, nn
from torch.nn import functional

from semisup_parsing.nn.dropout import dropout
from semisup_parsing.nn.encoder import run_lstm
from semisup_parsing.nn.grouping import in_given_order, length_groups, padded_length
from semisup_parsing.nn.products import Precision, linear

_MOST_ITEMS = 7
_PASS_OVERHEAD = 300
"""One more pass costs about as much as this many tokens of padding."""

Inputs = tuple[int, int, int, int]
"""A token, and of the innermost open bracket: its own token, its first token and its item count."""


class _Brackets:
    """Follows the brackets of a sequence. The whole of it counts as one, opened by `boundary`."""

    def __init__(self, model: "LstmLanguageModel") -> None:
        self._opening, self._closing, boundary = model.opening, model.closing, model.boundary
        self._open = [(boundary, boundary, 0)]
        self.start: Inputs = (boundary, *self._open[0])

    def after(self, token: int) -> Inputs:
        if token in self._closing and len(self._open) > 1:
            self._open.pop()
        else:
            bracket, first, items = self._open[-1]
            self._open[-1] = (bracket, first if items else token, min(items + 1, _MOST_ITEMS))
            if token in self._opening:
                self._open.append((token, token, 0))
        return (token, *self._open[-1])


class LstmLanguageModel(nn.Module):
    """
    Token ids are below `tokens`. One more id, `boundary`, starts and ends each sequence.

    Beside each token it reads which bracket that is in, given the ids of the `opening` and
    `closing` ones. An LSTM needs far more programs than users have to learn to remember this.
    """

    def __init__(
        self,
        tokens: int,
        embedding_size: int,
        hidden_size: int,
        dropout: float,
        precision: Precision,
        opening: Collection[int] = (),
        closing: Collection[int] = (),
    ) -> None:
        super().__init__()
        self.boundary, self.opening, self.closing = tokens, opening, closing
        self.precision = precision
        self.dropout = dropout
        # One table for the four `Inputs`, of which only the first is used without brackets.
        self._inputs = 4 if opening else 1
        self.embedding = nn.EmbeddingBag(
            self._inputs * (tokens + 1 + _MOST_ITEMS), embedding_size, mode="sum"
        )
        self.lstm = nn.LSTM(embedding_size, hidden_size)
        self.output = nn.Linear(hidden_size, tokens + 1)

    def forward(self, sequences: Sequence[Sequence[int]]) -> Tensor:
        """The log-probability of each sequence."""
        groups = length_groups([len(sequence) + 1 for sequence in sequences], _PASS_OVERHEAD)
        scores = [self._score_group([sequences[index] for index in group]) for group in groups]
        return in_given_order(scores, [index for group in groups for index in group])

    def _score_group(self, sequences: Sequence[Sequence[int]]) -> Tensor:
        device, count = self.output.weight.device, len(sequences)
        dtype = self.precision.on(device)
        inputs, targets = list[Inputs](), list[int]()
        for sequence in sequences:
            brackets = _Brackets(self)
            inputs += [brackets.start, *map(brackets.after, sequence)]
            targets += [*sequence, self.boundary]

        # Of each input, in a grid of (length, sequences). Shape of both: (inputs,)
        lengths = numpy.array([len(sequence) + 1 for sequence in sequences])
        length = padded_length(int(lengths.max()))
        places = numpy.nonzero(numpy.arange(length) < lengths[:, None])
        owners, positions = (torch.from_numpy(each).to(device) for each in places)
        cells = positions * count + owners

        embedded = self._embed(inputs)
        grid = embedded.new_zeros((length * count, embedded.shape[1])).index_copy(
            0, cells, embedded
        )
        hidden = run_lstm(self.lstm, grid.view(length, count, -1), dtype).flatten(0, 1)
        hidden = dropout(hidden.index_select(0, cells), self.dropout, self.training)
        # shape: (inputs, tokens + 1)
        logits = linear(hidden, self.output.weight, dtype, self.output.bias).float()
        losses = functional.cross_entropy(logits, owners.new_tensor(targets), reduction="none")
        return losses.new_zeros(count).index_add(0, owners, -losses)

    def _embed(self, inputs: Sequence[Inputs]) -> Tensor:
        starts = numpy.arange(self._inputs) * (self.embedding.num_embeddings // self._inputs)
        rows = numpy.array(inputs)[:, : self._inputs] + starts
        return self.embedding(torch.from_numpy(rows).to(self.output.weight.device))

    @torch.no_grad()
    def sample(self, count: int, max_length: int) -> list[list[int]]:
        """A sequence that has not ended after `max_length` tokens is cut there."""
        sequences: list[list[int]] = [[] for _ in range(count)]
        unfinished = [(sequence, _Brackets(self)) for sequence in sequences]
        inputs, state = [brackets.start for _, brackets in unfinished], None
        while unfinished and len(unfinished[0][0]) < max_length:
            hidden, state = self.lstm(self._embed(inputs).unsqueeze(0), state)
            tokens = self.output(hidden[0]).softmax(1).multinomial(1).squeeze(1)
            going_on = tokens != self.boundary
            state = tuple(each[:, going_on] for each in state)
            unfinished, inputs = list(compress(unfinished, going_on.tolist())), []
            for (sequence, brackets), token in zip(
                unfinished, tokens[going_on].tolist(), strict=True
            ):
                sequence.append(token)
                inputs.append(brackets.after(token))
        return sequences
