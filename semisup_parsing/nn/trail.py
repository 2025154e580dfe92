"""The back-pointers of a beam search, and the derivations that they spell."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy

from semisup_parsing.nn.arrays import Array, Arrays
from semisup_parsing.nn.reading import Reading


class Found(NamedTuple):
    score: float
    derivation: list[int]
    reading: Reading
    """Of its source."""


class Trail:
    """Has a node for each hypothesis of each step, from 1. Node 0 is the empty derivation."""

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self.size = 1
        self._steps: list[tuple[Array, ...]] = []

    def record(self, sources: Array, previous: Array, actions: Array, scores: Array) -> None:
        """Adds a step. Shapes: (hypotheses,). A score is -inf unless a derivation ends there."""
        self._steps.append((sources, previous, actions, scores))
        self.size += scores.shape[0]

    def finished(self, readings: Sequence[Reading]) -> list[Iterator[Found]]:
        """Each source's finished derivations, best first. Each is spelled when it is asked for."""
        source_count = len(readings)
        # Row i of these is node i + 1.
        sources, previous, actions, scores = (
            self._arrays.tensor(self._arrays.library.hstack(column)).cpu().numpy()
            for column in zip(*self._steps, strict=True)
        )
        ends = numpy.flatnonzero(numpy.isfinite(scores))
        ends = ends[numpy.lexsort((-scores[ends], sources[ends]))]
        bounds = numpy.searchsorted(sources[ends], numpy.arange(source_count + 1)).tolist()
        results = list(zip(ends.tolist(), scores[ends].tolist(), strict=True))
        previous_rows, action_ids = (previous - 1).data, actions.data

        def spell(result: tuple[int, float]) -> Found:
            row, score = result
            derivation, source = [], sources[row]
            while row >= 0:
                derivation.append(action_ids[row])
                row = previous_rows[row]
            return Found(score, derivation[::-1], readings[source])

        return [map(spell, results[bounds[i] : bounds[i + 1]]) for i in range(source_count)]
