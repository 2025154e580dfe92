"""Logical forms in the lambda calculus of ATIS: appendix C of the StructVAE paper."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from semisup_parsing.errors import ProgramError
from semisup_parsing.grammar import Primitive, Tree
from semisup_parsing.languages.language import Language, Program, Utterance
from semisup_parsing.languages.linking import Linker
from semisup_parsing.languages.sexpressions import (
    Expression,
    SExpressionLanguage,
    is_atom,
    read_expression,
    write_expression,
)
from semisup_parsing.languages.tokens import Link, Token

_ASDL = """
expr = Variable(var variable)
     | Entity(ent entity)
     | Number(num number)
     | Apply(pred predicate, expr* arguments)
     | Argmax(var variable, expr domain, expr body)
     | Argmin(var variable, expr domain, expr body)
     | Count(var variable, expr body)
     | Exists(var variable, expr body)
     | Lambda(var variable, var_type type, expr body)
     | Max(var variable, expr body)
     | Min(var variable, expr body)
     | Sum(var variable, expr domain, expr body)
     | The(var variable, expr body)
     | Not(expr argument)
     | And(expr+ arguments)
     | Or(expr+ arguments)
     | Compare(cmp_op op, expr left, expr right)
cmp_op = Equal | LessThan | GreaterThan
"""
_COMPARISONS = {"=": "Equal", "<": "LessThan", ">": "GreaterThan"}
_SYMBOLS = {name: symbol for symbol, name in _COMPARISONS.items()}
_CONNECTIVES = ("and", "or")
_OPERATORS = ("argmax", "argmin", "count", "exists", "lambda", "max", "min", "sum", "the", "not")
_LINKS = {"Apply": Link.PROPERTY, "Entity": Link.ENTITY}
_LINKED_LETTERS = 4

_is_variable = re.compile(r"\$\w+").fullmatch
_is_number = re.compile(r"-?\d+(\.\d+)?(:\w+)?").fullmatch


def _is_name(token: str) -> bool:
    return bool(is_atom(token)) and not (_is_variable(token) or _is_number(token))


def _is_predicate(token: str) -> bool:
    return _is_name(token) and token not in (*_OPERATORS, *_CONNECTIVES, *_COMPARISONS)


@Language.register("lambda_calculus")
class LambdaCalculus(SExpressionLanguage):
    """
    The arguments of `and` and `or` are read, learnt and printed in one fixed order. With
    `link_words`, a word can be copied as a name of the labelled programs that starts like it.
    """

    asdl = _ASDL
    primitives = {
        "var": Primitive("$0", _is_variable),
        "ent": Primitive("e", _is_name),
        "num": Primitive("0", _is_number),
        "pred": Primitive("e", _is_predicate),
        "var_type": Primitive("e", re.compile("[a-z]").fullmatch),
    }

    def __init__(self, link_words: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._link_words = link_words
        self._linker: Linker | None = None

    def observations(self, utterance: Utterance, program: Program) -> Iterator[str]:
        for tree in program.tree.subtrees() if self._link_words else ():
            if tree.constructor in _LINKS:
                yield f"{tree.constructor} {tree.children[0]}"

    def adapt(self, observations: Iterable[str]) -> None:
        if names := {name: _LINKS[kind] for kind, name in map(str.split, observations)}:
            self._linker = Linker(names, lambda word: word[:_LINKED_LETTERS])

    def link(self, tokens: Sequence[Token]) -> Sequence[Token]:
        return self._linker(tokens) if self._linker else tokens

    def parse(self, text: str) -> Tree:
        return self._tree(_ordered(read_expression(text)))

    def _tree(self, form: Expression) -> Tree:
        if isinstance(form, str):
            kind = "Variable" if _is_variable(form) else "Number" if _is_number(form) else "Entity"
            return Tree(kind, (form,))
        head, *arguments = form
        if head in _CONNECTIVES:
            return Tree(head.title(), (list(map(self._tree, arguments)),))
        if head in _COMPARISONS and len(arguments) == 2:
            return Tree("Compare", (Tree(_COMPARISONS[head]), *map(self._tree, arguments)))
        if head not in _OPERATORS:
            return Tree("Apply", (head, list(map(self._tree, arguments))))

        fields = self.grammar.constructors[head.title()].fields
        if len(arguments) != len(fields):
            raise ProgramError(f"'{head}' takes {len(fields)} argument(s), not {len(arguments)}")
        pairs = zip(fields, arguments, strict=True)
        return Tree(head.title(), tuple(self._tree(a) if f.type == "expr" else a for f, a in pairs))

    def unparse(self, tree: Tree) -> str:
        return write_expression(_ordered(_form(tree)))


def _form(tree: Tree | str) -> Expression:
    if isinstance(tree, str):
        return tree
    name, children = tree.constructor, tree.children
    match name:
        case "Variable" | "Entity" | "Number":
            return children[0]
        case "Apply":
            return [children[0], *map(_form, children[1])]
        case "And" | "Or":
            return [name.lower(), *map(_form, children[0])]
        case "Compare":
            return [_SYMBOLS[children[0].constructor], *map(_form, children[1:])]
    return [name.lower(), *map(_form, children)]


def _ordered(form: Expression) -> Expression:
    """Sorts the arguments of `and` and `or` by their heads, stably, as the published figures do."""
    if isinstance(form, str):
        return form
    if not (form and isinstance(form[0], str)):
        raise ProgramError("a '(' must be followed by a predicate or an operator")
    head, *arguments = map(_ordered, form)
    if head in _CONNECTIVES:
        arguments.sort(key=lambda each: each if isinstance(each, str) else each[0])
    return [head, *arguments]
