"""
One step of the beam search: a fixed sequence of tensor operations over all hypotheses.

Each source has `beam_size` *seats*. A finished hypothesis keeps its seat until a better one takes
it, and a source is done when none of its hypotheses can still enter the result.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional

from semisup_parsing.grammar.tables import DONE, GATES, GENERATE, REDUCE
from semisup_parsing.nn.cell import Cell
from semisup_parsing.nn.decoder import Decoder, Memory
from semisup_parsing.nn.products import PackedLinear
from semisup_parsing.nn.seating import Seating
from semisup_parsing.nn.stacks import PARENT, SLOT, StackMachine
from semisup_parsing.nn.states import States
from semisup_parsing.nn.trail import Trail

_USUAL_STEPS = 20
"""Room is made for the states of this many steps at first."""
_FEW_SEATS = 16
"""Leaving out idle seats costs more than it saves, up to this many."""


class SearchWeights:
    """The decoder's parameters in the form that a step uses, with embeddings already projected."""

    def __init__(self, decoder: Decoder) -> None:
        self.dtype = decoder.product_dtype
        self.parent_feeding = decoder.parent_feeding
        self.first_token, self.unknown_token = decoder.tables.first_token, decoder.unknown_token
        self.choices, self.slot_types = decoder.legal.choices, decoder.legal.slot_types
        self.cell = Cell(decoder.recurrent.weight, decoder.to_attentional.weight, self.dtype)
        self.output = decoder.output_layer(torch.float32)
        self.to_choices = PackedLinear(self.output.choice_weight, torch.float32)
        self.to_tokens = PackedLinear(self.output.token_weight, torch.float32)

        by_action, by_slot = decoder.input_gate_tables()
        self._gates = torch.cat([by_slot, by_action])

    def input_gates(self, slots: Tensor, last_actions: Tensor) -> Tensor:
        """Shape: (rows, 4 * hidden_size). A copied token is read as the unknown one."""
        rows = (last_actions + self.choices.shape[0]).clamp_(max=self._gates.shape[0] - 1)
        return functional.embedding_bag(torch.stack([slots, rows], dim=1), self._gates, mode="sum")


