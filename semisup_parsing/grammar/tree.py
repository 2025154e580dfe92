"""Abstract syntax trees."""

from collections.abc import Callable, Iterator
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
        return (child for child, _ in self._walk() if isinstance(child, str))

    def subtrees(self) -> Iterator["Tree"]:
        """This tree and all below it, from left to right."""
        return (child for child, _ in self._walk() if isinstance(child, Tree))

    def mapped(self, change: Callable[["Tree"], "Tree"]) -> "Tree":
        """With `change` applied to each subtree, from the bottom up."""

        def visit(child: Child) -> Child:
            if isinstance(child, Tree):
                return change(Tree(child.constructor, tuple(map(visit, child.children))))
            return list(map(visit, child)) if isinstance(child, list) else child

        return visit(self)

    def depth(self) -> int:
        return max(depth for _, depth in self._walk())

    def _walk(self) -> Iterator[tuple[Child, int]]:
        """Each child, with the number of trees above it."""
        pending: list[tuple[Child, int]] = [(self, 0)]
        while pending:
            child, depth = pending.pop()
            yield child, depth
            if isinstance(child, Tree):
                pending += [(each, depth + 1) for each in reversed(child.children)]
            elif isinstance(child, list):
                pending += [(each, depth) for each in reversed(child)]
