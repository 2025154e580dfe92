"""New programs from the parts of known ones."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress

from semisup_parsing.errors import InputError
from semisup_parsing.grammar import Child, Tree
from semisup_parsing.languages.language import Program

_TRIES = 10


class Recombiner:
    """Replaces a part of a program by one that another has in the same field."""

    def __init__(self, programs: Sequence[Program]) -> None:
        self._programs = programs
        self._parts: dict[tuple[str, int], list[Child]] = {}
        for program in programs:
            for tree, field, _, part in _places(program.language.specialised(program.tree)):
                self._parts.setdefault((tree.constructor, field), []).append(part)

    def draw(self, count: int, rng: random.Random) -> list[Program]:
        """With an executor, they run. Where no exchange gives such a program, it is a known one."""
        return [self._changed(program, rng) for program in rng.choices(self._programs, k=count)]

    def _changed(self, program: Program, rng: random.Random) -> Program:
        language = program.language
        for _ in range(_TRIES):
            copy = language.specialised(program.tree).mapped(lambda tree: tree)
            if not (places := list(_places(copy))):
                break
            tree, field, item, _ = rng.choice(places)
            children, part = list(tree.children), rng.choice(self._parts[tree.constructor, field])
            if item is None:
                children[field] = part
            else:
                children[field][item] = part
            tree.children = tuple(children)
            with suppress(InputError):
                changed = language.program(language.unparse(copy))
                if changed.text != program.text and language.runs(changed):
                    return changed
        return program


def _places(root: Tree) -> Iterator[tuple[Tree, int, int | None, Child]]:
    """Each part, after its parent, its field and, if that is a list, its place there."""
    for tree in root.subtrees():
        for field, child in enumerate(tree.children):
            if isinstance(child, list):
                yield from ((tree, field, item, part) for item, part in enumerate(child))
            else:
                yield tree, field, None, child
