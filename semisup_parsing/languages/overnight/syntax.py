"""Overnight's two grammars, and their trees to S-expressions and back."""

import re

from semisup_parsing.errors import ProgramError
from semisup_parsing.grammar import Child, Field, Primitive, Tree, parse_asdl
from semisup_parsing.languages.sexpressions import Expression, write_expression

ASDL = """
answer = Entity(entity name) | compound
expr = entity | compound
compound = Number(number magnitude, unit? unit)
         | Date(integer year, integer month, integer day)
         | Time(integer hour, integer minute)
         | AllOfType(entity type)
         | Singleton(expr value)
         | Domain(property property)
         | GetProperty(expr subjects, property property)
         | Concat(expr first, expr second)
         | Having(expr items, property property)
         | Filter(expr items, property property, comparator comparator, expr targets)
         | Superlative(expr items, mode mode, property property)
         | CountSuperlative(expr items, mode mode, property property, expr? among)
         | CountComparative(expr items, property property, comparator op, expr count, expr? among)
         | Aggregate(mode mode, expr numbers)
         | Size(expr items)
         | EnsureNumericEntity(expr value)
         | Let(expr body, expr argument)
         | Variable
property = property_name | Reverse(property property) | EnsureNumericProperty(property property)
"""
TYPED_ASDL = """
-- The same trees, with the types of Wang, Lapata and Titov's parser: values, numerals and lists.
answer = Entity(individual name) | Size(list items) | numeral | list
value = individual | numeral
expr = value | list
measure = numeral | list
numeral = amount
        | Date(integer year, integer month, integer day)
        | Time(integer hour, integer minute)
amount = Number(number magnitude, unit? unit)
list = AllOfType(kind type)
     | Singleton(kind value)
     | Domain(property property)
     | GetProperty(expr subjects, property property)
     | Concat(value first, value second)
     | Having(list items, property property)
     | Filter(list items, property property, comparator comparator, expr targets)
     | Superlative(list items, mode mode, property property)
     | CountSuperlative(list items, mode mode, property property, list? among)
     | CountComparative(list items, property property, comparator op, amount count, list? among)
     | Aggregate(mode mode, list numbers)
     | EnsureNumericEntity(measure value)
     | Let(list body, expr argument)
     | Variable
property = property_name | Reverse(property property) | EnsureNumericProperty(property property)
"""
PRIMITIVES = {
    "entity": Primitive("en.entity", re.compile(r"en(\.\w+)+").fullmatch),
    "unit": Primitive("count", re.compile(r"(en\.)?[a-z_]+").fullmatch),
    "property_name": Primitive("!type", re.compile(r"!?[a-z_]+").fullmatch),
    "comparator": Primitive("=", {"=", "!=", "<", "<=", ">", ">="}.__contains__),
    "mode": Primitive("max", {"max", "min", "sum", "avg"}.__contains__),
    "number": Primitive("1", re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,15})?").fullmatch),
    "integer": Primitive("-1", re.compile(r"-?[0-9]{1,4}").fullmatch),
}
TYPED_PRIMITIVES = {
    **PRIMITIVES,
    "kind": Primitive("en.kind", re.compile(r"en\.\w+").fullmatch),
    "individual": Primitive("en.kind.name", re.compile(r"en(\.\w+){2,}").fullmatch),
}
GRAMMAR = parse_asdl(ASDL, PRIMITIVES)

_STRING_TYPES = ("property", "comparator", "mode")
_LITERALS = ("Number", "Date", "Time")
_HEADS = {
    **{
        name: ("call", f"SW.{name[0].lower()}{name[1:]}")
        for name in GRAMMAR.constructors
        if name not in ("Entity", "AllOfType", "Let", "Variable")
    },
    **{name: (name.lower(),) for name in _LITERALS},
    "Having": ("call", "SW.filter"),
    "Size": ("call", ".size"),
}


def to_tree(program: Expression) -> Child:
    match program:
        case ["call", "SW.listValue", expression]:
            tree = _tree(expression)
            return Tree("Entity", (tree,)) if isinstance(tree, str) else tree
    raise ProgramError("a program is one call of SW.listValue, with one argument")


def _tree(expression: Expression) -> Child:
    match expression:
        case str():
            return expression
        case ["call", "SW.getProperty", ["call", "SW.singleton", str(kind)], ["string", "!type"]]:
            return Tree("AllOfType", (kind,))
        case [["lambda", "s", body], argument]:
            return Tree("Let", (_tree(body), _tree(argument)))
        case ["var", "s"]:
            return Tree("Variable")
    for name, head in _HEADS.items():
        if tuple(expression[: len(head)]) == head:
            fields, arguments = GRAMMAR.constructors[name].fields, expression[len(head) :]
            if len(fields) - fields[-1].may_be_empty <= len(arguments) <= len(fields):
                children = tuple(map(_child, fields, arguments, strict=False))
                return Tree(name, children + (None,) * (len(fields) - len(arguments)))
    raise ProgramError(f"not an Overnight expression: {write_expression(expression)[:80]}")


def _child(field: Field, argument: Expression) -> Child:
    if field.type in _STRING_TYPES:
        match argument:
            case ["string", str(text)]:
                return text
            case str():
                raise ProgramError(f"expected ( string ... ) in place of {argument}")
    return _tree(argument)


def to_program(tree: Child) -> Expression:
    return ["call", "SW.listValue", _expression(tree)]


def _expression(tree: Child) -> Expression:
    if isinstance(tree, str):
        return tree
    match tree.constructor, tree.children:
        case "AllOfType", (kind,):
            return ["call", "SW.getProperty", ["call", "SW.singleton", kind], ["string", "!type"]]
        case "Let", (body, argument):
            return [["lambda", "s", _expression(body)], _expression(argument)]
        case "Entity", (name,):
            return name
        case "Variable", _:
            return ["var", "s"]
    arguments = [
        ["string", child]
        if field.type in _STRING_TYPES and isinstance(child, str)
        else _expression(child)
        for field, child in zip(
            GRAMMAR.constructors[tree.constructor].fields, tree.children, strict=True
        )
        if child is not None
    ]
    return [*_HEADS[tree.constructor], *arguments]
