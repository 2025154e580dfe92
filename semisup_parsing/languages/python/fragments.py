"""Lines that only open a block, such as `elif x:` or a decorator, are parsed inside a scaffold."""

import ast
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from semisup_parsing.grammar import Tree
from semisup_parsing.languages.python.from_ast import FromAst, unsupported
from semisup_parsing.languages.python.source import InvalidPython, parse_source

_BODY = "\n pass"
_IF, _TRY = "if _: pass\n", "try: pass\n"


class _Scaffold(NamedTuple):
    before: str
    after: str
    body: Callable[[Any], list[ast.stmt]]
    """Finds, in the completed statement, the block that the fragment opens."""


_SCAFFOLDS = {
    "elif": _Scaffold(_IF, _BODY, lambda node: node.orelse[0].body),
    "else": _Scaffold(_IF, _BODY, lambda node: node.orelse),
    "try": _Scaffold("", _BODY + "\nfinally: pass", lambda node: node.body),
    "except": _Scaffold(_TRY, _BODY, lambda node: node.handlers[0].body),
    "finally": _Scaffold(_TRY, _BODY, lambda node: node.finalbody),
    "@": _Scaffold("", "\ndef _():" + _BODY, lambda node: node.body),
    **dict.fromkeys(
        ("if", "while", "for", "with", "def", "class", "async"),
        _Scaffold("", _BODY, lambda node: node.body),
    ),
}


def parse_fragment(text: str, convert: FromAst) -> Tree | None:
    """The tree of `text` if it is one header or decorator, and nothing more."""
    first_word = re.match(r"\w+|@|", text)[0]  # type: ignore[index]
    if first_word in ("match", "case") and text.endswith(":"):
        raise unsupported("Match")
    if first_word not in _SCAFFOLDS:
        return None
    before, after, find_body = _SCAFFOLDS[first_word]
    source = before + text + after
    try:
        statements: list[Any] = parse_source(source).body
    except InvalidPython:
        return None
    node = statements[0]
    scaffold_line = source[: source.rindex(_BODY)].count("\n") + 2
    if len(statements) > 1 or find_body(node)[0].lineno != scaffold_line:
        return None

    match first_word:
        case "else" | "try" | "finally":
            return Tree(f"{first_word.title()}Header")
        case "elif":
            return convert.by_fields("ElifHeader", node.orelse[0])
        case "except":
            return Tree("ExceptHeader", convert(node).children[1][0].children[:1])
        case "@":
            first, *others = node.decorator_list
            return None if others else Tree("Decorator", (convert(first),))
    return convert.by_fields(f"{type(node).__name__}Header", node)
