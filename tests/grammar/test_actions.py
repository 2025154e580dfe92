import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semisup_parsing.errors import ProgramError
from semisup_parsing.grammar import (
    ApplyConstr,
    GenToken,
    Reduce,
    Tree,
    actions_to_tree,
    parse_asdl,
    tree_to_actions,
)
from tests.grammar.trees import random_tree
from tests.nn.toy import PRIMITIVES, RECURSIVE

GRAMMAR = parse_asdl(RECURSIVE, PRIMITIVES)


def test_actions_go_top_down_and_left_to_right():
    tree = Tree("Call", (Tree("Leaf", ("f",)), [Tree("Quote", ("hi",)), Tree("Maybe", (None,))]))
    assert tree_to_actions(GRAMMAR, tree, split=list) == [
        *(ApplyConstr("Call"), ApplyConstr("Leaf"), GenToken("f")),
        *(ApplyConstr("Quote"), GenToken("h"), GenToken("i"), Reduce()),
        *(ApplyConstr("Maybe"), Reduce(), Reduce()),
    ]
    assert list(tree.leaves()) == ["f", "hi"]


@given(st.integers())
def test_trees_come_back_from_their_actions(seed):
    tokens = {"name": ["a", "bc"], "digit": ["1", "22"], "text": ["", "x", "two words"]}
    tree = next(random_tree(GRAMMAR, random.Random(seed), tokens, depth=5))
    assert actions_to_tree(GRAMMAR, tree_to_actions(GRAMMAR, tree, split=list)) == tree


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        (Tree("Leaf", ("42",)), "'42' is not a valid name"),
        (Tree("Sum", ([],)), "'terms' needs a value"),
        (Tree("Maybe", (Tree("Other"),)), "'Other' is not a valid expr"),
    ],
)
def test_a_tree_outside_the_grammar_is_refused(tree, message):
    with pytest.raises(ProgramError, match=message):
        tree_to_actions(GRAMMAR, tree)
