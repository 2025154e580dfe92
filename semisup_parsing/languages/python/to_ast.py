"""From trees of `python.asdl` to the nodes of Python's `ast` module, for printing."""

import ast
from collections.abc import Callable
from typing import Any

from semisup_parsing.grammar import Child, Constructor, Grammar, Tree
from semisup_parsing.languages.python.from_ast import CONVERSIONS
from semisup_parsing.languages.python.printer import Verbatim


class ToAst:
    """
    A constructor becomes the node of its own name, unless it is in `_RENAMED` or `_BUILDERS`. A
    builder takes the constructor's children, already converted.
    """

    def __init__(self, grammar: Grammar) -> None:
        self._builders = {
            name: _BUILDERS.get(name) or _by_fields(constructor)
            for name, constructor in grammar.constructors.items()
        }

    def convert(self, child: Child) -> Any:
        if isinstance(child, Tree):
            children = [
                each if type(each) is str else self.convert(each) for each in child.children
            ]
            return self._builders[child.constructor](*children)
        return [self.convert(each) for each in child] if type(child) is list else child


_RENAMED = {
    "AnnotatedParameter": "arg",
    "AsyncComprehension": "comprehension",
    "Comprehension": "comprehension",
    "DeletedList": "List",
    "DeletedTuple": "Tuple",
    "Format": "JoinedStr",
    "Keyword": "keyword",
    "ListTarget": "List",
    "Member": "alias",
    "MemberAs": "alias",
    "Parameter": "arg",
    "RaiseFrom": "Raise",
    "SliceTuple": "Tuple",
    "StarredTarget": "Starred",
    "TryFinally": "Try",
    "TupleTarget": "Tuple",
    "UnpackedKeywords": "keyword",
    "WithItem": "withitem",
}
_LISTS = ("body", "orelse", "handlers", "decorator_list", "type_params")


def _by_fields(constructor: Constructor) -> Callable[..., Any]:
    """Passes each child to the node's field of the same name, and leaves its other fields empty."""
    name = constructor.name
    node_type = getattr(ast, _RENAMED.get(name, name.removesuffix("Header")))
    given = [field.name for field in constructor.fields]
    others: dict[str, Any] = {
        field: [] if field in _LISTS else None for field in node_type._fields if field not in given
    }
    if "is_async" in others:
        others["is_async"] = int(name.startswith("Async"))
    if "simple" in others:
        others["simple"] = 1
    if not node_type._fields:
        return _constant(node_type())
    if given == list(node_type._fields[: len(given)]):
        rest = tuple(others.values())
        return lambda *children: node_type(*children, *rest)
    return lambda *children: node_type(**dict(zip(given, children, strict=True)), **others)


def _handler(caught: Any, body: list[ast.stmt]) -> ast.ExceptHandler:
    exception, name = caught if isinstance(caught, tuple) else (caught, None)
    return ast.ExceptHandler(exception, name, body)


def _parameters(required: list[Any], optional: list[Any], vararg: Any, kwarg: Any) -> ast.arguments:
    positional = required + [parameter for parameter, _ in optional]
    return ast.arguments([], positional, vararg, [], [], kwarg, [value for _, value in optional])


def _marked(node: ast.arguments, positional_only: str, keyword_only: list[Any]) -> ast.arguments:
    count = int(positional_only)
    node.posonlyargs, node.args = node.args[:count], node.args[count:]
    node.kwonlyargs = [parameter for parameter, _ in keyword_only]
    node.kw_defaults = [value for _, value in keyword_only]
    return node


def _lambda(args: ast.arguments, body: ast.expr) -> ast.Lambda:
    # A lambda shares the grammar of a function's parameters, but has no place for annotations.
    for parameter in (*args.posonlyargs, *args.args, *args.kwonlyargs, args.vararg, args.kwarg):
        if parameter:
            parameter.annotation = None
    return ast.Lambda(args, body)


def _constant(value: object) -> Callable[[], object]:
    return lambda: value


def _comparison(operator: ast.cmpop) -> Callable[[ast.expr], object]:
    return lambda right: (operator, right)


def _pair(first: object, second: object) -> tuple[object, object]:
    return first, second


_BUILDERS: dict[str, Callable[..., Any]] = {
    "Module": lambda first, rest: ast.Module([first, *rest], []),
    "ElifHeader": lambda test: ast.If(test, [], []),
    "ExceptHeader": lambda caught: _handler(caught, []),
    "ElseHeader": lambda: Verbatim("else:"),
    "TryHeader": lambda: Verbatim("try:"),
    "FinallyHeader": lambda: Verbatim("finally:"),
    "Decorator": lambda value: value,
    "Assign": lambda target, value: ast.Assign([target], value),
    "ChainedAssign": lambda first, rest, value: ast.Assign([first, *rest], value),
    "ExceptHandler": _handler,
    "CaughtAs": _pair,
    "ImportFrom": lambda origin, names: ast.ImportFrom(origin[1], names, origin[0]),
    "Absolute": lambda parts: (0, ".".join(parts)),
    "Relative": lambda dots, parts: (len(dots), ".".join(parts)),
    "Dot": _constant("."),
    "Members": lambda names: names,
    "Everything": lambda: [ast.alias("*", None)],
    "ModuleName": lambda parts: ast.alias(".".join(parts), None),
    "ModuleAs": lambda parts, name: ast.alias(".".join(parts), name),
    "Str": ast.Constant,
    "Text": ast.Constant,
    "Bytes": lambda text: ast.Constant(text.encode("latin-1", "backslashreplace")),
    "Num": lambda text: ast.Constant(int(text) if text.isdigit() else ast.literal_eval(text)),
    "None": lambda: ast.Constant(None),
    "True": lambda: ast.Constant(True),
    "False": lambda: ast.Constant(False),
    "Ellipsis": lambda: ast.Constant(...),
    "FormattedValue": lambda value, code, spec: ast.FormattedValue(value, code or -1, spec),
    **{name: _constant(code) for code, name in CONVERSIONS.items()},
    "Dict": lambda entries: ast.Dict([key for key, _ in entries], [value for _, value in entries]),
    "Entry": _pair,
    "UnpackedEntries": lambda value: (None, value),
    "BoolOp": lambda op, first, rest: ast.BoolOp(op, [first, *rest]),
    "Compare": lambda left, rest: ast.Compare(left, [op for op, _ in rest], [x for _, x in rest]),
    **{operator.__name__: _comparison(operator()) for operator in ast.cmpop.__subclasses__()},
    "NamedExpr": lambda name, value: ast.NamedExpr(ast.Name(name, ast.Store()), value),
    "Lambda": _lambda,
    "Parameters": _parameters,
    "MarkedParameters": _marked,
    "Default": _pair,
    "KeywordOnly": _pair,
}
