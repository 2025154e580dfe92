"""Any language of S-expressions, with a grammar that is induced from the labelled programs."""

from collections.abc import Iterable, Iterator
from itertools import islice

import regex

from semisup_parsing.grammar import Child, Primitive, Tree, parse_asdl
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
_MOST_FORMS = 200
"""The grammar's tables grow with the square of this. Rarer heads are tokens of `Apply`."""
_QUOTING = Quoting('"')
_SPACED, _TIGHT = "( spaced )", "(tight)"

# Such as a date, an address or a negative number.
_is_value = regex.compile(r"[-$#@]?\w+([-./:@+]\w+)*%?").fullmatch


@Language.register("sexpression")
class InducedSExpressions(SExpressionLanguage):
    """
    Each head of the labelled programs becomes a *form*. One that they always give the same number
    of arguments takes that many, and any other takes any number. An argument is any expression.
    """

    asdl = _ANY_EXPRESSION
    primitives = {
        "atom": Primitive("nil", is_atom),
        "head": Primitive("nil", is_atom),
        "string": Primitive(" ", multi_token=True),
    }
    _forms: dict[str, tuple[str, int | None]] = {}
    """For each head, its constructor, and its number of arguments if that is fixed."""
    _heads: dict[str, str] = {}
    _spaced = False

    def parse(self, text: str) -> Tree:
        tree = _tree(read_expression(text))
        return Tree("Atom", (tree,)) if isinstance(tree, str) else tree

    def unparse(self, tree: Tree) -> str:
        return write_expression(self._expression(tree), self._spaced)

    def tokenize_utterance(self, text: str) -> list[Token]:
        return tokenize_with_compounds(text, lambda part: _is_value(part) or is_name(part))

    def same(self, first: Program, second: Program) -> bool:
        return first.tokens == second.tokens

    def observations(self, utterance: Utterance, program: Program) -> Iterator[str]:
        if program.text.startswith("("):
            yield _SPACED if program.written.lstrip().startswith("( ") else _TIGHT
        for tree in program.tree.subtrees():
            if tree.constructor == "Apply":
                yield f"{len(tree.children[1])} {tree.children[0]}"

    def adapt(self, observations: Iterable[str]) -> None:
        styles, arities = [], dict[str, set[int]]()
        for observation in observations:
            if observation in (_SPACED, _TIGHT):
                styles.append(observation)
            else:
                count, head = observation.split(" ", 1)
                arities.setdefault(head, set()).add(int(count))
        self._spaced = styles[:1] == [_SPACED]

        self._forms, self.asdl = {}, _ANY_EXPRESSION
        for number, (head, seen) in enumerate(islice(arities.items(), _MOST_FORMS)):
            arity = min(seen) if len(seen) == 1 else None
            self._forms[head] = (f"Form{number}", arity)
            self.asdl += f"compound = Form{number}{_fields(arity)}\n"
        self._heads = {name: head for head, (name, _) in self._forms.items()}
        self.grammar = parse_asdl(self.asdl, self.primitives)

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


def _fields(arity: int | None) -> str:
    if arity is None:
        return "(expr* arguments)"
    return f"({', '.join(f'expr argument{place}' for place in range(arity))})" if arity else ""
