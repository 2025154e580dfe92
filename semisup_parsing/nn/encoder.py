"""The bidirectional LSTM that reads the sequence that a decoder attends to and copies from."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy
import torch
from torch import Tensor, nn

from semisup_parsing.nn.dropout import dropout
from semisup_parsing.nn.grouping import padded_length
from semisup_parsing.nn.products import rounded_up

SHAPES = 16
"""An upper bound on the kinds of token shape."""


class SourceToken(NamedTuple):
    word: int
    """0 for a word that is not in the vocabulary."""
    shape: int
    """What the token looks like, which is all that is known of an unknown word."""
    copy: int
    """The token id that copying it produces."""
    types: int
    """Bit i is set if the grammar's i-th primitive type accepts the copy."""
    text: str = ""
    """As it is written, for a pretrained encoder."""


Source = Sequence[SourceToken]
Cast = Callable[[Tensor, torch.dtype], Tensor]
"""Gives a weight in another type. A search remembers the results."""


class SourceBatch(NamedTuple):
    """The columns of `SourceToken`. Shapes: (sources, length), and (sources,) for `lengths`."""

    words: Tensor
    shapes: Tensor
    copies: Tensor
    types: Tensor
    lengths: Tensor
    sources: Sequence[Source]

    @classmethod
    def of(cls, sources: Sequence[Source], device: torch.device) -> "SourceBatch":
        lengths = numpy.array([len(source) for source in sources])
        is_token = numpy.arange(padded_length(int(lengths.max()))) < lengths[:, None]
        *numbers, _ = zip(*(token for source in sources for token in source), strict=True)
        columns = numpy.zeros((len(numbers), *is_token.shape), dtype=numpy.int64)
        for column, values in zip(columns, numbers, strict=True):
            column[is_token] = values
        words, shapes, copies, types = torch.from_numpy(columns).to(device)
        return cls(words, shapes, copies, types, torch.from_numpy(lengths).to(device), sources)

    @property
    def texts(self) -> list[list[str]]:
        return [[token.text for token in source] for source in self.sources]


def run_lstm(lstm: nn.LSTM, inputs: Tensor, dtype: torch.dtype, cast: Cast = Tensor.to) -> Tensor:
    """The LSTM's outputs, as `dtype`. Shapes: (length, batch, size)."""
    count, inputs = inputs.shape[1], inputs.to(dtype)
    if spare := rounded_up(count) - count:
        inputs = nn.functional.pad(inputs, (0, 0, 0, spare))
    weights = [cast(each, dtype) for each in lstm.all_weights[0]]
    start = inputs.new_zeros((1, inputs.shape[1], lstm.hidden_size))
    outputs, _, _ = torch.lstm(
        inputs,
        (start, start),
        weights,
        has_biases=True,
        num_layers=1,
        dropout=0.0,
        train=torch.is_grad_enabled(),
        bidirectional=False,
        batch_first=False,
    )
    return outputs[:, :count]


class Encoder(nn.Module):
    """`pretrained` gives each token `pretrained.size` numbers, to be read beside its embedding."""

    def __init__(
        self,
        words: int,
        embedding_size: int,
        hidden_size: int,
        dropout: float,
        word_dropout: float = 0.0,
        pretrained: Any = None,
    ) -> None:
        super().__init__()
        self.words = nn.Embedding(words, embedding_size)
        self.shapes = nn.Embedding(SHAPES, embedding_size)
        self.pretrained = pretrained
        input_size = embedding_size + (pretrained.size if pretrained else 0)
        # Two one-way LSTMs on padded input run as fused kernels; one on packed input does not.
        self.rightward = nn.LSTM(input_size, hidden_size // 2)
        self.leftward = nn.LSTM(input_size, hidden_size // 2)
        self.dropout, self.word_dropout = dropout, word_dropout
        self.reset_parameters()

    def reset_parameters(self) -> None:
        nn.init.normal_(self.words.weight, std=0.3)
        nn.init.normal_(self.shapes.weight, std=0.4)

    def forward(
        self, batch: SourceBatch, dtype: torch.dtype, cast: Cast = Tensor.to
    ) -> tuple[Tensor, Tensor]:
        """
        Returns each token's encoding, (sources, length, hidden_size), and the last states of both
        directions, (sources, hidden_size).
        """
        count, length = batch.words.shape
        device = batch.words.device
        position = torch.arange(length, device=device)[:, None]
        source = torch.arange(count, device=device)
        last = batch.lengths - 1
        # Reverses each source's tokens and leaves its padding behind them. It is its own inverse.
        # shape: (length * sources,)
        mirror = (
            torch.where(position <= last, last - position, position) * count + source
        ).flatten()

        def mirrored(sequence: Tensor) -> Tensor:
            return sequence.flatten(0, 1).index_select(0, mirror).view_as(sequence)

        words = batch.words.t()
        if self.training and self.word_dropout:
            words = words * (torch.rand(words.shape, device=device) >= self.word_dropout)
        # shape: (length, sources, embedding_size)
        embedded = self.words(words) + self.shapes(batch.shapes.t())
        if self.pretrained:
            read = self.pretrained(batch, dtype, cast).transpose(0, 1)
            embedded = torch.cat([embedded, read], dim=2)
        embedded = dropout(embedded, self.dropout, self.training).to(dtype)
        # shape of each: (length, sources, hidden_size / 2)
        rightward = run_lstm(self.rightward, embedded, dtype, cast)
        leftward = mirrored(run_lstm(self.leftward, mirrored(embedded), dtype, cast))

        encoded = torch.cat([rightward.transpose(0, 1), leftward.transpose(0, 1)], dim=2)
        final = rightward.flatten(0, 1).index_select(0, last * count + source)
        return encoded, torch.cat([final, leftward[0]], dim=1)
