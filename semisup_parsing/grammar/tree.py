"""Abstract syntax trees."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Child = Any
"""The value of a field: a `Tree`, a primitive's text, a list of either, or `None` if left out."""


@dataclass(slots=True)
class Tree:
    constructor: str
    children: tuple[Child, ...] = ()
    """One for each field of the constructor, in order."""

    def leaves(self) -> Iterator[str]:
        """The values of all primitive fields, from left to right."""
        pending: list[Child] = [self]
        while pending:
            child = pending.pop()
            if isinstance(child, str):
                yield child
            elif child is not None:
                pending.extend(reversed(child.children if isinstance(child, Tree) else child))
