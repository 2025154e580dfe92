"""Finds the stretch of an utterance that each value of its program comes from."""

from collections import defaultdict
from collections.abc import Container, Sequence
from statistics import fmean

import numpy

from semisup_parsing.grammar import Grammar, Tree
from semisup_parsing.values.leaves import Leaf, leaves_of, stretches_of, with_leaves
from semisup_parsing.values.offer import Offer, Stretch

_ROUNDS = 3
# Against squared distances in tokens, so that each outweighs all that come before it.
_INEXACT, _HINT, _INSIDE_ANOTHER, _REUSED = 1e6, 1e7, 1e8, 1e9

type _Placing = dict[str, list[tuple[Leaf, Stretch]]]


def aligned(grammar: Grammar, tree: Tree, offer: Offer, keywords: Container[str] = ()) -> Tree:
    """
    A copy of `tree` whose leaves have their stretches. A value that is said several times is
    matched so that the values of a subtree lie close together. A token is not taken for one of
    the `keywords`, which are written whether they are said or not.
    """
    tree, users = with_leaves(grammar, tree), defaultdict[str, list[Leaf]](list)
    for leaf in leaves_of(tree):
        for piece in pieces_of(leaf, grammar, offer):
            users[piece].append(leaf)
    options = {
        value: _distinct([each for each in found if each.mention or value not in keywords])
        for value in users
        if (found := offer.by_value.get(value))
    }
    placing = {
        value: [(leaf, own[0]) for leaf in users[value]]
        for value, own in options.items()
        if len(own) == 1
    }
    for _ in range(_ROUNDS):
        for value, own in options.items():
            if len(own) > 1:
                placing.pop(value, None)
                placing[value] = _matched(users[value], own, placing)
    for placed in placing.values():
        for leaf, stretch in placed:
            leaf.stretches.append(stretch)
    return tree


def pieces_of(leaf: Leaf, grammar: Grammar, offer: Offer) -> list[str]:
    """The tokens by which it is written."""
    if leaf.type in grammar.multi_token_types:
        return offer.split(leaf) if leaf else []
    return [leaf]


def _distinct(stretches: list[Stretch]) -> list[Stretch]:
    """From left to right. Of those that overlap, the surest and longest."""

    def doubt(each: Stretch) -> tuple[bool, bool, int, bool]:
        is_inexact = bool(each.mention and not each.mention.is_exact)
        return each.is_hint, is_inexact, each.first - each.last, not each.mention

    kept, taken = [], set[int]()
    for stretch in sorted(stretches, key=doubt):
        if taken.isdisjoint(tokens := range(stretch.first, stretch.last + 1)):
            kept.append(stretch)
            taken.update(tokens)
    return sorted(kept, key=lambda each: each.first)


def _matched(
    leaves: Sequence[Leaf], options: Sequence[Stretch], others: _Placing
) -> list[tuple[Leaf, Stretch]]:
    from scipy.optimize import linear_sum_assignment

    positions, taken = defaultdict[int, list[int]](list), set[int]()
    for leaf, stretch in (each for placed in others.values() for each in placed):
        taken.update(() if stretch.is_hint else range(stretch.first, stretch.last + 1))
        for node in leaf.ancestors:
            positions[node].append(stretch.first)

    def centre(number: int, leaf: Leaf) -> float:
        """Of its nearest relatives. Without any below the root, the leaves keep their order."""
        near = next((positions[n] for n in reversed(leaf.ancestors) if n in positions), [0])
        return fmean(near) + number / 100

    centres = numpy.array([centre(*each) for each in enumerate(leaves)])
    penalties = [
        _HINT * each.is_hint
        + _INEXACT * bool(each.mention and not each.mention.is_exact)
        + _INSIDE_ANOTHER * (each.first in taken and not each.is_hint)
        for each in options
    ]
    # shape: (leaves, options)
    costs = (centres[:, None] - [each.first for each in options]) ** 2 + penalties
    uses = -(-len(leaves) // len(options))
    _, chosen = linear_sum_assignment(numpy.hstack([costs + _REUSED * n for n in range(uses)]))
    return [(leaf, options[n % len(options)]) for leaf, n in zip(leaves, chosen, strict=True)]


def in_spoken_order(tree: Tree, unordered: Container[str]) -> Tree:
    """The lists of the `unordered` constructors follow the utterance, which is easiest to learn."""

    def start(item: Tree | Leaf) -> int:
        return min((each.first for each in stretches_of(item)), default=-1)

    def sort(node: Tree) -> Tree:
        if node.constructor not in unordered:
            return node
        own = (sorted(c, key=start) if isinstance(c, list) else c for c in node.children)
        return Tree(node.constructor, tuple(own))

    return tree.mapped(sort)
