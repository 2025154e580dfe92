"""The expressions of `python.asdl` as text, with the parentheses that they need."""

import ast
from collections.abc import Callable, Iterable

from semisup_parsing.grammar import Tree

# How tightly each kind of expression binds, from the loosest.
(NAMED, YIELD, TUPLE, TEST, OR, AND, NOT, COMPARISON, BIT_OR, BIT_XOR, BIT_AND) = range(11)
(SHIFT, SUM, PRODUCT, SIGN, POWER, AWAIT, ATOM) = range(11, 18)

OPERATORS = {
    "Or": ("or", OR),
    "And": ("and", AND),
    "Not": ("not ", NOT),
    "BitOr": ("|", BIT_OR),
    "BitXor": ("^", BIT_XOR),
    "BitAnd": ("&", BIT_AND),
    "LShift": ("<<", SHIFT),
    "RShift": (">>", SHIFT),
    "Add": ("+", SUM),
    "Sub": ("-", SUM),
    "Mult": ("*", PRODUCT),
    "Div": ("/", PRODUCT),
    "FloorDiv": ("//", PRODUCT),
    "Mod": ("%", PRODUCT),
    "MatMult": ("@", PRODUCT),
    "Pow": ("**", POWER),
    "USub": ("-", SIGN),
    "UAdd": ("+", SIGN),
    "Invert": ("~", SIGN),
}
_COMPARISONS = {
    "Eq": "==",
    "NotEq": "!=",
    "Lt": "<",
    "LtE": "<=",
    "Gt": ">",
    "GtE": ">=",
    "Is": "is",
    "IsNot": "is not",
    "In": "in",
    "NotIn": "not in",
}
_CONVERSIONS = {"AsStr": "s", "AsRepr": "r", "AsAscii": "a"}


def text(tree: Tree, context: int = TEST) -> str:
    """In parentheses, if it binds less tightly than its `context` requires."""
    name = tree.constructor
    if write := _CLOSED.get(name):
        return write(*tree.children)
    printed, binding = _OPEN[name](*tree.children)
    return printed if binding >= context else f"({printed})"


def listed(trees: Iterable[Tree]) -> str:
    return ", ".join(map(text, trees))


def optional(before: str, tree: Tree | None, context: int = TEST) -> str:
    return before + text(tree, context) if tree else ""


def signature(tree: Tree, annotated: bool = True) -> str:
    """A lambda shares the grammar of a function's parameters, but has no place for annotations."""

    def parameter(tree: Tree, default: Tree | None = None) -> str:
        name, *annotation = tree.children
        if annotation and annotated:
            return f"{name}: {text(annotation[0])}{optional(' = ', default)}"
        return name + optional("=", default)

    marked = tree.constructor == "MarkedParameters"
    parameters, positional_only, keyword_only = tree.children if marked else (tree, "0", [])
    required, defaults, vararg, kwarg = parameters.children
    items = [*map(parameter, required), *(parameter(*each.children) for each in defaults)]
    if items and int(positional_only):
        items.insert(int(positional_only), "/")
    if vararg or keyword_only:
        items.append("*" + (parameter(vararg) if vararg else ""))
    items += (parameter(*each.children) for each in keyword_only)
    return ", ".join([*items, f"**{parameter(kwarg)}"] if kwarg else items)


def _number(digits: str) -> str:
    return digits if digits.isdigit() else ast.unparse(ast.Constant(ast.literal_eval(digits)))


def _attribute(value: Tree, name: str) -> str:
    return (
        f"({text(value)}).{name}" if value.constructor == "Num" else f"{text(value, ATOM)}.{name}"
    )


def _call(function: Tree, arguments: list[Tree], keywords: list[Tree]) -> str:
    if len(arguments) == 1 and not keywords and arguments[0].constructor == "GeneratorExp":
        return text(function, ATOM) + text(arguments[0])
    return f"{text(function, ATOM)}({listed(arguments + keywords)})"


def _subscript(value: Tree, index: Tree) -> str:
    is_bare = index.constructor == "Tuple" and all(
        each.constructor != "Starred" for each in index.children[0]
    )
    return f"{text(value, ATOM)}[{text(index, TUPLE if is_bare else TEST)}]"


def _commas(items: list[Tree]) -> str:
    return listed(items) + "," * (len(items) == 1)


def _tuple(items: list[Tree]) -> tuple[str, int]:
    return (_commas(items), TUPLE) if items else ("()", ATOM)


def _list(items: list[Tree]) -> str:
    return f"[{listed(items)}]"


def _starred(value: Tree) -> str:
    return "*" + text(value, BIT_OR)


def _loops(comprehensions: list[Tree]) -> str:
    return "".join(map(text, comprehensions))


def _loop(target: Tree, items: Tree, conditions: list[Tree]) -> str:
    tests = "".join(f" if {text(each, OR)}" for each in conditions)
    return f" for {text(target, TUPLE)} in {text(items, OR)}{tests}"


def _binary(left: Tree, operator: Tree, right: Tree) -> tuple[str, int]:
    symbol, binding = OPERATORS[operator.constructor]
    before, after = (AWAIT, SIGN) if binding == POWER else (binding, binding + 1)
    return f"{text(left, before)} {symbol} {text(right, after)}", binding


