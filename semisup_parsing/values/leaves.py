"""Trees whose leaves know their place in the program, and in the utterance."""

from collections.abc import Callable
from itertools import count
from typing import cast

from semisup_parsing.grammar import Child, Field, Grammar, Tree
from semisup_parsing.values.offer import Stretch


class Leaf(str):
    """A value. It passes for its text, so a tree of these is derived like any other."""

    type: str
    """Its primitive type."""
    fields: tuple[str, ...]
    """Those on the way down to it, each as `Constructor.field`."""
    ancestors: tuple[int, ...]
    """The nodes on that way, numbered within the tree."""
    stretches: list[Stretch]
    """What it is copied from: nothing, one stretch, or one for each piece of a spelled value."""

    @property
    def role(self) -> str:
        """The innermost field alone is often a wrapper that all strings have."""
        return " ".join(self.fields[-2:])


def with_leaves(grammar: Grammar, tree: Tree) -> Tree:
    """A copy of `tree` with a `Leaf` for each value."""
    numbers = count()

    def visit(child: Child, field: Field, fields: tuple[str, ...], above: tuple[int, ...]) -> Child:
        if isinstance(child, Tree):
            name, above = child.constructor, (*above, next(numbers))
            own = zip(child.children, grammar.constructors[name].fields, strict=True)
            return Tree(
                name, tuple(visit(c, f, (*fields, f"{name}.{f.name}"), above) for c, f in own)
            )
        if isinstance(child, list):
            return [visit(each, field, fields, above) for each in child]
        if child is None:
            return None
        leaf = Leaf(child)
        leaf.type, leaf.fields = grammar.token_types[field.type], fields
        leaf.ancestors, leaf.stretches = above, []
        return leaf

    return visit(tree, grammar.root, (), ())


def leaves_of(child: Child) -> list[Leaf]:
    """Of a part of a tree from `with_leaves`."""
    return cast(list[Leaf], list(Tree("", (child,)).leaves()))


def stretches_of(child: Child) -> list[Stretch]:
    """Those that its leaves use up."""
    return [each for leaf in leaves_of(child) for each in leaf.stretches if not each.is_hint]


def rewritten(child: Child, change: Callable[[Child], Child]) -> Child:
    """With `change` applied to each subtree, list and leaf, from the top down."""
    child = change(child)
    if isinstance(child, Tree):
        return Tree(child.constructor, tuple(rewritten(each, change) for each in child.children))
    return [rewritten(each, change) for each in child] if isinstance(child, list) else child
