"""What a decoder reads and copies from, alone and as a batch of tensors."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy
import torch
from torch import Tensor

from semisup_parsing.nn.grouping import padded_length

SHAPES = 16
"""An upper bound on the kinds of token shape."""
KIND_FEATURES = 4_096
FEATURES_PER_KIND = 5

OUTSIDE, FIRST, INSIDE = 0, 1, 2
"""Where a token is in a value."""

PLAIN, MENTION, HINT = 0, 1, 2
"""What a span is. The encoder is shown mentions, and copying a hint does not use up its tokens."""


class SourceToken(NamedTuple):
    word: int
    """0 for a word that is not in the vocabulary."""
    shape: int
    """What the token looks like, which is all that is known of an unknown word."""


class Copy(NamedTuple):
    """Something that can be copied in one action."""

    token: int
    """The token id that copying it produces."""
    types: int
    """Bit i is set if the grammar's i-th primitive type takes the copy."""


class Span(NamedTuple):
    first: int
    last: int
    kind: int
    """An index of its source's `kinds`."""
    nature: int = PLAIN


class Tag(NamedTuple):
    position: int = OUTSIDE
    role: int = -1
    """The field that the token is copied into, or -1."""


class Naming(NamedTuple):
    """A token that is like a word of an action's name."""

    place: int
    action: int
    percent: int
    """Of the name's words, those that the source has."""


class Source(NamedTuple):
    tokens: Sequence[SourceToken]
    copies: Sequence[Copy]
    """One for each of the `spans`, or without those, for each token."""
    texts: Sequence[str] = ()
    """The tokens as they are written, for a pretrained encoder."""
    spans: Sequence[Span] = ()
    kinds: Sequence[Sequence[int]] = ()
    """Each has `FEATURES_PER_KIND` features, of which 0 is padding."""
    namings: Sequence[Naming] = ()
    tags: Sequence[Tag] = ()
    """Of each token, where the program is known."""


class SourceBatch(NamedTuple):
    """Padded with zeros. The last dimension of a table holds the fields of its rows."""

    tokens: Tensor
    """Shape: (sources, length, 2)."""
    lengths: Tensor
    """Shape: (sources,)."""
    copies: Tensor
    """Shape: (sources, copies, 2)."""
    sources: Sequence[Source]

    @classmethod
    def of(cls, sources: Sequence[Source], device: torch.device) -> "SourceBatch":
        lengths = torch.from_numpy(numpy.array([len(each.tokens) for each in sources]))
        return cls(
            padded_table([each.tokens for each in sources], 2, device),
            lengths.to(device),
            padded_table([each.copies for each in sources], 2, device),
            sources,
        )

    @property
    def past_end(self) -> Tensor:
        """Shape: (sources, length)."""
        positions = torch.arange(self.tokens.shape[1], device=self.tokens.device)
        return positions >= self.lengths[:, None]


def padded_table(
    tables: Sequence[Sequence[Sequence[int]]], fields: int, device: torch.device
) -> Tensor:
    """Shape: (tables, rows, fields)."""
    counts = numpy.array([len(table) for table in tables])
    is_row = numpy.arange(padded_length(max(int(counts.max()), 1))) < counts[:, None]
    result = numpy.zeros((*is_row.shape, fields), dtype=numpy.int64)
    numbers = chain.from_iterable(chain.from_iterable(tables))
    result[is_row] = numpy.fromiter(numbers, numpy.int64).reshape(-1, fields)
    return torch.from_numpy(result).to(device)
