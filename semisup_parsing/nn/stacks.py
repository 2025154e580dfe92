"""The derivation stacks of all hypotheses, as linked lists in one tensor."""

import math

import torch
from torch import Tensor, nn

from semisup_parsing.grammar.tables import DONE, Move
from semisup_parsing.nn.decoder import Decoder

SLOT, PARENT, BELOW, OWED = range(4)
"""
The columns of a frame: the slot to fill, the state that applied its constructor, where in the heap
the next frame down is, and the fewest steps that close all the frames down from there.
"""


class StackMachine(nn.Module):
    """
    The grammar's moves. A hypothesis holds its top frame only. The frames below it lie in a heap
    that all share and none changes, so forking a hypothesis copies four integers.
    """

    moves: Tensor
    steps_after: Tensor

    def __init__(self, decoder: Decoder) -> None:
        super().__init__()
        tables = decoder.tables
        self.root = tables.root
        steps = tables.steps_to_close
        moves = [
            [slot.moves.get(action, Move(DONE, DONE)) for action in choices]
            for slot, choices in zip(tables.slots, decoder.legal.choices.tolist(), strict=True)
        ]
        # shape: (slots * columns, 3)
        table = [(child, resume, steps[resume]) for row in moves for child, resume in row]
        self.register_buffer("moves", torch.tensor(table), persistent=False)
        # shape: (slots, columns). The fewest steps that complete the constructor after each move.
        after = [[steps[child] + steps[resume] for child, resume in row] for row in moves]
        self.register_buffer("steps_after", torch.tensor(after), persistent=False)
        self.most_steps_after = max(map(max, after))

    def start(self, parents: Tensor, capacity: int) -> tuple[Tensor, Tensor]:
        """Returns a root frame for each of `parents`, and a heap whose frame 0 ends every stack."""
        frames = parents.new_zeros((len(parents), 4))
        frames[:, SLOT], frames[:, PARENT] = self.root, parents
        heap = parents.new_empty((1 + capacity, 4))
        heap[0] = 0
        return frames, heap

    def prune(self, scores: Tensor, frames: Tensor, step: int, max_steps: int) -> None:
        """Sets to -inf the `scores`, (rows, columns), of moves that could not be closed in time."""
        if step * self.most_steps_after > max_steps - step:  # or else no stack owes enough yet
            needed = self.steps_after.index_select(0, frames[:, SLOT]) + frames[:, OWED:]
            scores.masked_fill_(needed > max_steps - step, -math.inf)

    def advance(
        self, frames: Tensor, columns: Tensor, states: Tensor, heap: Tensor, free: Tensor
    ) -> Tensor:
        """
        The top frames after each row, whose decoder state is in `states`, makes the move in its
        column. `free` has one unused place of the heap for each row. `frames` is overwritten.
        """
        slots, _, below, owed = frames.unbind(1)
        moves = self.moves.index_select(0, columns.add(slots, alpha=self.steps_after.shape[1]))
        child, resume, resume_steps = moves.unbind(1)
        has_child, has_resume, _ = moves.bool().split(1, dim=1)  # DONE is 0

        pushed = torch.stack([child, states, free, owed + resume_steps], dim=1)
        slots.copy_(resume)
        resumed = frames.where(has_resume, heap.index_select(0, below))
        heap.index_copy_(0, free, resumed)
        return pushed.where(has_child, resumed)
