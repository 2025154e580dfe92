"""Lays short texts end to end in the rows of a batch, so that an encoder reads little padding."""

from bisect import bisect_left, insort
from collections.abc import Sequence
from typing import NamedTuple

import numpy
import torch
from tokenizers import Encoding
from torch import Tensor

from semisup_parsing.nn.grouping import padded_length
from semisup_parsing.nn.products import rounded_up

USUAL_WIDTH = 32
"""In pieces. Attention costs the square of it, and wider rows leave fewer gaps."""


class Rows(NamedTuple):
    """Shapes: (rows, width). Padding is -1 in `texts` and `words`."""

    pieces: Tensor
    positions: Tensor
    """In their own text."""
    texts: Tensor
    words: Tensor
    """The place in its text of the word that a piece is part of, or -1."""

    @classmethod
    def of(cls, texts: dict[int, Encoding], shares_rows: bool, device: torch.device) -> Rows:
        lengths = {number: len(each) for number, each in texts.items()}
        width = max(lengths.values())
        if shares_rows:
            width = max(width, min(USUAL_WIDTH, sum(lengths.values())))
        width = padded_length(width)
        taken = list(lengths.values()) if shares_rows else [width] * len(texts)
        places = best_fit(taken, width)
        rows = rounded_up(max(places)[0] + 1) if shares_rows else len(texts)
        table = numpy.zeros((4, rows, width), numpy.int64)
        table[2:] = -1
        for (number, text), (row, start) in zip(texts.items(), places, strict=True):
            count, words = lengths[number], [-1 if each is None else each for each in text.word_ids]
            table[:, row, start : start + count] = text.ids, range(count), [number] * count, words
        return cls(*torch.from_numpy(table).to(device))


def best_fit(lengths: Sequence[int], width: int) -> list[tuple[int, int]]:
    """The row and the start of each. The longest go first, each into the tightest gap."""
    places, rows = [(0, 0)] * len(lengths), 0
    gaps: list[tuple[int, int]] = []  # the room that is left, and in which row
    for number in sorted(range(len(lengths)), key=lambda each: -lengths[each]):
        if (tightest := bisect_left(gaps, (lengths[number], 0))) < len(gaps):
            room, row = gaps.pop(tightest)
        else:
            room, row, rows = width, rows, rows + 1
        places[number] = row, width - room
        insort(gaps, (room - lengths[number], row))
    return places
