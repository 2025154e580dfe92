"""The search's part in a step: which continuations stay in the beam, and which are finished."""

import math

from semisup_parsing.grammar.tables import DONE, GENERATE
from semisup_parsing.nn.arrays import Array, Arrays
from semisup_parsing.nn.hypotheses import Hypotheses
from semisup_parsing.nn.trail import Trail
from semisup_parsing.nn.transition import Continuations


class Selection:
    """
    `choices`, (slots, columns), has the actions that each slot allows. A hypothesis whose score is
    over `margin` below the best is given up.
    """

    def __init__(
        self, arrays: Arrays, choices: Array, sources: int, beam_size: int, margin: float = math.inf
    ) -> None:
        self._arrays, self._choices = arrays, choices
        self._beam_size, self._margin = beam_size, margin
        self.trail = Trail(arrays)
        # shape: (sources, beam_size). The best scores of finished derivations, in order.
        self._finished_scores = arrays.full((sources, beam_size), -math.inf)
        # Shape of both: (hypotheses,)
        self._numbers = arrays.arange(sources * beam_size)
        self._beam_starts = self._numbers - self._numbers % beam_size

    def __call__(self, hypotheses: Hypotheses, ways: Continuations, steps_left: int) -> None:
        """Replaces the hypotheses by their best continuations."""
        library, stacks, scores = self._arrays.library, hypotheses.stacks, ways.scores
        if (too_long := stacks.too_long(ways.columns, steps_left)) is not None:
            scores = library.where(too_long, -math.inf, scores)
        scores += hypotheses.scores[:, None]
        # shape of both: (sources, beam_size)
        best_scores, best = self._best(scores.reshape(len(self._finished_scores), -1))
        # Shape of each: (hypotheses,)
        best = best.reshape(-1)
        origins, chosen = best // len(ways.columns) + self._beam_starts, best % len(ways.columns)
        columns, previous_nodes = ways.columns[chosen], hypotheses.nodes[origins]

        stacks.keep(origins)
        hypotheses.scores, hypotheses.states = best_scores.reshape(-1), ways.states[origins]
        hypotheses.nodes = self._numbers + self.trail.size
        hypotheses.last_actions = library.where(
            columns == GENERATE,
            ways.tokens[origins, chosen % ways.tokens.shape[1]],
            self._choices[stacks.slots, columns],
        )
        stacks.advance(columns, hypotheses.states, free=hypotheses.nodes)

        ending = (stacks.slots == DONE) & hypotheses.is_open[origins]
        final_scores = library.where(ending, hypotheses.scores, -math.inf)
        self.trail.record(hypotheses.sources, previous_nodes, hypotheses.last_actions, final_scores)
        if self._arrays.may_any(ending):
            both = [self._finished_scores, final_scores.reshape(best_scores.shape)]
            self._finished_scores, _ = self._best(library.hstack(both))
        if self._margin < math.inf:
            leading = library.maximum(best_scores[:, :1], self._finished_scores[:, :1])
            # For good, since the leader may fall back to them.
            best_scores = library.where(
                best_scores < leading - self._margin, -math.inf, best_scores
            )
            hypotheses.scores = best_scores.reshape(-1)
        # Scores only fall, so a hypothesis below `beam_size` finished ones is of no use.
        hypotheses.close((best_scores <= self._finished_scores[:, -1:]).reshape(-1))

    def keep_sources(self, hypotheses: Hypotheses, sources: Array) -> None:
        hypotheses.keep(self._numbers.reshape(-1, self._beam_size)[sources].reshape(-1))
        self._finished_scores = self._finished_scores[sources]
        count = len(hypotheses.scores)
        self._numbers, self._beam_starts = self._numbers[:count], self._beam_starts[:count]

    def _best(self, scores: Array) -> tuple[Array, Array]:
        """The `beam_size` highest of each row, in order, and their places."""
        best, places = self._arrays.tensor(scores).topk(self._beam_size)
        return self._arrays.of(best), self._arrays.of(places)
