"""
Derivations merged into a forest of action prefixes, with one tree for each source.

A node is a prefix, and so one state of the decoder. A labelled example is a chain and a beam is a
trie, in which a shared prefix is computed once. Nodes are numbered level by level.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy
import torch
from torch import Tensor

from semisup_parsing.grammar.tables import DONE, GENERATE, REDUCE
from semisup_parsing.nn.decoder import Decoder
from semisup_parsing.nn.grid import Grid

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
    *Steps* are the actions of all the derivations, one derivation after another.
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
        node_rows, step_rows = _grow(decoder, beams)
        nodes = numpy.array(node_rows, dtype=numpy.int64).reshape(-1, 6).T
        steps = numpy.array(step_rows, dtype=numpy.int64).reshape(-1, 4).T.copy()

        def tensor(array: numpy.ndarray) -> Tensor:
            return torch.from_numpy(array).to(decoder.device)

        # Nodes were made source by source. Renumber them by level, keeping that order within one.
        count = len(beams)
        place_in_source = _rank_among_equals(nodes[1])
        order = nodes[0].argsort(kind="stable")
        state_number = numpy.concatenate([numpy.arange(count), count + order.argsort()])
        nodes = numpy.ascontiguousarray(nodes[:, order])
        nodes[4:] = state_number[nodes[4:]]
        steps[1] = state_number[steps[1]] - count
        depths, sources = nodes[:2]

        levels = []
        place_in_level = _rank_among_equals(depths * count + sources)
        starts = numpy.searchsorted(depths, numpy.arange(depths[-1] + 1))
        stops = [*starts[1:].tolist(), len(depths)]
        widths = numpy.maximum.reduceat(place_in_level, starts) + 1
        places = tensor(sources * widths[depths] + place_in_level)
        for start, stop, width in zip(starts.tolist(), stops, widths.tolist(), strict=True):
            present = int(sources[stop - 1]) + 1
            is_full = present * width == stop - start
            grid = Grid(present, width, None if is_full else places[start:stop])
            levels.append(Level(start, stop, grid))

        width = int(place_in_source.max()) + 1
        grid = Grid(count, width, tensor(sources * width + place_in_source[order]))
        return cls(levels, grid, *tensor(nodes[1:]), *tensor(steps))


def _grow(decoder: Decoder, beams: Sequence[Sequence[Derivation]]) -> tuple[list[int], list[int]]:
    """
    Runs the grammar's stack machine over every derivation. Returns, flattened, each node's depth,
    source, slot, last action, previous state and parent state, and each step's derivation, state,
    column and action.
    """
    tables, columns = decoder.tables, decoder.legal.columns
    nodes: list[int] = []
    steps: list[int] = []
    derivation_number, states = 0, len(beams)
    for source, beam in enumerate(beams):
        successors: dict[tuple[int, int], int] = {}
        for derivation in beam:
            stack = [(tables.root, source)]
            state, last_action = source, REDUCE
            for depth, action in enumerate(derivation):
                slot, parent = stack.pop()
                previous, state = state, successors.setdefault((state, last_action), states)
                if state == states:
                    nodes += (depth, source, slot, last_action, previous, parent)
                    states += 1
                move = action if action < tables.first_token else GENERATE
                steps += (derivation_number, state, columns[slot][move], action)

                child, resume = tables.slots[slot].moves[move]
                if resume != DONE:
                    stack.append((resume, parent))
                if child != DONE:
                    stack.append((child, state))
                last_action = action
            derivation_number += 1
    return nodes, steps


def _rank_among_equals(ascending: numpy.ndarray) -> numpy.ndarray:
    """[4, 4, 7, 7, 7] gives [0, 1, 0, 1, 2]."""
    return numpy.arange(len(ascending)) - numpy.searchsorted(ascending, ascending)