def _unary(operator: Tree, operand: Tree) -> tuple[str, int]:
    symbol, binding = OPERATORS[operator.constructor]
    return symbol + text(operand, binding), binding


def _boolean(operator: Tree, first: Tree, rest: list[Tree]) -> tuple[str, int]:
    symbol, binding = OPERATORS[operator.constructor]
    return f" {symbol} ".join([text(each, binding + 1) for each in (first, *rest)]), binding


def _compare(left: Tree, comparisons: list[Tree]) -> tuple[str, int]:
    rest = (f"{_COMPARISONS[c.constructor]} {text(c.children[0], BIT_OR)}" for c in comparisons)
    return " ".join([text(left, BIT_OR), *rest]), COMPARISON


def _lambda(parameters: Tree, body: Tree) -> tuple[str, int]:
    return f"lambda {signature(parameters, annotated=False)}".rstrip() + f": {text(body)}", TEST


def _f_string(parts: list[Tree]) -> str:
    # No grammar can say which quotes and escapes may nest in an f-string, so try it.
    try:
        printed = ast.unparse(_joined_node(parts))
        ast.parse(printed)
    except ValueError, SyntaxError:
        values: list[Tree] = []
        return f"{_format_template(parts, values)!r}.format({listed(values)})"
    return printed


def _joined_node(parts: list[Tree]) -> ast.JoinedStr:
    nodes: list[ast.expr] = []
    for part in parts:
        if part.constructor == "Text":
            nodes.append(ast.Constant(part.children[0]))
            continue
        value, conversion, specification = part.children
        node = ast.parse(f"({text(value)})", mode="eval").body
        code = ord(_CONVERSIONS[conversion.constructor]) if conversion else -1
        format_node = specification and _joined_node(*specification.children)
        nodes.append(ast.FormattedValue(node, code, format_node))
    return ast.JoinedStr(nodes)


def _format_template(parts: list[Tree], values: list[Tree]) -> str:
    """What `str.format` needs to say the same as an f-string, whose `values` it collects."""
    template = ""
    for part in parts:
        if part.constructor == "Text":
            template += part.children[0].replace("{", "{{").replace("}", "}}")
            continue
        value, conversion, specification = part.children
        values.append(value)
        template += "{" + (f"!{_CONVERSIONS[conversion.constructor]}" if conversion else "")
        if specification:
            template += ":" + _format_template(specification.children[0], values)
        template += "}"
    return template


_CLOSED: dict[str, Callable[..., str]] = {
    "Name": str,
    "Str": repr,
    "Bytes": lambda content: repr(content.encode("latin-1", "backslashreplace")),
    "Num": _number,
    **{name: name.format for name in ("None", "True", "False")},
    "Ellipsis": lambda: "...",
    "JoinedStr": _f_string,
    "Attribute": _attribute,
    "Call": _call,
    "Keyword": lambda name, value: f"{name}={text(value)}",
    "UnpackedKeywords": lambda value: f"*{_starred(value)}",
    "Subscript": _subscript,
    "Slice": lambda start, stop, step: (
        f"{optional('', start)}:{optional('', stop)}{optional(':', step)}"
    ),
    "SliceTuple": _commas,
    **dict.fromkeys(("List", "ListTarget", "DeletedList"), _list),
    **dict.fromkeys(("Starred", "StarredTarget"), _starred),
    "Set": lambda items: f"{{{listed(items)}}}",
    "Dict": lambda entries: f"{{{listed(entries)}}}",
    "Entry": lambda key, value: f"{text(key)}: {text(value)}",
    "UnpackedEntries": lambda value: f"*{_starred(value)}",
    "ListComp": lambda item, loops: f"[{text(item)}{_loops(loops)}]",
    "SetComp": lambda item, loops: f"{{{text(item)}{_loops(loops)}}}",
    "GeneratorExp": lambda item, loops: f"({text(item)}{_loops(loops)})",
    "DictComp": lambda key, value, loops: f"{{{text(key)}: {text(value)}{_loops(loops)}}}",
    "Comprehension": _loop,
    "AsyncComprehension": lambda *children: f" async{_loop(*children)}",
}
"""What never needs parentheses. Each function takes the constructor's children."""

_OPEN: dict[str, Callable[..., tuple[str, int]]] = {
    **dict.fromkeys(("Tuple", "TupleTarget", "DeletedTuple"), _tuple),
    "BinOp": _binary,
    "UnaryOp": _unary,
    "BoolOp": _boolean,
    "Compare": _compare,
    "Lambda": _lambda,
    "IfExp": lambda body, test, orelse: (
        f"{text(body, OR)} if {text(test, OR)} else {text(orelse)}",
        TEST,
    ),
    "NamedExpr": lambda name, value: (f"{name} := {text(value)}", NAMED),
    "Yield": lambda value: ("yield" + optional(" ", value, TUPLE), YIELD),
    "YieldFrom": lambda value: (f"yield from {text(value)}", YIELD),
    "Await": lambda value: (f"await {text(value, ATOM)}", AWAIT),
}
"""The rest. Each function also returns how tightly its text binds."""
