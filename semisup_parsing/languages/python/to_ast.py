"""From trees of `python.asdl` to the nodes of Python's `ast` module."""

import ast
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from semisup_parsing.grammar import Child, Grammar
from semisup_parsing.languages.python.from_ast import CONVERSIONS


class Header(ast.stmt):
    """A line that is no statement even with an empty body, as `else:` is: its texts and nodes."""

    def __init__(self, *parts: str | ast.expr) -> None:
        self.parts = parts


class ToAst:
    """A constructor becomes the node of its own name, unless a table below says otherwise."""

    def __init__(self, grammar: Grammar) -> None:
        self._builders = dict(_BUILDERS)
        for name in grammar.constructors.keys() - _BUILDERS.keys():
            kind = getattr(ast, _RENAMED.get(name, name.removesuffix("Header")))
            fields = tuple(field.name for field in grammar.constructors[name].fields)
            is_in_order = fields == kind._fields[: len(fields)]
            self._builders[name] = kind if is_in_order else partial(_by_names, kind, fields)

    def __call__(self, child: Child) -> Any:
        return _built(child, self._builders)


def _built(child: Child, builders: Mapping[str, Callable[..., Any]]) -> Any:
    if isinstance(child, list):
        return [_built(each, builders) for each in child]
    if child is None or isinstance(child, str):
        return child
    return builders[child.constructor](*[_built(each, builders) for each in child.children])


def _by_names(kind: type[ast.AST], fields: tuple[str, ...], *values: Any) -> ast.AST:
    return kind(**dict(zip(fields, values, strict=True)))


def _handler(caught: Any, body: list[ast.stmt]) -> ast.ExceptHandler:
    kind, name = caught if isinstance(caught, tuple) else (caught, None)
    return ast.ExceptHandler(kind, name, body)


def _parameters(required: list, optional: list, vararg: Any, kwarg: Any) -> ast.arguments:
    names = required + [name for name, _ in optional]
    return ast.arguments(args=names, defaults=[v for _, v in optional], vararg=vararg, kwarg=kwarg)


def _marked(node: ast.arguments, positional_only: str, keyword_only: list) -> ast.arguments:
    count = int(positional_only)
    node.posonlyargs, node.args = node.args[:count], node.args[count:]
    node.kwonlyargs = [name for name, _ in keyword_only]
    node.kw_defaults = [value for _, value in keyword_only]
    return node


def _lambda(node: ast.arguments, body: ast.expr) -> ast.Lambda:
    """It shares the grammar of a function's parameters, but has no place for annotations."""
    for each in (*node.posonlyargs, *node.args, node.vararg, *node.kwonlyargs, node.kwarg):
        if each:
            each.annotation = None
    return ast.Lambda(node, body)


def _together(*parts: Any) -> tuple[Any, ...]:
    return parts


_RENAMED = {
    **dict.fromkeys(("TupleTarget", "DeletedTuple", "SliceTuple"), "Tuple"),
    **dict.fromkeys(("ListTarget", "DeletedList"), "List"),
    **dict.fromkeys(("Member", "MemberAs"), "alias"),
    **dict.fromkeys(("Parameter", "AnnotatedParameter"), "arg"),
    "StarredTarget": "Starred",
    "RaiseFrom": "Raise",
    "TryFinally": "Try",
    "TryHeader": "Try",
    "WithItem": "withitem",
    "Keyword": "keyword",
    "UnpackedKeywords": "keyword",
    "Format": "JoinedStr",
}

_BUILDERS: dict[str, Callable[..., Any]] = {
    "Module": lambda first, rest: ast.Module([first, *rest]),
    "ElifHeader": lambda test: Header("elif ", test, ":"),
    "ElseHeader": lambda: Header("else:"),
    "FinallyHeader": lambda: Header("finally:"),
    "Decorator": lambda value: Header("@", value),
    "ExceptHeader": lambda caught: _handler(caught, []),
    "ExceptHandler": _handler,
    "Assign": lambda target, value: ast.Assign([target], value),
    "ChainedAssign": lambda first, rest, value: ast.Assign([first, *rest], value),
    "AnnAssign": lambda target, annotation, value: ast.AnnAssign(target, annotation, value, 1),
    "ModuleName": lambda parts: ast.alias(".".join(parts)),
    "ModuleAs": lambda parts, name: ast.alias(".".join(parts), name),
    "ImportFrom": lambda origin, names: ast.ImportFrom(".".join(origin[1]), names, len(origin[0])),
    "Absolute": lambda parts: ([], parts),
    "Members": list,
    "Everything": lambda: [ast.alias("*")],
    "Str": ast.Constant,
    "Text": ast.Constant,
    "Bytes": lambda text: ast.Constant(text.encode("latin-1", "backslashreplace")),
    "Num": lambda text: ast.Constant(int(text) if text.isdigit() else ast.literal_eval(text)),
    **{repr(value): partial(ast.Constant, value) for value in (None, True, False, ...)},
    "FormattedValue": lambda value, code, form: ast.FormattedValue(value, code or -1, form),
    **{name: partial(int, code) for code, name in CONVERSIONS.items()},
    "Dict": lambda entries: ast.Dict([k for k, _ in entries], [v for _, v in entries]),
    "UnpackedEntries": lambda value: (None, value),
    "BoolOp": lambda operator, first, rest: ast.BoolOp(operator, [first, *rest]),
    "Compare": lambda left, pairs: ast.Compare(left, [o for o, _ in pairs], [v for _, v in pairs]),
    **{kind.__name__: partial(_together, kind()) for kind in ast.cmpop.__subclasses__()},
    "Comprehension": partial(ast.comprehension, is_async=0),
    "AsyncComprehension": partial(ast.comprehension, is_async=1),
    "NamedExpr": lambda name, value: ast.NamedExpr(ast.Name(name), value),
    "Lambda": _lambda,
    "Parameters": _parameters,
    "MarkedParameters": _marked,
    **dict.fromkeys(("CaughtAs", "Relative", "Dot", "Entry", "Default", "KeywordOnly"), _together),
}
"""Each function takes what was built of the constructor's children."""
