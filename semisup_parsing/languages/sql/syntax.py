"""
sqlglot's nodes to trees and back, and the grammar rules that a tree needs.

A constructor is a node's class with the arguments that it has, as in `Column_this_table`. A SELECT
has too many combinations for that, so its clauses are a list. All expressions share one type, so a
field that has held one may hold any that a labelled query has.
"""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any

from sqlglot import exp

from semisup_parsing.errors import ProgramError
from semisup_parsing.grammar import Child, Tree
from semisup_parsing.languages.sql.dialect import KEYWORDS, type_named, written
from semisup_parsing.languages.sql.names import name_of_token, token_of_name

_LEAF_RULES = {
    "String": "String(string text)",
    "Number": "Number(number text)",
    "Type": "Type(type_name text)",
    "Setting": "Setting(json_scalar value)",
}
_EXPRESSIONS = (exp.Condition, exp.Subquery, exp.Distinct)


def to_tree(node: Any) -> Child:
    if isinstance(node, list):
        return [to_tree(each) for each in node]
    if isinstance(node, exp.Identifier):
        return token_of_name(node.name)
    if isinstance(node, exp.Literal):
        return Tree("String" if node.is_string else "Number", (node.name,))
    if isinstance(node, exp.DataType):
        return Tree("Type", (written(node),))
    if isinstance(node, str | int):
        return Tree("Setting", (json.dumps(node),))
    if not isinstance(node, exp.Expression):
        raise ProgramError(f"{node} is not supported")

    kind = type(node).__name__
    arguments = {short: node.args[key] for short, key in _keys(kind).items() if node.args.get(key)}
    if isinstance(node, exp.Anonymous):
        arguments["this"] = node.name.upper()
    if isinstance(node, exp.SetOperation):
        arguments["distinct"] = bool(node.args.get("distinct"))  # left out, it would mean true
    if isinstance(node, exp.Select) and len(arguments) > 1 and "expressions" in arguments:
        columns = to_tree(arguments.pop("expressions"))
        clauses = [Tree(f"Clause_{key}", (to_tree(value),)) for key, value in arguments.items()]
        return Tree("Select_expressions_clauses", (columns, clauses))
    return Tree("_".join([kind, *arguments]), tuple(map(to_tree, arguments.values())))


def to_node(tree: Child) -> Any:
    if isinstance(tree, list):
        return [to_node(each) for each in tree]
    if isinstance(tree, str):
        is_quoted = tree.startswith('"') or tree.upper() in KEYWORDS
        return exp.Identifier(this=name_of_token(tree), quoted=is_quoted)
    kind, *keys = tree.constructor.split("_")
    match kind, tree.children:
        case ("String" | "Number", (text,)) if not keys:
            return exp.Literal(this=text, is_string=kind == "String")
        case "Type", (text,):
            return type_named(text)
        case "Setting", (text,):
            return json.loads(text)
    arguments = dict(zip(keys, tree.children, strict=True))
    for clause in arguments.pop("clauses", []) if kind == "Select" else ():
        arguments[clause.constructor.removeprefix("Clause_")] = clause.children[0]
    full = _keys(kind)
    return getattr(exp, kind)(**{full[key]: to_node(child) for key, child in arguments.items()})


@cache
def _keys(kind: str) -> dict[str, str]:
    """A class's argument names, by their spelling without underscores."""
    return {key.replace("_", ""): key for key in getattr(exp, kind).arg_types}


def rules(tree: Tree) -> Iterator[str]:
    """The lines of ASDL that allow `tree`."""
    if tree.constructor in _LEAF_RULES:
        yield f"{_type_of(tree)} = {_LEAF_RULES[tree.constructor]}"
        return
    kind, *keys = tree.constructor.split("_")
    fields = []
    for key, child in zip(keys, tree.children, strict=True):
        field_type, is_list = f"{kind.lower()}_{key}", isinstance(child, list)
        fields.append(f"{field_type}{'+' * is_list} {key}")
        for value in child if is_list else [child]:
            yield f"{field_type} = {_type_of(value)}"
            yield from rules(value) if isinstance(value, Tree) else ()
    yield f"{_type_of(tree)} = {tree.constructor}" + (f"({', '.join(fields)})" if fields else "")


def _type_of(child: Child) -> str:
    if isinstance(child, str):
        return "name"
    kind = child.constructor.partition("_")[0]
    if child.constructor in _LEAF_RULES or kind == "Clause":
        return "expr" if kind in ("String", "Number") else f"{kind.lower()}_node"
    if issubclass(getattr(exp, kind), _EXPRESSIONS):
        return "expr"
    return "query" if issubclass(getattr(exp, kind), exp.Query) else f"{kind.lower()}_node"


def is_ordered(query: Tree) -> bool:
    return bool(to_node(query).args.get("order"))
