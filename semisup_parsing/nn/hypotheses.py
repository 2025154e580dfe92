"""The state of a beam search: arrays with a row for each hypothesis."""

import math

from semisup_parsing.grammar.tables import DONE, REDUCE
from semisup_parsing.nn.arrays import Array, Arrays
from semisup_parsing.nn.stacks import Moves, Stacks


class Hypotheses:
    """
    Each source has `beam_size` rows, one after another. A finished hypothesis keeps its row until
    a better one takes it. The shape of each array is (hypotheses,).
    """

    is_open: Array

    def __init__(
        self, moves: Moves, arrays: Arrays, sources: int, beam_size: int, max_steps: int
    ) -> None:
        count = sources * beam_size
        self.sources = arrays.arange(count) // beam_size
        self.states = self.sources
        """The decoder's state before the last action, by its number in `States`."""
        self.nodes = self.sources * 0
        """In the `Trail`."""
        self.last_actions = self.nodes + REDUCE
        self.scores = arrays.full((count,), -math.inf)
        self.scores[::beam_size] = 0.0  # a beam starts with one hypothesis
        self.stacks = Stacks(moves, arrays, self.sources, max_steps * count)
        self.close(self.scores < 0)

    def close(self, useless: Array) -> None:
        self.stacks.close(useless)
        self.is_open = self.stacks.slots != DONE

    def keep(self, rows: Array) -> None:
        self.sources, self.states = self.sources[rows], self.states[rows]
        self.nodes, self.last_actions = self.nodes[rows], self.last_actions[rows]
        self.scores, self.is_open = self.scores[rows], self.is_open[rows]
        self.stacks.keep(rows)
