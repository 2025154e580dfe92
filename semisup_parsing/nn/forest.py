"""
Derivations merged into a forest of action prefixes, with one tree for each source.

A node is a prefix, and so one state of the decoder. A labelled example is a chain and a beam is a
trie, in which a shared prefix is computed once. Nodes are numbered level by level.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy
import torch
from torch import Tensor

from semisup_parsing.grammar.tables import GENERATE, REDUCE
from semisup_parsing.nn.arrays import HostArrays
from semisup_parsing.nn.decoder import Decoder
from semisup_parsing.nn.grid import Grid
from semisup_parsing.nn.stacks import Stacks

Derivation = Sequence[int]
"""Action ids."""


class Level(NamedTuple):
    start: int
    stop: int
    grid: Grid


@dataclass
class Forest:
    """
    *States* are numbered with the initial state of each source first, and then the nodes.
    *Steps* are the actions of all the derivations, level by level.
    """

    levels: list[Level]
    grid: Grid
    """Of all the nodes at once."""

    # Shape of each: (nodes,)
    sources: Tensor
    slots: Tensor
    last_actions: Tensor
    previous_states: Tensor
    parent_states: Tensor

    # Shape of each: (steps,)
    step_derivations: Tensor
    step_nodes: Tensor
    step_columns: Tensor
    step_actions: Tensor

    @classmethod
    def of(cls, decoder: Decoder, beams: Sequence[Sequence[Derivation]]) -> "Forest":
        """`beams` has the derivations of each source. Sources with longer ones go first."""
        flat = [(source, list(each)) for source, beam in enumerate(beams) for each in beam]
        # Sorted, so that derivations with the same prefix are neighbours.
        numbers = sorted(range(len(flat)), key=flat.__getitem__)
        owners = numpy.array([flat[each][0] for each in numbers])
        # shape of both: (levels, derivations)
        actions, is_step = _side_by_side([flat[each][1] for each in numbers])
        last_actions = numpy.vstack([numpy.full_like(owners, REDUCE), actions[:-1]])

        parts = numpy.ones_like(is_step)
        parts[:, 1:] = (last_actions[:, 1:] != last_actions[:, :-1]) | (owners[1:] != owners[:-1])
        is_node = is_step & numpy.logical_or.accumulate(parts)
        nodes = is_node.cumsum().reshape(is_node.shape) - 1
        states = numpy.vstack([owners, nodes + len(beams)])
        slots, parents, columns = _followed(decoder, actions, states)

        def tensor(array: numpy.ndarray) -> Tensor:
            return torch.from_numpy(array).to(decoder.device)

        depths, derivations = is_node.nonzero()
        sources, by_source = owners[derivations], owners[derivations].argsort(kind="stable")
        places = numpy.empty_like(sources)
        places[by_source] = _rank_among_equals(sources[by_source])
        width = int(places.max()) + 1
        grid = Grid(len(beams), width, tensor(sources * width + places))
        tables = [
            sources,
            *(each[is_node] for each in (slots, last_actions, states[:-1], parents)),
            numpy.array(numbers)[is_step.nonzero()[1]],
            *(each[is_step] for each in (nodes, columns, actions)),
        ]
        return cls(_levels(depths, sources, tensor), grid, *map(tensor, tables))


def _side_by_side(derivations: Sequence[Derivation]) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Their actions, padded with the Reduce by which an empty stack waits, and where they are."""
    lengths = numpy.array([len(each) for each in derivations])
    is_step = numpy.arange(lengths.max()) < lengths[:, None]
    actions = numpy.full(is_step.shape, REDUCE)
    actions[is_step] = list(chain.from_iterable(derivations))
    return actions.T, is_step.T


def _followed(decoder: Decoder, actions: numpy.ndarray, states: numpy.ndarray) -> numpy.ndarray:
    """Each action's slot, its parent's state and its column. Shape: (3, levels, derivations)."""
    moves = numpy.where(actions < decoder.tables.first_token, actions, GENERATE)[..., None]
    stacks = Stacks(decoder.moves, HostArrays(), states[0], actions.size)
    free = numpy.arange(1, actions.size + 1).reshape(actions.shape)
    found = numpy.empty((3, *actions.shape), numpy.int64)
    for level, move in enumerate(moves):
        columns = (decoder.moves.choices[stacks.slots] == move).argmax(1)
        found[:, level] = stacks.slots, stacks.parents, columns
        stacks.advance(columns, states[level + 1], free[level])
    return found


def _levels(
    depths: numpy.ndarray, sources: numpy.ndarray, tensor: Callable[[numpy.ndarray], Tensor]
) -> list[Level]:
    """From the depth and the source of each node."""
    place_in_level = _rank_among_equals(depths * (sources.max() + 1) + sources)
    starts = numpy.searchsorted(depths, numpy.arange(depths[-1] + 1))
    stops = [*starts[1:].tolist(), len(depths)]
    widths = numpy.maximum.reduceat(place_in_level, starts) + 1
    places, levels = tensor(sources * widths[depths] + place_in_level), []
    for start, stop, width in zip(starts.tolist(), stops, widths.tolist(), strict=True):
        present = int(sources[stop - 1]) + 1
        is_full = present * width == stop - start
        grid = Grid(present, width, None if is_full else places[start:stop])
        levels.append(Level(start, stop, grid))
    return levels


def _rank_among_equals(ascending: numpy.ndarray) -> numpy.ndarray:
    """[4, 4, 7, 7, 7] gives [0, 1, 0, 1, 2]."""
    return numpy.arange(len(ascending)) - numpy.searchsorted(ascending, ascending)
