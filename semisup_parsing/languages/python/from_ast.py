"""From the nodes of Python's `ast` module to trees of `python.asdl`."""

import ast
from collections.abc import Sequence
from typing import Any

from semisup_parsing.errors import ProgramError
from semisup_parsing.grammar import Child, Grammar, Tree
from semisup_parsing.languages.python.literals import number_text

CONVERSIONS = {ord("s"): "AsStr", ord("r"): "AsRepr", ord("a"): "AsAscii"}

_UNSUPPORTED = {
    "Match": "`match` statements",
    "TryStar": "`except*` clauses",
    "TypeAlias": "`type` statements",
    "type_params": "type parameters",
    "is_lazy": "lazy imports",
    "Starred": "starred expressions outside a call, a display or a target",
    "Unpacking": "comprehensions that unpack",
}
"""What users call the nodes and fields that the grammar lacks."""
_TARGETS: dict[type, dict[str, str]] = {
    ast.Store: {"Tuple": "TupleTarget", "List": "ListTarget", "Starred": "StarredTarget"},
    ast.Del: {"Tuple": "DeletedTuple", "List": "DeletedList"},
}


def unsupported(name: str) -> ProgramError:
    return ProgramError(f"{_UNSUPPORTED.get(name, f'`{name}` nodes')} are not supported")


