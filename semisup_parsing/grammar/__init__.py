"""Grammars, trees and the actions that build them. Plain Python: no torch, no AllenNLP."""

from semisup_parsing.grammar.actions import (
    Action,
    ApplyConstr,
    GenToken,
    Reduce,
    actions_to_tree,
    tree_to_actions,
)
from semisup_parsing.grammar.asdl import parse_asdl
from semisup_parsing.grammar.grammar import Cardinality, Constructor, Field, Grammar, Primitive
from semisup_parsing.grammar.tables import GrammarTables
from semisup_parsing.grammar.tree import Child, Tree

__all__ = [
    "Action",
    "ApplyConstr",
    "Cardinality",
    "Child",
    "Constructor",
    "Field",
    "GenToken",
    "Grammar",
    "GrammarTables",
    "Primitive",
    "Reduce",
    "Tree",
    "actions_to_tree",
    "parse_asdl",
    "tree_to_actions",
]
