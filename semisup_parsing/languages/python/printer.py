"""astor's printer, in the usual style of Python and with each simple statement on one line."""

import ast

from astor import SourceGenerator
from astor.op_util import Precedence

from semisup_parsing.languages.python.literals import f_string_text, number_text
from semisup_parsing.languages.python.to_ast import Header

_NUMBERS = (int, float, complex)
_PLAIN = Precedence.Comma
"""Where any expression may stand, but a tuple or a `yield` only in parentheses."""


def to_source(node: ast.AST) -> str:
    printer = _Printer(indent_with=" " * 4)
    printer.visit(node)
    return "".join(printer.result).lstrip("\n")


def _text_in_braces(node: ast.expr) -> str:
    return to_source(_at(Precedence.Or, node))


def _at[Node: ast.expr | None](precedence: int, node: Node) -> Node:
    """Has `node` put in parentheses if it binds less tightly, whatever astor says of its place."""
    if node:
        vars(node)["precedence"] = precedence
    return node


class _Printer(SourceGenerator):
    def get__pp(self, node: ast.AST) -> int:
        """How tightly a node must bind. Where astor does not say, it would assume the tightest."""
        given = getattr(node, "precedence", None) or getattr(node, "_pp", _PLAIN)
        return _PLAIN if given == Precedence.If else given

    def newline(self, node: ast.AST | None = None, extra: int = 0) -> None:
        self.new_lines = 1  # and no blank ones

    def visit_Header(self, node: Header) -> None:
        self.write(*node.parts)

    def visit_FunctionDef(self, node: ast.FunctionDef, is_async: bool = False) -> None:
        self.decorators(node, 0)
        self.statement(node, "async " * is_async, "def ", node.name, "(", node.args, ")")
        self.conditional_write(" -> ", node.returns)
        self.write(":")
        self.body(node.body)

    def visit_arguments(self, node: ast.arguments) -> None:
        """astor misplaces the defaults around a `/`."""

        def parameter(name: ast.arg, default: ast.expr | None) -> list[str | ast.AST]:
            return [name, " = " if name.annotation else "=", default] if default else [name]

        names = node.posonlyargs + node.args
        defaults = [*[None] * (len(names) - len(node.defaults)), *node.defaults]
        items = list(map(parameter, names, defaults, strict=True))
        if node.posonlyargs:
            items.insert(len(node.posonlyargs), ["/"])
        if node.vararg or node.kwonlyargs:
            items.append(["*", node.vararg or ""])
        items += map(parameter, node.kwonlyargs, node.kw_defaults, strict=True)
        if node.kwarg:
            items.append(["**", node.kwarg])
        for place, item in enumerate(items):
            self.write(", " * bool(place), *item)

    def visit_Lambda(self, node: ast.Lambda) -> None:
        has_parameters = any(ast.iter_child_nodes(node.args))
        with self.delimit(node):
            self.write("lambda", " " * has_parameters, node.args, ": ", node.body)

    def visit_Constant(self, node: ast.Constant) -> None:
        text = number_text if type(node.value) in _NUMBERS else repr
        self.write("..." if node.value is ... else text(node.value))

    def visit_JoinedStr(self, node: ast.JoinedStr) -> None:
        self.write(f_string_text(node, _text_in_braces))

    # The rest differ from astor in their parentheses alone.

    def visit_For(self, node: ast.For, is_async: bool = False) -> None:
        _at(Precedence.Tuple, node.target)
        super().visit_For(node, is_async)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        _at(_PLAIN, node.annotation)
        super().visit_AnnAssign(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        _enclose_unpacked(node.keywords)
        super().visit_ClassDef(node)

    def visit_withitem(self, node: ast.withitem) -> None:
        is_tuple = isinstance(node.context_expr, ast.Tuple)  # `with (a, b):` has two items
        self.write("(" * is_tuple, node.context_expr, ")" * is_tuple)
        self.conditional_write(" as ", node.optional_vars)

    def visit_Attribute(self, node: ast.Attribute) -> None:
        is_number = isinstance(node.value, ast.Constant) and type(node.value.value) in _NUMBERS
        value = ("(", node.value, ")") if is_number else (_at(Precedence.highest, node.value),)
        self.write(*value, ".", node.attr)

    def visit_Call(self, node: ast.Call) -> None:
        _at(Precedence.highest, node.func)
        _enclose_unpacked(node.keywords)
        super().visit_Call(node)

    def visit_Subscript(self, node: ast.Subscript) -> None:
        _at(Precedence.highest, node.value)
        if any(isinstance(each, ast.Starred) for each in getattr(node.slice, "elts", ())):
            _at(_PLAIN, node.slice)
        super().visit_Subscript(node)

    def visit_Slice(self, node: ast.Slice) -> None:
        for bound in (node.lower, node.upper, node.step):
            _at(_PLAIN, bound)
        super().visit_Slice(node)

    def visit_Dict(self, node: ast.Dict) -> None:
        for key, value in zip(node.keys, node.values, strict=True):
            _at(_PLAIN if key else Precedence.BitOr, value)
        super().visit_Dict(node)

    def visit_Starred(self, node: ast.Starred) -> None:
        self.write("*", _at(Precedence.BitOr, node.value))

    def visit_Await(self, node: ast.Await) -> None:
        _at(Precedence.highest, node.value)
        super().visit_Await(node)


def _enclose_unpacked(keywords: list[ast.keyword]) -> None:
    for keyword in keywords:
        if not keyword.arg:
            _at(Precedence.BitOr, keyword.value)
