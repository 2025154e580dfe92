"""Python's nodes to source text, through astor."""

import ast
import threading
from typing import Any

import astor
from astor.op_util import Precedence


class Verbatim(ast.expr):
    """Text that is printed as it is."""

    def __init__(self, text: str) -> None:
        self.text = text


class _Operand(ast.expr):
    """An expression that is put in parentheses if it binds less tightly than `precedence`."""

    def __init__(self, value: ast.expr, precedence: int) -> None:
        self.value, self.precedence = value, precedence


def to_source(node: ast.AST) -> str:
    printer = _PRINTERS.printer
    printer.result.clear()
    printer.indentation = printer.new_lines = 0
    printer.visit(node)
    return "".join(printer.result).strip()


class _Printer(astor.SourceGenerator):
    """Keeps each statement on one line, and adds the parentheses that astor leaves out."""

    def visit_Verbatim(self, node: Verbatim) -> None:
        self.write(node.text)

    def visit_If(self, node: ast.If) -> None:
        branch = node
        while len(branch.orelse) == 1 and isinstance(branch.orelse[0], ast.If):
            branch = branch.orelse[0]
            branch.test = _Operand(branch.test, Precedence.Comma)
        node.test = _Operand(node.test, Precedence.Comma)
        super().visit_If(node)

    def visit_While(self, node: ast.While) -> None:
        node.test = _Operand(node.test, Precedence.Comma)
        super().visit_While(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        node.annotation = _Operand(node.annotation, Precedence.Comma)
        super().visit_AnnAssign(node)

    def visit_Dict(self, node: ast.Dict) -> None:
        for place, key in enumerate(node.keys):
            if key is None:
                node.values[place] = _Operand(node.values[place], Precedence.BitOr)
        super().visit_Dict(node)

    def visit_withitem(self, node: ast.withitem) -> None:
        # `with (a, b):` would be read as two items.
        if isinstance(node.context_expr, ast.Tuple):
            self.write("(", node.context_expr, ")")
            self.conditional_write(" as ", node.optional_vars)
        else:
            super().visit_withitem(node)

    def visit_arguments(self, node: ast.arguments) -> None:
        # With a place for each, astor cannot hand a default to the wrong side of a `/`.
        required = len(node.posonlyargs) + len(node.args) - len(node.defaults)
        node.defaults = [None] * required + node.defaults  # type: ignore[assignment,operator]
        super().visit_arguments(node)

    def visit__Operand(self, node: _Operand) -> None:
        astor.code_gen.set_precedence(node.precedence, node.value)
        self.visit(node.value)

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
            values: list[ast.expr] = []
            template = ast.Constant(_format_template(node, values))
            self.visit(ast.Call(ast.Attribute(template, "format", ast.Load()), values, []))
        else:
            self.write(text)


def _format_template(node: Any, values: list[ast.expr]) -> str:
    """What `str.format` needs to say the same as an f-string, whose `values` it collects."""
    if isinstance(node, ast.JoinedStr):
        return "".join(_format_template(part, values) for part in node.values)
    if isinstance(node, ast.FormattedValue):
        values.append(node.value)
        conversion = f"!{chr(node.conversion)}" if node.conversion >= 0 else ""
        specification = f":{_format_template(node.format_spec, values)}" if node.format_spec else ""
        return f"{{{conversion}{specification}}}"
    return node.value.replace("{", "{{").replace("}", "}}")


class _Printers(threading.local):
    """Making a printer takes as long as printing a line, so each thread keeps one."""

    def __init__(self) -> None:
        self.printer = _Printer(indent_with="    ")


_PRINTERS = _Printers()
