"""Numbers and f-strings as text. Each version of `ast.unparse` spells them in its own way."""

import ast
from collections.abc import Callable
from typing import Any

_QUOTES = ("'", '"', '"""', "'''")
_IN_TEXT = str.maketrans({"{": "{{", "}": "}}"})
_IN_A_FORMAT = {ord(each): rf"\x{ord(each):x}" for each in "{}'\""}
"""After the colon, a brace cannot be doubled."""


def number_text(number: object) -> str:
    return repr(number).replace("inf", "1e309")


def f_string_text(node: ast.JoinedStr, text_of: Callable[[ast.expr], str]) -> str:
    """In quotes that it does not hold, if there are any, since Python once allowed no others."""

    def content(node: Any, escapes: dict[int, str]) -> str:
        if isinstance(node, ast.Constant):
            escaped = "".join(repr(each)[1:-1] for each in str(node.value))
            return escaped.translate(escapes)
        if isinstance(node, ast.JoinedStr):
            return "".join(content(each, escapes) for each in node.values)
        value = texts[node] = texts.get(node) or text_of(node.value)
        conversion = f"!{chr(node.conversion)}" if node.conversion >= 0 else ""
        specification = f":{content(node.format_spec, _IN_A_FORMAT)}" if node.format_spec else ""
        return f"{{{' ' * value.startswith('{')}{value}{conversion}{specification}}}"

    texts: dict[ast.AST, str] = {}
    body = content(node, _IN_TEXT)
    for quote in _QUOTES:
        if quote not in body and not body.endswith(quote[0]):
            return f"f{quote}{body}{quote}"
    body = content(node, _IN_TEXT | {ord("'"): "\\'"})
    return f"f'{body}'"
