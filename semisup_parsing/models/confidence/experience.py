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
from semisup_parsing.models.confidence.subject import Subject
from semisup_parsing.values.grounding import Grounding

MOST_LABELS = 1_000
"""Of those that are remembered, since each prediction is compared with them all."""
_NEIGHBOURS = 3
_FURTHEST = 0.1
_LEAST_RATIO = 1.5
"""Of `far` to `near`, which very few labels do not tell apart."""
_SCALE = 1_000
"""Gists are stored as whole numbers."""


@dataclass(frozen=True)
class Experience:
    """Of JSON values."""

    counts: dict[str, int]
    """Of words, skeletons and origins."""
    gists: list[list[int]]
    """Each is empty without a pretrained encoder."""
    near: float
    far: float
    """The usual distances from a label to its nearest others, and to its furthest."""
    shortest: int
    """In words."""

    @classmethod
    def of(cls, labels: Sequence[tuple[Utterance, Grounding]], gists: ArrayLike) -> Self:
        counts = Counter(key for label in labels for key in _keys(*label))
        vectors = numpy.asarray(gists)
        similarities = vectors @ vectors.T
        far = 1 - float(numpy.quantile(similarities, _FURTHEST))
        similarities[similarities > 0.9999] = 0  # a label itself, and its copies
        near = float(_distances(similarities).mean())
        return cls(
            dict(counts),
            (vectors * _SCALE).round().astype(int).tolist(),
            near,
            max(far, near * _LEAST_RATIO, 0.01),
            min(len(words_in(utterance)) for utterance, _ in labels),
        )

    def strangeness(self, gists: ArrayLike) -> NDArray[numpy.float32]:
        """Each one's distance from the labels: 0 at `near` and 5 at `far`, for any encoder."""
        distances = _distances(numpy.asarray(gists) @ self._vectors.T)
        return 5 * (distances - self.near) / (self.far - self.near)

    @cached_property
    def subject(self) -> Subject:
        return Subject(self._vectors.astype(float))

    def unknown_words(self, utterance: Utterance, ignored: set[int]) -> int:
        words = words_in(utterance)
        return sum(not self._count("word", words[place]) for place in words.keys() - ignored)

    def has_skeleton(self, grounding: Grounding) -> bool:
        return bool(self._count("skeleton", grounding.skeleton))

    def surprise_at_origins(self, grounding: Grounding) -> float:
        """At the value that came in the least usual way, as a name that no linker knows does."""
        count, least = self._count, 1.0
        for kind, role, way in grounding.origins:
            of_type = (count("type", kind, way) + 0.1) / (count("type", kind) + 0.2)
            least = min(least, (count("role", role, way) + of_type) / (count("role", role) + 1))
        return -math.log(least)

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


def _key(*parts: object) -> str:
    return "\t".join(map(str, parts))
