"""Reads and prints S-expressions, for the languages that are written as such."""

from collections.abc import Sequence
from typing import Any

import regex

from semisup_parsing.errors import ProgramError
from semisup_parsing.languages.language import Language
from semisup_parsing.languages.tokens import Token, token_of

type Expression = Any
"""An atom, which is a string, or a list of expressions."""

MAX_NESTING = 100

_ATOM = r"""(?:[^\s()"]|"(?:[^"\\]|\\.)*+")++"""
_TOKEN = regex.compile(rf'[()]|{_ATOM}|"', regex.DOTALL)

is_atom = regex.compile(_ATOM, regex.DOTALL).fullmatch


def nest(tokens: Sequence[str]) -> list[Expression]:
    """Turns what is between brackets into lists."""
    stack: list[list[Expression]] = [[]]
    for token in tokens:
        if token == "(":
            if len(stack) > MAX_NESTING:
                raise ProgramError(f"the program is nested more than {MAX_NESTING} deep")
            stack.append([])
        elif token == ")":
            if len(stack) == 1:
                raise ProgramError("a ')' closes nothing")
            closed = stack.pop()
            stack[-1].append(closed)
        else:
            stack[-1].append(token)
    if len(stack) > 1:
        raise ProgramError("a '(' is never closed")
    return stack[0]


def read_expression(text: str) -> Expression:
    tokens = _TOKEN.findall(text)
    if '"' in tokens:
        raise ProgramError("a quote is never closed")
    expressions = nest(tokens)
    if len(expressions) != 1:
        raise ProgramError(f"expected one S-expression, found {len(expressions)}")
    return expressions[0]


def write_expression(expression: Expression, spaced: bool = True) -> str:
    """`spaced` puts a space on each side of a bracket, as the public data sets have it."""
    if isinstance(expression, str):
        return expression
    items = [
        each if isinstance(each, str) else write_expression(each, spaced) for each in expression
    ]
    return " ".join(["(", *items, ")"]) if spaced else f"({' '.join(items)})"


class SExpressionLanguage(Language):
    def tokenize_program(self, text: str) -> list[Token]:
        return list(map(token_of, _TOKEN.findall(text)))
