"""The network's part in a step of the search: the ways in which each hypothesis can go on."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from semisup_parsing.grammar.tables import GATES, GENERATE
from semisup_parsing.nn.arrays import Array, Arrays
from semisup_parsing.nn.grid import Grid
from semisup_parsing.nn.hypotheses import Hypotheses
from semisup_parsing.nn.memory import Memory
from semisup_parsing.nn.search_weights import SearchWeights
from semisup_parsing.nn.states import States, table_rows

_USUAL_STEPS = 20
"""Room is made for the states of this many steps at first."""


class Continuations(NamedTuple):
    """Those of a hypothesis are its best tokens, then its slot's columns without the gates."""

    scores: Array
    """Shape: (hypotheses, continuations). Log-probabilities."""
    columns: Array
    """Shape: (continuations,)."""
    tokens: Array
    """Shape: (hypotheses, best tokens). Actions."""
    states: Array
    """Shape: (hypotheses,). The states that they follow from."""


class Transition:
    """With `sampling`, the scores have noise that makes the highest a draw from them."""

    def __init__(
        self, weights: SearchWeights, arrays: Arrays, memory: Memory, beam_size: int, sampling: bool
    ) -> None:
        self._weights, self._arrays = weights, arrays
        self._beam_size, self._sampling = beam_size, sampling
        self._choices, self._slot_types = arrays.of(weights.choices), arrays.of(weights.slot_types)
        self._attend_to(memory)

        capacity = _USUAL_STEPS * len(self._numbers)
        self._states = States(memory.initial_cell.tanh(), capacity, weights.dtype)
        # shape: (rows, hidden_size). Of the last step only: the latest states.
        self._cells = memory.initial_cell
        if weights.coverage:
            self._covered = weights.coverage.start(memory)

        self._best_tokens = min(beam_size, weights.unknown_token + 1 + memory.copies.shape[2])
        self._columns = arrays.arange(GATES - self._best_tokens, self._choices.shape[1])
        self._columns[: self._best_tokens] = GENERATE

    def _attend_to(self, memory: Memory) -> None:
        self._memory, self._attended = memory, memory.attended()
        self._copies = self._arrays.of(memory.copies)
        # Shape of both: (hypotheses,)
        self._numbers = self._arrays.arange(len(memory.copies) * self._beam_size)
        self._memory_rows = self._numbers // self._beam_size

    def keep_sources(self, sources: Array) -> None:
        self._attend_to(self._memory.select(self._arrays.tensor(sources)))

    def __call__(self, hypotheses: Hypotheses) -> Continuations:
        rows = self._arrays.covering(hypotheses.is_open)
        places = self._places_among(rows)
        # A closed hypothesis gets the number of the first new state, which is harmless to read.
        states = places + self._states.count
        attentional = self._recur(hypotheses, rows)
        scores, tokens = self._scores(hypotheses.stacks.slots, rows, places, attentional)
        return Continuations(scores, self._columns, tokens + self._weights.first_token, states)

    def _recur(self, hypotheses: Hypotheses, rows: Array) -> Tensor:
        """Makes a new state for each of `rows`, and returns their attentional vectors."""
        weights, library, tensor = self._weights, self._arrays.library, self._arrays.tensor
        previous, actions, grid = (
            hypotheses.states[rows],
            hypotheses.last_actions[rows],
            self._grid(rows),
        )
        in_last_step = tensor(previous - (self._states.count - self._cells.shape[0]))
        parents = hypotheses.stacks.parents[rows] if weights.parent_feeding else None
        # A copied token is read as the unknown one.
        unknown = weights.first_token + weights.unknown_token
        read_actions = library.where(actions < unknown, actions, unknown)
        gates = weights.input_gates(tensor(hypotheses.stacks.slots[rows]), tensor(read_actions))
        if coverage := weights.coverage:
            before, sources = self._covered.select(in_last_step), tensor(self._memory_rows[rows])
            self._covered = coverage.after(before, tensor(actions), self._memory, sources)
            gates += weights.coverage_gates(coverage.read(self._covered, self._memory, grid))
        result = weights.cell(
            gates,
            self._states.read(tensor(table_rows(previous, parents, library))),
            self._cells.index_select(0, in_last_step),
            self._attended,
            grid,
        )
        self._states.append(result.hidden, result.attentional)
        self._cells = result.cell
        return result.attentional

    def _scores(
        self, slots: Array, rows: Array, places: Array, attentional: Tensor
    ) -> tuple[Array, Array]:
        """Returns the scores of `Continuations`, and its tokens counted from the first."""
        weights, arrays, best_tokens = self._weights, self._arrays, self._best_tokens
        # shape: (rows, columns)
        choices = weights.output.choice_log_probabilities(
            self._memory.biased(
                weights.to_choices(attentional), arrays.tensor(self._memory_rows[rows]), 0
            ),
            arrays.tensor(slots[rows]),
            arrays.tensor(self._choices[slots[rows]]),
        )
        scores = arrays.full((len(slots), len(self._columns)), -math.inf)
        scores[:, best_tokens] = 0.0  # the Reduce by which a closed hypothesis waits
        noisy = choices - _exponential_noise(choices).log_() if self._sampling else choices
        scores[rows, best_tokens:] = arrays.of(noisy)[:, GATES:]

        tokens = arrays.full((len(slots), best_tokens), 0, dtype=slots.dtype)
        if arrays.may_any(at_primitive := self._slot_types[slots] >= 0):
            own = arrays.covering(at_primitive)
            gates = arrays.of(choices)[places[own], :GATES]
            by_source = self._grid(rows).spread(attentional)
            best = self._tokens(own, slots[own], places[own], by_source, gates)
            scores[own, :best_tokens], tokens[own] = best
        return scores, tokens

    def _tokens(
        self, rows: Array, slots: Array, places: Array, attentional: Tensor, gates: Array
    ) -> tuple[Array, Array]:
        """Returns log-probabilities and tokens. `attentional` is (sources, beam_size, size)."""
        weights, grid, tensor = self._weights, self._grid(rows), self._arrays.tensor
        types, sources = self._slot_types[slots], self._memory_rows[rows]
        types *= types > 0  # any will do for a row that takes no token, whose gates are closed
        vectors = grid.collect(attentional)
        pointer_logits = grid.collect(self._memory.pointer_logits(attentional))
        if weights.coverage:
            is_free = self._covered.is_free.index_select(0, tensor(places))
            pointer_logits += weights.coverage.pointer_bias(vectors, is_free)
        probabilities = weights.output.token_probabilities(
            self._memory.biased(weights.to_tokens(vectors), tensor(sources), weights.first_token),
            pointer_logits,
            tensor(gates),
            tensor(types),
            tensor(self._copies[sources, types]),
        )
        self._arrays.of(probabilities)[:, weights.unknown_token] = 0.0
        if self._sampling:
            probabilities /= _exponential_noise(probabilities)
        best, tokens = probabilities.topk(self._best_tokens)
        return self._arrays.of(best.log_()), self._arrays.of(tokens)

    def _grid(self, rows: Array) -> Grid:
        places = None if isinstance(rows, slice) else self._arrays.tensor(rows)
        return Grid(len(self._copies), self._beam_size, places)

    def _places_among(self, rows: Array) -> Array:
        """For every hypothesis, its place among `rows`, or 0."""
        if isinstance(rows, slice):
            return self._numbers
        places = self._numbers * 0
        places[rows] = self._numbers[: len(rows)]
        return places


def _exponential_noise(like: Tensor) -> Tensor:
    """The largest of probabilities / noise is a draw from those probabilities."""
    return torch.empty_like(like).exponential_().clamp_(min=1e-20)
