"""
One step of the beam search: a fixed sequence of array operations over all hypotheses.

Each source has `beam_size` *seats*. A finished hypothesis keeps its seat until a better one takes
it, and a source is done when none of its hypotheses can still enter the result.
"""

import math

import torch
from torch import Tensor

from semisup_parsing.grammar.tables import DONE, GATES, GENERATE, REDUCE
from semisup_parsing.nn.arrays import Array, Arrays
from semisup_parsing.nn.decoder import Memory
from semisup_parsing.nn.search_weights import SearchWeights
from semisup_parsing.nn.seating import Seating
from semisup_parsing.nn.stacks import Moves, Stacks
from semisup_parsing.nn.states import States, table_rows
from semisup_parsing.nn.trail import Trail

_USUAL_STEPS = 20
"""Room is made for the states of this many steps at first."""


class Beams:
    """A search in progress. In the shapes, `seats` is `sources * beam_size`."""

    active: Array

    def __init__(
        self,
        weights: SearchWeights,
        moves: Moves,
        arrays: Arrays,
        memory: Memory,
        beam_size: int,
        max_steps: int,
        sampling: bool,
    ) -> None:
        self.weights, self.arrays, self.sampling = weights, arrays, sampling
        self.beam_size, self.max_steps = beam_size, max_steps
        self.choices, self.slot_types = arrays.of(weights.choices), arrays.of(weights.slot_types)
        self.trail = Trail(arrays)
        self._attend_to(memory)
        seats = len(self.seat_numbers)

        self.states = States(memory.initial_cell.tanh(), _USUAL_STEPS * seats, weights.dtype)
        # shape: (rows, hidden_size). Of the last step only: the latest states.
        self.cells = memory.initial_cell
        # shape: (sources, beam_size). The best scores of finished derivations, in order.
        self.finished_scores = arrays.full((len(self.cells), beam_size), -math.inf)

        # Shape of each: (seats,). Only the first seat of each beam starts out occupied.
        self.sources = self.previous_states = self.memory_rows
        self.scores = arrays.full((seats,), -math.inf)
        self.scores[::beam_size] = 0.0
        self.nodes = self.sources * 0
        self.last_actions = self.nodes + REDUCE
        self.stacks = Stacks(moves, arrays, self.sources, max_steps * seats)
        self._close(self.scores < 0)
        if weights.coverage:
            # shape: (seats, length). The source's tokens that no action has written yet.
            self.is_left = arrays.of(memory.actions)[self.sources] >= 0

        # A seat's candidates are its best tokens, then its slot's columns without the gates.
        self.best_tokens = min(beam_size, weights.unknown_token + 1 + memory.copies.shape[2])
        self.columns = arrays.arange(GATES - self.best_tokens, self.choices.shape[1])
        self.columns[: self.best_tokens] = GENERATE

    def _attend_to(self, memory: Memory) -> None:
        self.memory, self.copies = memory, self.arrays.of(memory.copies)
        self.attended, self.pointer_keys = memory.parts()
        # Shape of each: (seats,)
        self.seat_numbers = self.arrays.arange(len(memory.copies) * self.beam_size)
        self.memory_rows = self.seat_numbers // self.beam_size
        self.first_seats = self.memory_rows * self.beam_size

    def advance(self, step: int) -> None:
        """Takes step number `step`, counted from 1."""
        where = self.arrays.library.where
        active = self.arrays.covering(self.active)
        attentional, states = self._recur(active)
        scores, tokens = self._candidates(active, attentional)
        if (too_long := self.stacks.too_long(self.columns, self.max_steps - step)) is not None:
            scores = where(too_long, -math.inf, scores)

        scores += self.scores[:, None]
        # shape of both: (sources, beam_size)
        best_scores, best = self._best(scores.reshape(len(self.finished_scores), -1))
        # Shape of each: (seats,)
        self.scores, best = best_scores.reshape(-1), best.reshape(-1)
        origins = best // len(self.columns) + self.first_seats
        candidates = best % len(self.columns)
        columns = self.columns[candidates]

        self.stacks.keep(origins)
        self.last_actions = where(
            columns == GENERATE,
            tokens[origins, candidates % self.best_tokens] + self.weights.first_token,
            self.choices[self.stacks.slots, columns],
        )
        self.previous_states = states[origins]
        if self.weights.coverage:
            self.is_left = self.is_left[origins]
        previous_nodes, self.nodes = self.nodes[origins], self.seat_numbers + self.trail.size
        self.stacks.advance(columns, self.previous_states, free=self.nodes)

        ending = (self.stacks.slots == DONE) & self.active[origins]
        final_scores = where(ending, self.scores, -math.inf)
        self.trail.record(self.sources, previous_nodes, self.last_actions, final_scores)
        if self.arrays.may_any(ending):
            both = [self.finished_scores, final_scores.reshape(best_scores.shape)]
            self.finished_scores, _ = self._best(self.arrays.library.hstack(both))
        # Scores only fall, so a hypothesis below `beam_size` finished ones is of no use.
        self._close((best_scores <= self.finished_scores[:, -1:]).reshape(-1))

    def _recur(self, seats: Array) -> tuple[Tensor, Array]:
        """Returns the attentional vectors of `seats`, and the new state of every seat."""
        weights, library, tensor = self.weights, self.arrays.library, self.arrays.tensor
        previous = self.previous_states[seats]
        parents = self.stacks.parents[seats] if weights.parent_feeding else None
        # A copied token is read as the unknown one.
        actions, unknown = self.last_actions[seats], weights.first_token + weights.unknown_token
        actions = library.where(actions < unknown, actions, unknown)
        gates = weights.input_gates(tensor(self.stacks.slots[seats]), tensor(actions))
        if weights.coverage:
            gates += self._cover(seats)
        result = weights.cell(
            gates,
            self.states.read(tensor(table_rows(previous, parents, library))),
            self.cells.index_select(
                0, tensor(previous - (self.states.count - self.cells.shape[0]))
            ),
            self.attended,
            self._seating(seats),
        )
        # An idle seat gets the number of the first new state, which is harmless to read.
        states = self._rows_of(seats) + self.states.count
        self.states.append(result.hidden, result.attentional)
        self.cells = result.cell
        return result.attentional, states

    def _cover(self, seats: Array) -> Tensor:
        """Marks what the last actions wrote, and returns what coverage adds to the gates."""
        arrays, weights = self.arrays, self.weights
        is_last = arrays.of(self.memory.actions)[self.memory_rows] == self.last_actions[:, None]
        self.is_left &= ~is_last
        masks = arrays.tensor(is_last[seats]), arrays.tensor(self.is_left[seats])
        return weights.coverage.gates(
            self.memory.notes, *masks, self._seating(seats), weights.dtype
        )

    def _candidates(self, seats: Array, attentional: Tensor) -> tuple[Array, Array]:
        """Returns log-probabilities, (seats, candidates), and tokens, (seats, best_tokens)."""
        weights, arrays, slots = self.weights, self.arrays, self.stacks.slots
        # shape: (rows, columns)
        choices = weights.output.choice_log_probabilities(
            weights.to_choices(attentional),
            arrays.tensor(slots[seats]),
            arrays.tensor(self.choices[slots[seats]]),
        )
        scores = arrays.full((len(slots), len(self.columns)), -math.inf)
        scores[:, self.best_tokens] = 0.0  # the Reduce by which an idle seat waits
        noisy = choices - _races(choices).log_() if self.sampling else choices
        scores[seats, self.best_tokens :] = arrays.of(noisy)[:, GATES:]

        tokens = arrays.full((len(slots), self.best_tokens), 0, dtype=slots.dtype)
        if arrays.may_any(at_primitive := self.slot_types[slots] >= 0):
            takers = arrays.covering(at_primitive)
            gates = arrays.of(choices)[self._rows_of(seats)[takers], :GATES]
            best = self._best_tokens(takers, self._seating(seats).spread(attentional), gates)
            scores[takers, : self.best_tokens], tokens[takers] = best
        return scores, tokens

    def _best_tokens(self, seats: Array, attentional: Tensor, gates: Array) -> tuple[Array, Array]:
        """Returns log-probabilities and tokens. `attentional` is (sources, beam_size, size)."""
        weights, seating, tensor = self.weights, self._seating(seats), self.arrays.tensor
        types = self.slot_types[self.stacks.slots[seats]]
        types *= types > 0  # any will do for a seat that takes no token, whose gates are closed
        rows = seating.collect(attentional)
        pointer_logits = seating.collect(torch.bmm(attentional, self.pointer_keys))
        if weights.coverage:
            pointer_logits += weights.coverage.pointer_bias(rows, tensor(self.is_left[seats]))
        probabilities = weights.output.token_probabilities(
            weights.to_tokens(rows),
            pointer_logits,
            tensor(gates),
            tensor(types),
            tensor(self.copies[self.memory_rows[seats], types]),
        )
        self.arrays.of(probabilities)[:, weights.unknown_token] = 0.0
        if self.sampling:
            probabilities /= _races(probabilities)
        best, tokens = probabilities.topk(self.best_tokens)
        return self.arrays.of(best.log_()), self.arrays.of(tokens)

    def drop_finished(self) -> bool:
        """Returns whether any source is unfinished. This waits for the device."""
        (kept,) = self.arrays.library.where(self.active.reshape(-1, self.beam_size).any(1))
        # Dropping sources copies the memory, so let a few finished ones gather first.
        if 0 < len(kept) <= 0.75 * len(self.finished_scores):
            seats = self.seat_numbers.reshape(-1, self.beam_size)[kept].reshape(-1)
            self.sources, self.scores = self.sources[seats], self.scores[seats]
            self.last_actions, self.nodes = self.last_actions[seats], self.nodes[seats]
            self.previous_states, self.active = self.previous_states[seats], self.active[seats]
            self.finished_scores = self.finished_scores[kept]
            self.stacks.keep(seats)
            if self.weights.coverage:
                self.is_left = self.is_left[seats]
            self._attend_to(self.memory.select(self.arrays.tensor(kept)))
        return len(kept) > 0

    def _close(self, useless: Array) -> None:
        """Marks seats as done, and notes which are still active."""
        self.stacks.close(useless)
        self.active = self.stacks.slots != DONE

    def _best(self, scores: Array) -> tuple[Array, Array]:
        """The `beam_size` highest of each row, in order, and their places."""
        best, places = self.arrays.tensor(scores).topk(self.beam_size)
        return self.arrays.of(best), self.arrays.of(places)

    def _seating(self, seats: Array) -> Seating:
        rows = None if isinstance(seats, slice) else self.arrays.tensor(seats)
        return Seating(len(self.finished_scores), self.beam_size, rows)

    def _rows_of(self, seats: Array) -> Array:
        """For every seat, its place among `seats`, or 0."""
        if isinstance(seats, slice):
            return self.seat_numbers
        rows = self.seat_numbers * 0
        rows[seats] = self.seat_numbers[: len(seats)]
        return rows


def _races(like: Tensor) -> Tensor:
    """Noise such that the largest of probabilities / noise is a draw from those probabilities."""
    return torch.empty_like(like).exponential_().clamp_(min=1e-20)
