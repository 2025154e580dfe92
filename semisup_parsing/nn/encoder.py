"""The bidirectional LSTM that reads the sequence that a decoder attends to and copies from."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from semisup_parsing.nn.dropout import dropout
from semisup_parsing.nn.products import rounded_up
from semisup_parsing.nn.source import SHAPES, SourceBatch

Cast = Callable[[Tensor, torch.dtype], Tensor]
"""Gives a weight in another type. A search remembers the results."""


class Pretrained(nn.Module):
    """Gives each token `size` numbers, which the encoder reads beside its own embedding."""

    size: int

    def forward(self, batch: SourceBatch, dtype: torch.dtype) -> Tensor:
        """Shape: (sources, length, size)."""
        raise NotImplementedError

    def embed_names(self, pieces: Tensor) -> Tensor:
        """From (names, pieces) to unit vectors, (names, size)."""
        raise NotImplementedError


class Encoded(NamedTuple):
    tokens: Tensor
    """Shape: (sources, length, hidden_size)."""
    summary: Tensor
    """Shape: (sources, hidden_size). The last states of both directions."""
    inputs: Tensor
    """Shape: (sources, length, input_size). What the LSTMs read."""
    gist: Tensor
    """Shape: (sources, size). The direction of the mean of any pretrained encodings."""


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
    def __init__(
        self,
        words: int,
        embedding_size: int,
        hidden_size: int,
        dropout: float,
        word_dropout: float = 0.0,
        pretrained: Pretrained | None = None,
    ) -> None:
        super().__init__()
        self.words = nn.Embedding(words, embedding_size)
        self.shapes = nn.Embedding(SHAPES, embedding_size)
        self.pretrained = pretrained
        self.input_size = input_size = embedding_size + (pretrained.size if pretrained else 0)
        # Two one-way LSTMs on padded input run as fused kernels; one on packed input does not.
        self.rightward = nn.LSTM(input_size, hidden_size // 2)
        self.leftward = nn.LSTM(input_size, hidden_size // 2)
        self.dropout, self.word_dropout = dropout, word_dropout
        self.reset_parameters()

    def reset_parameters(self) -> None:
        nn.init.normal_(self.words.weight, std=0.3)
        nn.init.normal_(self.shapes.weight, std=0.4)

    def forward(
        self,
        batch: SourceBatch,
        dtype: torch.dtype,
        cast: Cast = Tensor.to,
        marks: Tensor | None = None,
    ) -> Encoded:
        """`marks`, (sources, length, embedding_size), is added to the embeddings."""
        count, length, _ = batch.tokens.shape
        device = batch.tokens.device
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

        words, shapes = batch.tokens.permute(2, 1, 0)
        if self.training and self.word_dropout:
            words = words * (torch.rand(words.shape, device=device) >= self.word_dropout)
        # shape: (length, sources, embedding_size)
        embedded = self.words(words) + self.shapes(shapes)
        if marks is not None:
            embedded = embedded + marks.transpose(0, 1)
        read = embedded[..., :0]
        if self.pretrained:
            read = self.pretrained(batch, dtype).transpose(0, 1)
            embedded = torch.cat([embedded, read], dim=2)
        gist = nn.functional.normalize((read.detach() * (position <= last)[..., None]).sum(0))
        embedded = dropout(embedded, self.dropout, self.training).to(dtype)
        # shape of each: (length, sources, hidden_size / 2)
        rightward = run_lstm(self.rightward, embedded, dtype, cast)
        leftward = mirrored(run_lstm(self.leftward, mirrored(embedded), dtype, cast))

        encoded = torch.cat([rightward.transpose(0, 1), leftward.transpose(0, 1)], dim=2)
        final = rightward.flatten(0, 1).index_select(0, last * count + source)
        summary = torch.cat([final, leftward[0]], dim=1)
        return Encoded(encoded, summary, embedded.transpose(0, 1), gist)