class FromAst:
    """A node becomes the constructor of its own name, unless a `_from_` method says otherwise."""

    def __init__(self, grammar: Grammar) -> None:
        self._constructors = grammar.constructors

    def __call__(self, node: Any) -> Child:
        if isinstance(node, list):
            return [self(each) for each in node]
        if not isinstance(node, ast.AST):
            return node
        name = type(node).__name__
        if getattr(node, "is_lazy", False):
            raise unsupported("is_lazy")
        if special := getattr(self, f"_from_{name}", None):
            return special(node)
        context = type(getattr(node, "ctx", None))
        return self.by_fields(_TARGETS.get(context, {}).get(name, name), node)

    def by_fields(self, constructor: str, node: ast.AST) -> Tree:
        """Fills each field of `constructor` from the node's attribute of the same name."""
        if getattr(node, "type_params", None):
            raise unsupported("type_params")
        if constructor not in self._constructors:
            raise unsupported(constructor)
        children = []
        for field in self._constructors[constructor].fields:
            value = getattr(node, field.name)
            if constructor == "DictComp" and value is None:
                raise unsupported("Unpacking")
            if field.type == "expr" and isinstance(value, ast.Starred):
                raise unsupported("Unpacking" if field.name == "elt" else "Starred")
            children.append(self(value))
        return Tree(constructor, tuple(children))

    def _tree(self, constructor: str, *children: Any) -> Tree:
        return Tree(constructor, tuple(map(self, children)))

    def _from_Module(self, node: ast.Module) -> Tree:
        if not node.body:
            raise ProgramError("the program has no statement")
        first, *rest = node.body
        return self._tree("Module", first, rest) if rest else self(first)

    def _from_Assign(self, node: ast.Assign) -> Tree:
        if isinstance(node.value, ast.Starred):
            raise unsupported("Starred")
        first, *rest = node.targets
        if rest:
            return self._tree("ChainedAssign", first, rest, node.value)
        return self._tree("Assign", first, node.value)

    def _from_Raise(self, node: ast.Raise) -> Tree:
        return self.by_fields("RaiseFrom" if node.cause else "Raise", node)

    def _from_Try(self, node: ast.Try) -> Tree:
        return self.by_fields("Try" if node.handlers else "TryFinally", node)

    def _from_ExceptHandler(self, node: ast.ExceptHandler) -> Tree:
        caught = self.by_fields("CaughtAs", node) if node.name else node.type
        return self._tree("ExceptHandler", caught, node.body)

    def _from_withitem(self, node: ast.withitem) -> Tree:
        return self.by_fields("WithItem", node)

    def _from_Import(self, node: ast.Import) -> Tree:
        modules = [
            self._tree("ModuleAs", each.name.split("."), each.asname)
            if each.asname
            else self._tree("ModuleName", each.name.split("."))
            for each in node.names
        ]
        return self._tree("Import", modules)

    def _from_ImportFrom(self, node: ast.ImportFrom) -> Tree:
        parts = node.module.split(".") if node.module else []
        dots = [Tree("Dot")] * node.level
        origin = self._tree("Relative", dots, parts) if dots else self._tree("Absolute", parts)
        if node.names[0].name == "*":
            return self._tree("ImportFrom", origin, Tree("Everything"))
        return self._tree("ImportFrom", origin, self._tree("Members", node.names))

    def _from_alias(self, node: ast.alias) -> Tree:
        return self.by_fields("MemberAs" if node.asname else "Member", node)

    def _from_Constant(self, node: ast.Constant) -> Tree:
        value = node.value
        if isinstance(value, str):
            return Tree("Str", (value,))
        if isinstance(value, bytes):
            return Tree("Bytes", (value.decode("latin-1"),))
        if value is None or value is ... or isinstance(value, bool):
            return Tree(repr(value))
        return Tree("Num", (number_text(value),))

    def _from_JoinedStr(self, node: ast.JoinedStr) -> Tree:
        return self._tree("JoinedStr", self._formatted(node.values))

    def _formatted(self, parts: Sequence[Any]) -> list[Tree]:
        return [
            Tree("Text", (part.value,)) if isinstance(part, ast.Constant) else self(part)
            for part in parts
        ]

    def _from_FormattedValue(self, node: Any) -> Tree:
        conversion = Tree(CONVERSIONS[node.conversion]) if node.conversion >= 0 else None
        specification = node.format_spec and self._tree(
            "Format", self._formatted(node.format_spec.values)
        )
        return self._tree("FormattedValue", node.value, conversion, specification)

    def _from_Dict(self, node: ast.Dict) -> Tree:
        entries = [
            self._tree("Entry", key, value) if key else self._tree("UnpackedEntries", value)
            for key, value in zip(node.keys, node.values, strict=True)
        ]
        return self._tree("Dict", entries)

    def _from_keyword(self, node: ast.keyword) -> Tree:
        return self.by_fields("Keyword" if node.arg else "UnpackedKeywords", node)

    def _from_Tuple(self, node: ast.Tuple) -> Tree:
        if any(isinstance(each, ast.Slice) for each in node.elts):
            return self.by_fields("SliceTuple", node)
        return self.by_fields(_TARGETS.get(type(node.ctx), {}).get("Tuple", "Tuple"), node)

    def _from_BoolOp(self, node: ast.BoolOp) -> Tree:
        return self._tree("BoolOp", node.op, node.values[0], node.values[1:])

    def _from_Compare(self, node: ast.Compare) -> Tree:
        pairs = zip(node.ops, node.comparators, strict=True)
        comparisons = [self._tree(type(op).__name__, right) for op, right in pairs]
        return self._tree("Compare", node.left, comparisons)

    def _from_comprehension(self, node: ast.comprehension) -> Tree:
        return self.by_fields("AsyncComprehension" if node.is_async else "Comprehension", node)

    def _from_NamedExpr(self, node: Any) -> Tree:
        return self._tree("NamedExpr", node.target.id, node.value)

    def _from_arguments(self, node: ast.arguments) -> Tree:
        positional = node.posonlyargs + node.args
        required = len(positional) - len(node.defaults)
        defaults = zip(positional[required:], node.defaults, strict=True)
        optional = [self._tree("Default", *pair) for pair in defaults]
        tree = self._tree("Parameters", positional[:required], optional, node.vararg, node.kwarg)
        if not (node.posonlyargs or node.kwonlyargs):
            return tree
        pairs = zip(node.kwonlyargs, node.kw_defaults, strict=True)
        keyword_only = [self._tree("KeywordOnly", *pair) for pair in pairs]
        return self._tree("MarkedParameters", tree, str(len(node.posonlyargs)), keyword_only)

    def _from_arg(self, node: ast.arg) -> Tree:
        return self.by_fields("AnnotatedParameter" if node.annotation else "Parameter", node)
