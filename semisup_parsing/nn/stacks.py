"""The derivation stacks of a search or of a forest, as linked lists in one array."""

import torch
from torch import Tensor

from semisup_parsing.grammar.tables import DONE, GrammarTables, Move
from semisup_parsing.nn.arrays import Array, Arrays


class Moves:
    """The grammar's moves, by slot and column. They stay on the CPU."""

    table: Tensor
    """
    Shape: (4, slots, columns). The child, the slot to resume at, the fewest steps that complete
    the constructor from that slot, and the fewest that do so with the child.
    """

    def __init__(self, tables: GrammarTables, choices: Tensor) -> None:
        """`choices`, (slots, columns), has the action of each column."""
        self.root, self.choices = tables.root, choices.cpu().numpy()
        steps = tables.steps_to_close
        moves = [
            [slot.moves.get(action, Move(DONE, DONE)) for action in row]
            for slot, row in zip(tables.slots, choices.tolist(), strict=True)
        ]
        table = [
            [(child, resume, steps[resume], steps[child] + steps[resume]) for child, resume in row]
            for row in moves
        ]
        self.table = torch.tensor(table, device="cpu").permute(2, 0, 1)
        self.most_steps_after = int(self.table[3].max())


class Stacks:
    """
    A hypothesis holds its top frame only. The frames below it lie in a heap that all share and
    none changes, so forking a hypothesis copies four integers.

    A frame has the slot to fill, the state that applied its constructor, where in the heap the
    next frame down is, and the fewest steps that close all the frames down from there.
    """

    def __init__(self, moves: Moves, arrays: Arrays, parents: Array, capacity: int) -> None:
        """Starts a stack at the root for each of `parents`."""
        self._arrays, self._most_steps_after = arrays, moves.most_steps_after
        table = moves.table.to(arrays.device)
        self._moves = arrays.of(table)
        self._heap = arrays.of(table.new_empty((1 + capacity, 4))).T
        self._heap[:, 0] = 0  # this frame ends every stack
        zeros = parents * 0
        # shape: (4, rows)
        self._frames = arrays.library.stack([zeros + moves.root, parents, zeros, zeros])

    @property
    def slots(self) -> Array:
        return self._frames[0]

    @property
    def parents(self) -> Array:
        return self._frames[1]

    def keep(self, rows: Array) -> None:
        self._frames = self._frames[:, rows]

    def close(self, useless: Array) -> None:
        self._frames[0] *= ~useless  # DONE is 0

    def too_long(self, columns: Array, steps_left: int) -> Array | None:
        """Shape: (rows, columns). The moves that could not be closed in time, if there are any."""
        owed = self._frames[3]
        if not self._arrays.may_any(owed > steps_left - self._most_steps_after):
            return None
        return self._moves[3][self.slots][:, columns] + owed[:, None] > steps_left

    def advance(self, columns: Array, states: Array, free: Array) -> None:
        """
        Each row, whose decoder state is in `states`, makes the move in its column. `free` has one
        unused place of the heap for each row.
        """
        frames, library = self._frames, self._arrays.library
        child, resume, resume_steps, _ = self._moves[:, frames[0], columns]
        frames[0] = resume
        resumed = library.where(resume != DONE, frames, self._heap[:, frames[2]])
        self._heap[:, free] = resumed
        frames[0], frames[1], frames[2] = child, states, free
        frames[3] += resume_steps
        self._frames = library.where(child != DONE, frames, resumed)