class Beams:
    """A search in progress. In the shapes, `seats` is `sources * beam_size`."""

    slots: Tensor
    active: Tensor

    def __init__(
        self,
        weights: SearchWeights,
        stacks: StackMachine,
        memory: Memory,
        beam_size: int,
        max_steps: int,
        skip_idle: bool,
        sampling: bool,
    ) -> None:
        self.sampling = sampling
        self.weights, self.stacks, self.beam_size = weights, stacks, beam_size
        self.max_steps, self.skip_idle = max_steps, skip_idle
        self.trail = Trail()
        self._attend_to(memory)
        seats = len(self.seat_numbers)

        self.states = States(memory.initial_cell.tanh(), _USUAL_STEPS * seats, weights.dtype)
        # shape: (rows, hidden_size). Of the last step only: the latest states.
        self.cells = memory.initial_cell
        # shape: (sources, beam_size). The best scores of finished derivations, in order.
        self.finished_scores = self.cells.new_full((len(self.cells), beam_size), -math.inf)

        # Shape of each: (seats,). Only the first seat of each beam starts out occupied.
        empty = self.seat_numbers != self.first_seats
        self.sources = self.previous_states = self.memory_rows
        self.scores = self.cells.new_zeros(seats).masked_fill_(empty, -math.inf)
        self.last_actions = torch.full_like(self.sources, REDUCE)
        self.nodes = torch.zeros_like(self.sources)
        # shape: (seats, 4)
        self.frames, self.heap = stacks.start(self.sources, max_steps * seats)
        self._close(empty)

        # A seat's candidates are its best tokens, then its slot's columns without the gates.
        self.best_tokens = min(beam_size, weights.unknown_token + 1 + memory.copies.shape[2])
        columns = torch.arange(GATES, weights.choices.shape[1], device=self.cells.device)
        self.candidate_columns = functional.pad(columns, (self.best_tokens, 0), value=GENERATE)

    def _attend_to(self, memory: Memory) -> None:
        self.memory = memory
        self.attended, self.pointer_keys = memory.parts()
        # Shape of each: (seats,)
        self.seat_numbers = torch.arange(
            len(memory.copies) * self.beam_size, device=memory.copies.device
        )
        self.memory_rows = self.seat_numbers.div(self.beam_size, rounding_mode="floor")
        self.first_seats = self.memory_rows * self.beam_size

    def advance(self, step: int) -> None:
        """Takes step number `step`, counted from 1."""
        attentional, states = self._recur()
        scores, actions = self._candidates(attentional, step)

        width = scores.shape[1]
        scores = scores.add_(self.scores.unsqueeze(1)).view(-1, self.beam_size * width)
        # shape of both: (sources, beam_size)
        best_scores, best = scores.topk(self.beam_size)
        # shape of both: (seats,)
        origins = best.view(-1).div(width, rounding_mode="floor").add_(self.first_seats)
        candidates = best.view(-1).remainder(width)

        self.scores = best_scores.view(-1)
        self.last_actions = actions[origins, candidates]
        self.previous_states = states.index_select(0, origins)
        previous_nodes = self.nodes.index_select(0, origins)
        self.nodes = self.seat_numbers + self.trail.size
        self.frames = self.stacks.advance(
            self.frames.index_select(0, origins),
            self.candidate_columns.index_select(0, candidates),
            self.previous_states,
            self.heap,
            free=self.nodes,
        )
        # DONE is 0, so this is false only where an active hypothesis has just finished.
        not_ending = self.frames[:, SLOT].bool() >= self.active.index_select(0, origins)
        final_scores = self.scores.masked_fill(not_ending, -math.inf)
        self.trail.record(self.sources, previous_nodes, self.last_actions, final_scores)

        # Scores only fall, so a hypothesis below `beam_size` finished ones is of no use.
        both = torch.cat([self.finished_scores, final_scores.view_as(best_scores)], dim=1)
        self.finished_scores = both.topk(self.beam_size).values
        self._close((best_scores <= self.finished_scores[:, -1:]).view(-1))

    def _recur(self) -> tuple[Tensor, Tensor]:
        """Returns each seat's attentional vector, (sources, beam_size, hidden_size), and state."""
        seating, weights = self._seating(self.active), self.weights
        previous = seating.pick(self.previous_states)
        parents = seating.pick(self.frames[:, PARENT]) if weights.parent_feeding else None
        result = weights.cell(
            weights.input_gates(seating.pick(self.slots), seating.pick(self.last_actions)),
            self.states.read(self.states.reads(previous, parents)),
            self.cells.index_select(0, previous - (self.states.count - self.cells.shape[0])),
            self.attended,
            seating,
        )
        # An idle seat gets the number of some other new state, which is harmless to read.
        rows = self.seat_numbers if seating.seats is None else (self.active.cumsum(0) - 1).relu_()
        states = rows + self.states.count
        self.states.append(result.hidden, result.attentional)
        self.cells = result.cell
        return seating.spread(result.attentional), states

    def _candidates(self, attentional: Tensor, step: int) -> tuple[Tensor, Tensor]:
        """Returns log-probabilities and action ids, both (seats, candidates)."""
        weights = self.weights
        logits = weights.to_choices(attentional.flatten(0, 1))
        # shape of both: (seats, columns)
        actions = weights.choices.index_select(0, self.slots)
        choices = weights.output.choice_log_probabilities(logits, self.slots, actions)
        self.stacks.prune(choices, self.frames, step, self.max_steps)

        token_scores, token_actions = self._best_tokens(attentional, choices[:, :GATES])
        if self.sampling:
            choices -= _races(choices).log_()
        return (
            torch.cat([token_scores, choices[:, GATES:]], dim=1),
            torch.cat([token_actions, actions[:, GATES:]], dim=1),
        )

    def _best_tokens(self, attentional: Tensor, gates: Tensor) -> tuple[Tensor, Tensor]:
        """Returns log-probabilities and action ids, both (seats, best_tokens)."""
        weights, shape = self.weights, (gates.shape[0], self.best_tokens)
        types = weights.slot_types.index_select(0, self.slots)
        at_primitive = types >= 0
        if self.skip_idle and not at_primitive.any():
            return gates.new_full(shape, -math.inf), types.new_zeros(shape)

        seating = self._seating(at_primitive)
        types = seating.pick(types).relu()  # the gates of any other seat are closed
        probabilities = weights.output.token_probabilities(
            weights.to_tokens(seating.collect(attentional)),
            seating.collect(torch.bmm(attentional, self.pointer_keys)),
            seating.pick(gates),
            types,
            self.memory.copies[seating.pick(self.memory_rows), types],
        )
        probabilities[:, weights.unknown_token].zero_()
        if self.sampling:
            probabilities /= _races(probabilities)
        best, tokens = probabilities.topk(self.best_tokens)
        actions = seating.spread(tokens.add_(weights.first_token))
        return seating.spread(best).view(shape).log_(), actions.view(shape)

    def drop_finished(self) -> bool:
        """Returns whether any source is unfinished. This waits for the device."""
        unfinished = self.active.view(-1, self.beam_size).any(1).nonzero()
        # Dropping sources copies the memory, so let a few finished ones gather first.
        if 0 < unfinished.shape[0] <= 0.75 * self.finished_scores.shape[0]:
            kept = unfinished.squeeze(1)
            seats = self.seat_numbers.view(-1, self.beam_size)[kept].flatten()
            self.sources, self.scores = self.sources[seats], self.scores[seats]
            self.last_actions, self.nodes = self.last_actions[seats], self.nodes[seats]
            self.previous_states, self.frames = self.previous_states[seats], self.frames[seats]
            self.slots, self.active = self.slots[seats], self.active[seats]
            self.finished_scores = self.finished_scores[kept]
            self._attend_to(self.memory.select(kept))
        return unfinished.shape[0] > 0

    def _close(self, useless: Tensor) -> None:
        """Marks seats as done, and notes which are still active."""
        self.slots = self.frames[:, SLOT].masked_fill_(useless, DONE).contiguous()
        self.active = self.slots.bool()

    def _seating(self, needed: Tensor) -> Seating:
        """Has a row for each seat that is `needed`, and perhaps for the others."""
        seats = needed.shape[0]
        rows = needed.nonzero().squeeze(1) if self.skip_idle and seats > _FEW_SEATS else None
        return Seating(seats // self.beam_size, self.beam_size, rows)


def _races(like: Tensor) -> Tensor:
    """Noise such that the largest of probabilities / noise is a draw from those probabilities."""
    return torch.empty_like(like).exponential_().clamp_(min=1e-20)
