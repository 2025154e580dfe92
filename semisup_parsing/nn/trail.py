"""The back-pointers of a beam search, and the derivations that they spell."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy
from torch import Tensor

from semisup_parsing.nn.arrays import Array, Arrays

_SUREST = 3.0
"""A logit of `Presence` counts up to this, since it is too sure of words that it has not met."""


class Found(NamedTuple):
    score: float
    derivation: list[int]
    presence: float = 0.0
    """The log-odds that `Presence` gives its set of actions, against the empty one."""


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

    def finished(self, presence: Tensor) -> list[Iterator[Found]]:
        """Each source's finished derivations, best first. Each is spelled when it is asked for."""
        logits = presence.float().clamp(-_SUREST, _SUREST).cpu().numpy()
        source_count, last = len(logits), logits.shape[1] - 1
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
            odds = (
                logits[source, list({min(a, last) for a in derivation})].sum() if last >= 0 else 0
            )
            return Found(score, derivation[::-1], float(odds))

        return [map(spell, results[bounds[i] : bounds[i + 1]]) for i in range(source_count)]
