"""The statements and headers of `python.asdl` as text, each simple one on a single line."""

from collections.abc import Callable

from semisup_parsing.grammar import Tree
from semisup_parsing.languages.python.print_expressions import (
    OPERATORS,
    TUPLE,
    YIELD,
    listed,
    optional,
    signature,
    text,
)

_BREAK = "\0"
"""Stands for a line break until indenting is done, since an f-string may hold a real one."""


def to_source(tree: Tree) -> str:
    return _statement(tree).replace(_BREAK, "\n")


def _statement(tree: Tree) -> str:
    return _STATEMENTS[tree.constructor](*tree.children)


def _block(header: str, body: list[Tree]) -> str:
    return _BREAK.join([header, *map(_statement, body)]).replace(_BREAK, f"{_BREAK}    ")


def _clause(header: str, body: list[Tree]) -> str:
    return _BREAK + _block(header, body) if body else ""


def _if(test: Tree, body: list[Tree], orelse: list[Tree]) -> str:
    is_elif = len(orelse) == 1 and orelse[0].constructor == "If"
    rest = f"{_BREAK}el{_statement(orelse[0])}" if is_elif else _clause("else:", orelse)
    return _block(f"if {text(test)}:", body) + rest


def _while(test: Tree) -> str:
    return f"while {text(test)}:"


def _for(target: Tree, items: Tree) -> str:
    return f"for {text(target, TUPLE)} in {text(items)}:"


def _with(items: list[Tree]) -> str:
    def item(value: Tree, target: Tree | None) -> str:
        # `with (a, b):` would be read as two items.
        printed = f"({text(value)})" if value.constructor == "Tuple" else text(value)
        return printed + optional(" as ", target)

    return f"with {', '.join(item(*each.children) for each in items)}:"


def _except(caught: Tree | None) -> str:
    if caught and caught.constructor == "CaughtAs":
        return f"except {text(caught.children[0])} as {caught.children[1]}:"
    return f"except{optional(' ', caught)}:"


def _try(body: list[Tree], handlers: list[Tree], orelse: list[Tree], final: list[Tree]) -> str:
    caught = "".join(_clause(_except(each.children[0]), each.children[1]) for each in handlers)
    return _block("try:", body) + caught + _clause("else:", orelse) + _clause("finally:", final)


def _def(name: str, parameters: Tree, returns: Tree | None) -> str:
    return f"def {name}({signature(parameters)}){optional(' -> ', returns)}:"


def _class(name: str, bases: list[Tree], keywords: list[Tree]) -> str:
    return f"class {name}({listed(bases + keywords)}):" if bases or keywords else f"class {name}:"


def _asynchronous(header: Callable[..., str]) -> Callable[..., str]:
    return lambda *children: f"async {header(*children)}"


def _loop(header: Callable[..., str]) -> Callable[..., str]:
    return lambda *parts: _block(header(*parts[:-2]), parts[-2]) + _clause("else:", parts[-1])


def _definition(header: Callable[..., str]) -> Callable[..., str]:
    return lambda decorators, *parts: (
        "".join(f"@{text(each)}{_BREAK}" for each in decorators)
        + _block(header(*parts[:-1]), parts[-1])
    )


def _assignment(targets: list[Tree], value: Tree) -> str:
    return "".join([f"{text(each, TUPLE)} = " for each in targets]) + text(value, YIELD)


def _imported(names: list[Tree]) -> str:
    spelled = ([p if isinstance(p, str) else ".".join(p) for p in each.children] for each in names)
    return ", ".join(map(" as ".join, spelled))


def _import_from(origin: Tree, imported: Tree) -> str:
    dots = "." * len(origin.children[0]) if origin.constructor == "Relative" else ""
    names = _imported(*imported.children) if imported.children else "*"
    return f"from {dots}{'.'.join(origin.children[-1])} import {names}"


_STATEMENTS: dict[str, Callable[..., str]] = {
    "Module": lambda first, rest: _BREAK.join(map(_statement, [first, *rest])),
    "Expr": lambda value: text(value, YIELD),
    "Assign": lambda target, value: _assignment([target], value),
    "ChainedAssign": lambda first, rest, value: _assignment([first, *rest], value),
    "AugAssign": lambda target, operator, value: (
        f"{text(target)} {OPERATORS[operator.constructor][0]}= {text(value, YIELD)}"
    ),
    "AnnAssign": lambda target, annotation, value: (
        f"{text(target)}: {text(annotation)}{optional(' = ', value)}"
    ),
    "Return": lambda value: "return" + optional(" ", value, TUPLE),
    "Delete": lambda targets: f"del {listed(targets)}",
    "Raise": lambda error: "raise" + optional(" ", error),
    "RaiseFrom": lambda error, cause: f"raise {text(error)} from {text(cause)}",
    "Assert": lambda test, message: f"assert {text(test)}{optional(', ', message)}",
    "Import": lambda names: f"import {_imported(names)}",
    "ImportFrom": _import_from,
    "Global": lambda names: f"global {', '.join(names)}",
    "Nonlocal": lambda names: f"nonlocal {', '.join(names)}",
    **{name: name.lower for name in ("Pass", "Break", "Continue")},
    "If": _if,
    "While": _loop(_while),
    "For": _loop(_for),
    "AsyncFor": _loop(_asynchronous(_for)),
    "With": lambda items, body: _block(_with(items), body),
    "AsyncWith": lambda items, body: _block(f"async {_with(items)}", body),
    "Try": _try,
    "TryFinally": lambda body, final: _try(body, [], [], final),
    "FunctionDef": _definition(_def),
    "AsyncFunctionDef": _definition(_asynchronous(_def)),
    "ClassDef": _definition(_class),
    "IfHeader": lambda test: f"if {text(test)}:",
    "ElifHeader": lambda test: f"elif {text(test)}:",
    "ElseHeader": lambda: "else:",
    "WhileHeader": _while,
    "ForHeader": _for,
    "AsyncForHeader": _asynchronous(_for),
    "WithHeader": _with,
    "AsyncWithHeader": _asynchronous(_with),
    "TryHeader": lambda: "try:",
    "ExceptHeader": _except,
    "FinallyHeader": lambda: "finally:",
    "FunctionDefHeader": _def,
    "AsyncFunctionDefHeader": _asynchronous(_def),
    "ClassDefHeader": _class,
    "Decorator": lambda value: f"@{text(value)}",
}
"""Each function takes the constructor's children."""
