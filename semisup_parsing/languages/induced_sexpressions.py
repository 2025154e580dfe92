"""Any language of S-expressions, with a grammar that is induced from the labelled programs."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import regex

from semisup_parsing.errors import InputError
from semisup_parsing.grammar import Child, Grammar, Primitive, Tree, parse_asdl
from semisup_parsing.languages.induced_forms import Form, InducedForms, form_observations
from semisup_parsing.languages.language import Language, Program, Utterance
from semisup_parsing.languages.quoting import Quoting
from semisup_parsing.languages.sexpressions import (
    Expression,
    SExpressionLanguage,
    is_atom,
    read_expression,
    write_expression,
)
from semisup_parsing.languages.tokens import Token, is_name, tokenize_with_compounds

_ANY_EXPRESSION = """
root = Atom(atom value) | compound
expr = atom | compound
compound = String(string text) | Apply(head name, expr* arguments)
         | List(compound first, expr* rest) | Empty
"""
_QUOTING = Quoting('"')
_SPACED, _TIGHT = "( spaced )", "(tight)"

# Such as a date, an address or a negative number.
_is_value = regex.compile(r"[-$#@]?\w+([-./:@+]\w+)*%?").fullmatch


@Language.register("sexpression")
class InducedSExpressions(SExpressionLanguage):
    """
    Each head of the labelled programs becomes a *form*, which takes the arguments that they give
    it. `unordered` lists the heads whose arguments have no order, or is true for all.
    """

    asdl = _ANY_EXPRESSION
    primitives = {
        "atom": Primitive("nil", is_atom),
        "head": Primitive("nil", is_atom),
        "string": Primitive(" ", multi_token=True),
    }
    _forms: dict[str, Form] = {}
    """By head."""
    _heads: dict[str, str] = {}
    _spaced = False

    def __init__(self, unordered: Any = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if not isinstance(unordered, bool | list):
            raise InputError("`unordered` is true, or a list of heads")
        self._is_unordered = lambda head: unordered is True or head in (unordered or ())

    def parse(self, text: str) -> Tree:
        tree = _tree(self._sorted(read_expression(text)))
        return Tree("Atom", (tree,)) if isinstance(tree, str) else tree

    def unparse(self, tree: Tree) -> str:
        return write_expression(self._sorted(self._expression(tree)), self._spaced)

    def _sorted(self, expression: Expression) -> Expression:
        if isinstance(expression, str) or not expression:
            return expression
        head, *arguments = map(self._sorted, expression)
        if isinstance(head, str) and self._is_unordered(head):
            arguments.sort(key=write_expression)
        return [head, *arguments]

    def tokenize_utterance(self, text: str) -> list[Token]:
        return tokenize_with_compounds(text, lambda part: _is_value(part) or is_name(part))

    def same(self, first: Program, second: Program) -> bool:
        return first.text == second.text or self.parse(first.text) == self.parse(second.text)

    def observations(self, utterance: Utterance, program: Program) -> Iterator[str]:
        if program.text.startswith("("):
            yield _SPACED if program.written.lstrip().startswith("( ") else _TIGHT
        yield from form_observations(program.tree)

    def adapt(self, observations: Mapping[str, int]) -> None:
        styles = [each for each in observations if each in (_SPACED, _TIGHT)]
        self._spaced = styles[:1] == [_SPACED]
        of_forms = {each: count for each, count in observations.items() if each not in styles}
        induced = InducedForms(of_forms, self._is_unordered)
        self._forms, self.asdl = induced.forms, induced.asdl
        self._heads = {form.constructor: head for head, form in self._forms.items()}
        self.unordered = {name for name, head in self._heads.items() if self._is_unordered(head)}

    def name_of(self, constructor: str) -> str:
        return self._heads.get(constructor, constructor)

    def grammar_for(self, tree: Tree) -> Grammar:
        return self._any_expression

    @cached_property
    def _any_expression(self) -> Grammar:
        return parse_asdl(_ANY_EXPRESSION, self.primitives)

    def specialised(self, tree: Tree) -> Tree:
        return tree.mapped(self._as_form)

    def _as_form(self, tree: Tree) -> Tree:
        if tree.constructor == "Apply" and tree.children[0] in self._forms:
            (name, arity), arguments = self._forms[tree.children[0]], tree.children[1]
            if arity in (None, len(arguments)):
                return Tree(name, (arguments,) if arity is None else tuple(arguments))
        return tree

    def _expression(self, tree: Child) -> Expression:
        if isinstance(tree, str):
            return tree
        name, children = tree.constructor, tree.children
        if name in ("Atom", "String"):
            return children[0] if name == "Atom" else _QUOTING.write(children[0])
        items = [self._heads[name]] if name in self._heads else []
        for child in children:
            items += map(self._expression, child if isinstance(child, list) else [child])
        return items


def _tree(expression: Expression) -> Child:
    if isinstance(expression, str):
        text = _QUOTING.read(expression)
        return expression if text is None else Tree("String", (text,))
    if not expression:
        return Tree("Empty")
    first, *rest = map(_tree, expression)
    return Tree("Apply" if isinstance(first, str) else "List", (first, rest))
