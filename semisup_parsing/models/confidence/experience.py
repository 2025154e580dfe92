"""What the labels are like, so that a prediction can be held against them."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy
from numpy.typing import ArrayLike, NDArray

from semisup_parsing.languages.language import Utterance
from semisup_parsing.values.grounding import Grounding

MOST_LABELS = 1_000
"""Of those that are remembered, since each prediction is compared with them all."""
_NEIGHBOURS = 3
_SCALE = 1_000
"""Gists are stored as whole numbers."""


@dataclass(frozen=True)
class Experience:
    """Of JSON values."""

    counts: dict[str, int]
    """Of words, skeletons, origins and mentions."""
    gists: list[list[int]]
    usual_distance: tuple[float, float]
    """The mean and the deviation, from a label to the others."""
    shortest: int
    """In words."""

    @classmethod
    def of(cls, labels: Sequence[tuple[Utterance, Grounding]], gists: ArrayLike) -> Self:
        counts = Counter(key for label in labels for key in _keys(*label))
        vectors = numpy.asarray(gists)
        similarities = vectors @ vectors.T
        similarities[similarities > 0.9999] = 0  # a label itself, and its copies
        distances = _distances(similarities)
        return cls(
            dict(counts),
            (vectors * _SCALE).round().astype(int).tolist(),
            (float(distances.mean()), max(float(distances.std()), 0.01)),
            min(len(words_in(utterance)) for utterance, _ in labels),
        )

    def strangeness(self, gists: ArrayLike) -> NDArray[numpy.float32]:
        """How much further each is from the labels than they are from each other, in deviations."""
        mean, deviation = self.usual_distance
        return (_distances(numpy.asarray(gists) @ self._vectors.T) - mean) / deviation

    def unknown_words(self, utterance: Utterance, ignored: set[int]) -> int:
        words = words_in(utterance)
        return sum(not self._count("word", words[place]) for place in words.keys() - ignored)

    def uses_of_skeleton(self, grounding: Grounding) -> int:
        return self._count("skeleton", grounding.skeleton)

    def surprise_at_origins(self, grounding: Grounding) -> float:
        """At the value that came in the least usual way, as a name that no linker knows does."""
        count, least = self._count, 1.0
        for kind, role, way in grounding.origins:
            of_type = (count("type", kind, way) + 0.1) / (count("type", kind) + 0.2)
            least = min(least, (count("role", role, way) + of_type) / (count("role", role) + 1))
        return -math.log(least)

    def surprise_at_mentions(self, grounding: Grounding) -> float:
        """At the unused mention of the sort that the labels most seldom leave unused."""
        shares = (
            (self._count("unused", sort) + 0.5) / (self._count("mention", sort) + 1)
            for sort, is_unused in grounding.mentions
            if is_unused
        )
        return -math.log(min(shares, default=1.0))

    def _count(self, *key: object) -> int:
        return self.counts.get(_key(*key), 0)

    @cached_property
    def _vectors(self) -> NDArray[numpy.float32]:
        return numpy.array(self.gists, numpy.float32) / _SCALE


def words_in(utterance: Utterance) -> dict[int, str]:
    """By place, without punctuation."""
    return {n: word for n, word in enumerate(utterance.words) if any(map(str.isalnum, word))}


def _distances(similarities: NDArray[numpy.float32]) -> NDArray[numpy.float32]:
    """The mean for each row's nearest columns."""
    count = min(_NEIGHBOURS, similarities.shape[1])
    return 1 - numpy.partition(similarities, -count, axis=1)[:, -count:].mean(1)


def _keys(utterance: Utterance, grounding: Grounding) -> Iterator[str]:
    yield from (_key("word", word) for word in utterance.words)
    yield _key("skeleton", grounding.skeleton)
    for kind, role, way in grounding.origins:
        yield from (_key("type", kind), _key("type", kind, way))
        yield from (_key("role", role), _key("role", role, way))
    for sort, is_unused in sorted(grounding.mentions):
        yield _key("mention", sort)
        if is_unused:
            yield _key("unused", sort)


def _key(*parts: object) -> str:
    return "\t".join(map(str, parts))
