"""
A grammar compiled to integers, so that a derivation is a stack machine that tensors can run.

A *slot* is a place where an action is chosen: a field of one constructor. A one-or-more field has
two, since Reduce is legal only after its first value. Each slot lists its legal *moves*.

Actions are numbered: two gates, Reduce, the constructors, and from `first_token` on, the tokens.
The gates say where a token comes from, and their moves stand for those of all tokens.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from semisup_parsing.errors import GrammarError
from semisup_parsing.grammar.grammar import Cardinality, Field, Grammar

GENERATE, COPY, REDUCE = 0, 1, 2
GATES = 2

DONE = 0
"""The slot of a finished derivation, and in a move, the absence of a slot."""


class Move(NamedTuple):
    child: int
    """The first slot of the constructor that the action applies."""
    resume: int
    """Where the current constructor goes on, once that child is complete."""


@dataclass(frozen=True)
class Slot:
    field: Field
    owner: int
    """The action that applied the field's constructor; for the root, Reduce."""
    moves: dict[int, Move]
    """By action."""


class GrammarTables:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.constructor_ids = {
            name: action for action, name in enumerate(grammar.constructors, start=REDUCE + 1)
        }
        self.first_token = REDUCE + 1 + len(self.constructor_ids)

        # Reduce does nothing at DONE, so that a finished derivation can wait for the others.
        self.slots = [Slot(Field("done", ""), REDUCE, {REDUCE: Move(DONE, DONE)})]
        spans = {REDUCE: self._add_slots(REDUCE, (grammar.root,))}
        for name, action in self.constructor_ids.items():
            spans[action] = self._add_slots(action, grammar.constructors[name].fields)
        self._first_slot = {action: span[0] if span else DONE for action, span in spans.items()}
        for span in spans.values():
            for position, first in enumerate(span):
                following = span[position + 1] if position + 1 < len(span) else DONE
                self._add_moves(first, following)

        self.root = self._first_slot[REDUCE]
        self.steps_to_close = self._fewest_steps()
        """For each slot, the fewest actions that complete its constructor from there."""

    def _add_slots(self, owner: int, fields: tuple[Field, ...]) -> list[int]:
        """Makes the slots of a constructor, and returns the first slot of each field."""
        firsts = []
        for field in fields:
            firsts.append(len(self.slots))
            count = 2 if field.cardinality is Cardinality.ONE_OR_MORE else 1
            self.slots.extend(Slot(field, owner, {}) for _ in range(count))
        return firsts

    def _add_moves(self, first: int, following: int) -> None:
        field = self.slots[first].field
        multi_token = field.type in self.grammar.multi_token_types
        last = first + (field.cardinality is Cardinality.ONE_OR_MORE)
        resume = last if field.repeats or multi_token else following

        moves = {}
        if field.type in self.grammar.token_types:
            moves = {GENERATE: Move(DONE, resume), COPY: Move(DONE, resume)}
        for constructor in self.grammar.composites.get(field.type, ()):
            action = self.constructor_ids[constructor.name]
            moves[action] = Move(self._first_slot[action], resume)
        self.slots[first].moves.update(moves)
        self.slots[last].moves.update(moves)
        if multi_token or field.cardinality is not Cardinality.SINGLE:
            self.slots[last].moves[REDUCE] = Move(DONE, following)

    def _fewest_steps(self) -> list[int]:
        steps = [0.0] + [math.inf] * (len(self.slots) - 1)
        changed = True
        while changed:
            changed = False
            for index in range(len(self.slots) - 1, DONE, -1):
                for child, resume in self.slots[index].moves.values():
                    if (total := 1 + steps[child] + steps[resume]) < steps[index]:
                        steps[index], changed = total, True

        finite = {
            n for n, c in self.constructor_ids.items() if steps[self._first_slot[c]] < math.inf
        }
        endless = [
            name
            for name, constructors in self.grammar.constructor_names.items()
            if not (constructors & finite or name in self.grammar.token_types)
        ]
        if endless:
            raise GrammarError(
                f"no finite tree has the type {' or '.join(map(repr, endless))}: "
                "add a constructor that does not recurse"
            )
        return [int(count) for count in steps]
