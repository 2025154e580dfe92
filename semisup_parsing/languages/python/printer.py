"""Python's nodes to source text, through astor."""

import ast
from typing import Any

import astor

from semisup_parsing.errors import ProgramError
from semisup_parsing.languages.python.to_ast import Verbatim


def to_source(node: ast.AST) -> str:
    printer = _Printer(indent_with="    ")
    printer.visit(node)
    return "".join(printer.result).strip()


class _Printer(astor.SourceGenerator):
    """Keeps each statement on one line, and corrects astor where Python has moved on."""

    def visit_Verbatim(self, node: Verbatim) -> None:
        self.write(node.text)

    def visit_Constant(self, node: ast.Constant) -> None:
        if isinstance(node.value, str | bool):
            self.write(repr(node.value))
        else:
            super().visit_Constant(node)

    def visit_JoinedStr(self, node: ast.JoinedStr) -> None:
        # No grammar can say which quotes and escapes may nest in an f-string, so try it.
        try:
            text = ast.unparse(node)
            ast.parse(text)
        except (ValueError, SyntaxError):
            raise ProgramError("the f-string cannot be written in this version of Python") from None
        self.write(text)
