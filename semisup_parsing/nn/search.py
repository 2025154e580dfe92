"""
Grammar-constrained beam search over a batch of sources.

Each source has `beam_size` *seats*. A finished hypothesis keeps its seat until a better one takes
it, and a source is done when all its seats hold finished ones. A step is a fixed sequence of tensor
operations, and derivations are read from back-pointers at the end.
"""

import math
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from semisup_parsing.errors import InputError
from semisup_parsing.grammar.tables import DONE, GATES, GENERATE, REDUCE
from semisup_parsing.nn.cell import Cell
from semisup_parsing.nn.decoder import Decoder
from semisup_parsing.nn.encoder import Source, SourceBatch
from semisup_parsing.nn.products import PackedLinear
from semisup_parsing.nn.seating import Seating
from semisup_parsing.nn.stacks import OWED, PARENT, SLOT, StackMachine
from semisup_parsing.nn.states import States
from semisup_parsing.nn.trail import Found, Trail

_STEPS_BETWEEN_SYNCS = 8
_USUAL_STEPS = 20
"""Room is made for the states of this many steps at first."""


class _Weights:
    """The decoder's parameters in the form that a step uses, with embeddings already projected."""

    def __init__(self, decoder: Decoder) -> None:
        dtype, device = decoder.product_dtype, decoder.device
        self.cell = Cell(decoder.recurrent.weight, decoder.to_attentional.weight, dtype)
        self.action_gates = decoder.action_gates(
            torch.arange(decoder.actions.num_embeddings, device=device)
        )
        if decoder.parent_feeding:
            self.slot_gates = decoder.slot_gates(torch.arange(len(decoder.choices), device=device))
        self.to_choices, self.to_tokens = (
            PackedLinear(weight, torch.float32) for weight in decoder.output_weights()
        )


class BeamSearch(nn.Module):
    """
    `max_steps` bounds the length of a derivation. Actions that could not be closed within it are
    pruned after the softmax, so the beam is never empty and scores do not depend on the limit.

    With `skip_idle`, products leave out the seats that do not need them. Finding those waits for
    the device, so by default it is done on the CPU only.
    """

    def __init__(self, decoder: Decoder, max_steps: int, skip_idle: bool | None = None) -> None:
        super().__init__()
        fewest = decoder.tables.steps_to_close[decoder.tables.root]
        if max_steps < fewest:
            raise InputError(f"max_steps is {max_steps}, but the shortest program takes {fewest}")
        self.decoder = decoder
        self.stacks = StackMachine(decoder)
        self.max_steps = max_steps
        self.skip_idle = skip_idle
        self._prepared: tuple[object, _Weights] | None = None

    def train(self, mode: bool = True) -> "BeamSearch":
        if mode:
            self._prepared = None  # a fused optimizer does not count its changes in `_version`
        return super().train(mode)

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_prepared": None}  # packed weights cannot be copied

    def weights(self) -> _Weights:
        """Prepared once, and again whenever a parameter has changed or moved."""
        parameters = [(each._version, each.data_ptr()) for each in self.decoder.parameters()]
        key = (parameters, self.decoder.product_dtype)
        if self._prepared is None or self._prepared[0] != key:
            self._prepared = (key, _Weights(self.decoder))
        return self._prepared[1]

    @torch.inference_mode()
    def forward(self, sources: Sequence[Source], beam_size: int) -> list[Iterator[Found]]:
        """
        For each source, every derivation that was finished in its beam, best first. There are at
        least `beam_size`, if the language has as many. Call it in evaluation mode.
        """
        beams = _Beams(self, SourceBatch.of(sources, self.decoder.device), beam_size)
        for step in range(1, self.max_steps + 1):
            beams.step(steps_left=self.max_steps - step)
            if (beams.skip_idle or step % _STEPS_BETWEEN_SYNCS == 0) and not beams.drop_finished():
                break
        return beams.trail.finished(len(sources))


class _Beams:
    """One search in progress. In the shapes, `seats` is `sources * beam_size`."""

    def __init__(self, search: BeamSearch, batch: SourceBatch, beam_size: int) -> None:
        self.decoder, self.stacks, self.weights = search.decoder, search.stacks, search.weights()
        self.beam_size = beam_size
        self.device = device = self.decoder.device
        self.skip_idle = device.type == "cpu" if search.skip_idle is None else search.skip_idle
        self.memory = self.decoder.encode(batch)
        self.trail = Trail()

        seats = len(batch.words) * beam_size
        cell = self.memory.initial_cell
        self.states = States(cell, cell.tanh(), _USUAL_STEPS * seats, self.decoder.product_dtype)

        # Shape of each: (seats,). Only the first seat of each beam starts out occupied.
        empty = torch.arange(seats, device=device) % beam_size > 0
        self.sources = torch.arange(len(cell), device=device).repeat_interleave(beam_size)
        self.scores = cell.new_zeros(seats).masked_fill_(empty, -math.inf)
        self.previous_states = self.sources
        self.last_actions = torch.full_like(self.sources, REDUCE)
        self.nodes = torch.zeros_like(self.sources)
        # shape: (seats, 4)
        self.frames, self.heap = self.stacks.start(self.sources, search.max_steps * seats)
        self._close(empty)
        self._number_seats()

        # A seat's candidates are its best tokens, then its slot's columns without the gates.
        self.best_tokens = min(beam_size, self.decoder.unknown_token + 1 + batch.words.shape[1])
        columns = torch.arange(GATES, self.decoder.choices.shape[1], device=device)
        self.candidate_columns = functional.pad(columns, (self.best_tokens, 0), value=GENERATE)

    def step(self, steps_left: int) -> None:
        attentional, states = self._recur()
        scores, actions = self._candidates(attentional, steps_left)

        width = scores.shape[1]
        scores = scores.add_(self.scores.unsqueeze(1)).view(-1, self.beam_size * width)
        # shape of both: (sources, beam_size)
        best_scores, best = scores.topk(self.beam_size)
        # shape of both: (seats,)
        origins = best.div(width, rounding_mode="floor").view(-1).add_(self.first_seats)
        candidates = best.remainder(width).view(-1)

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
        self._close(self.scores.isinf())
        self.trail.record(self.sources, previous_nodes, self.last_actions, self.slots, self.scores)

    def _recur(self) -> tuple[Tensor, Tensor]:
        """Returns each seat's attentional vector, (sources, beam_size, hidden_size), and state."""
        seating = self._seating(self.active)
        frames, previous = seating.pick(self.frames), seating.pick(self.previous_states)
        last_actions = seating.pick(self.last_actions).clamp(max=len(self.weights.action_gates) - 1)

        gates, parents = self.weights.action_gates.index_select(0, last_actions), None
        if self.decoder.parent_feeding:
            gates += self.weights.slot_gates.index_select(0, frames[:, SLOT])
            parents = frames[:, PARENT]
        result = self.weights.cell(
            gates,
            self.states.read(States.reads(previous, parents)),
            self.states.cells.index_select(0, previous),
            self.memory.attended,
            seating,
        )

        rows = self.seat_numbers if seating.seats is None else self.active.cumsum(0).sub_(1)
        states = rows.clamp(min=0).add_(self.states.count)
        self.states.append(result.cell, result.hidden, result.attentional)
        return seating.spread(result.attentional), states

    def _candidates(self, attentional: Tensor, steps_left: int) -> tuple[Tensor, Tensor]:
        """Returns log-probabilities and action ids, both (seats, candidates)."""
        logits = self.weights.to_choices(attentional.flatten(0, 1))
        # shape: (seats, columns)
        choices = self.decoder.choice_log_probabilities(logits, self.slots)
        too_long = self.stacks.cannot_close(self.slots, self.frames[:, OWED], steps_left)
        choices.masked_fill_(too_long, -math.inf)

        probabilities, tokens = self._best_tokens(attentional, choices[:, :GATES])
        actions = self.decoder.choices.index_select(0, self.slots)
        return (
            torch.cat([probabilities.log_(), choices[:, GATES:]], dim=1),
            torch.cat([tokens.add_(self.decoder.tables.first_token), actions[:, GATES:]], dim=1),
        )

    def _best_tokens(self, attentional: Tensor, gates: Tensor) -> tuple[Tensor, Tensor]:
        """Returns probabilities and token ids, both (seats, best_tokens)."""
        types = self.decoder.slot_primitive.index_select(0, self.slots)
        seating = self._seating(types >= 0)
        if seating.seats is not None and seating.seats.shape[0] == 0:
            shape = (len(types), self.best_tokens)
            return gates.new_zeros(shape), types.new_zeros(shape)

        types = seating.pick(types).clamp(min=0)
        probabilities = self.decoder.token_probabilities(
            self.weights.to_tokens(seating.collect(attentional)),
            seating.collect(torch.bmm(attentional, self.memory.pointer_keys)),
            seating.pick(gates),
            types,
            self.memory.copies[seating.pick(self.memory_rows), types],
        )
        probabilities[:, self.decoder.unknown_token] = 0
        best, tokens = probabilities.topk(self.best_tokens)
        return seating.spread(best).flatten(0, 1), seating.spread(tokens).flatten(0, 1)

    def drop_finished(self) -> bool:
        """Returns whether any source is unfinished. This waits for the device."""
        unfinished = self.active.view(-1, self.beam_size).any(1)
        count = int(unfinished.sum())
        # Dropping sources copies their memory, so let a few finished ones gather first.
        if 0 < count <= 0.75 * len(unfinished):
            kept = unfinished.nonzero().squeeze(1)
            self.memory = self.memory.select(kept)
            seats = self.seat_numbers.view(-1, self.beam_size)[kept].flatten()
            self.sources, self.scores = self.sources[seats], self.scores[seats]
            self.last_actions, self.nodes = self.last_actions[seats], self.nodes[seats]
            self.previous_states, self.frames = self.previous_states[seats], self.frames[seats]
            self._close(self.scores.isinf())
            self._number_seats()
        return count > 0

    def _close(self, empty: Tensor) -> None:
        """Marks the empty seats as done, and notes which seats are still active."""
        self.frames.masked_fill_(empty.unsqueeze(1), DONE)
        self.slots = self.frames[:, SLOT].contiguous()
        self.active = self.slots.bool()  # DONE is 0

    def _number_seats(self) -> None:
        self.seat_numbers = torch.arange(len(self.scores), device=self.device)
        self.memory_rows = self.seat_numbers.div(self.beam_size, rounding_mode="floor")
        self.first_seats = self.memory_rows * self.beam_size

    def _seating(self, needed: Tensor) -> Seating:
        """Seats the rows for the seats that are `needed`, or for all seats."""
        sources = needed.shape[0] // self.beam_size
        if self.skip_idle and (seats := needed.nonzero().squeeze(1)).shape[0] < needed.shape[0]:
            return Seating(sources, self.beam_size, seats)
        return Seating(sources, self.beam_size)
