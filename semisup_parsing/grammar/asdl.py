"""
Reads the Abstract Syntax Description Language (Wang et al., 1997):

    -- The first type is the root.
    statement = Print(expr+ values) | Return(expr? value) | Pass
    expr      = atom | Add(expr left, expr right)
    atom      = Name(identifier id) | List(expr* items)

Two things are added to it: `+` marks a field with one or more values, and a type's name as an
alternative, like `atom` above, stands for all the constructors of that type, or for a bare token if
that type is primitive.
"""

import re
from collections.abc import Mapping

from semisup_parsing.errors import GrammarError
from semisup_parsing.grammar.grammar import Cardinality, Constructor, Field, Grammar, Primitive

_TOKEN = re.compile(r"--.*|(\w+|\S)")
_END = "the end of the grammar"


def parse_asdl(text: str, primitives: Mapping[str, Primitive]) -> Grammar:
    """The grammar of `text`, in which every type is either defined or among `primitives`."""
    rules = _Reader(text).rules()
    if clashes := sorted(rules.keys() & primitives.keys()):
        raise GrammarError(f"'{clashes[0]}' is a primitive type, so it cannot have a rule")

    constructors: dict[str, Constructor] = {}
    for alternatives in rules.values():
        for each in alternatives:
            if isinstance(each, Constructor):
                if constructors.setdefault(each.name, each) is not each:
                    raise GrammarError(f"the constructor '{each.name}' is defined twice")
                _check_fields(each, rules, primitives)

    choices = {name: _choices(name, rules, primitives) for name in rules}
    composites = {name: constructors for name, (constructors, _) in choices.items()}
    unions = {name: sorted(types) for name, (_, types) in choices.items() if types}
    included = {name: " or ".join(types) for name, types in unions.items()}
    either = {
        included[name]: _either([primitives[t] for t in types]) for name, types in unions.items()
    }
    return Grammar(Field("root", next(iter(rules))), composites, {**primitives, **either}, included)


def _either(types: list[Primitive]) -> Primitive:
    if len(types) == 1:
        return types[0]
    return Primitive(types[0].example, lambda token: any(each.accepts(token) for each in types))


_Rules = dict[str, list[Constructor | str]]


def _check_fields(owner: Constructor, rules: _Rules, primitives: Mapping[str, Primitive]) -> None:
    for field in owner.fields:
        where = f"the field '{field.name}' of '{owner.name}'"
        if field.type not in rules and field.type not in primitives:
            raise GrammarError(f"{where} has the undefined type '{field.type}'")
        multi_token = field.type in primitives and primitives[field.type].multi_token
        if multi_token and field.cardinality is not Cardinality.SINGLE:
            # Reduce would be ambiguous: the end of the value, or of the field?
            raise GrammarError(
                f"{where} has a multi-token type, so it takes exactly one value: "
                "wrap the type in a constructor of its own"
            )


def _choices(
    name: str, rules: _Rules, primitives: Mapping[str, Primitive]
) -> tuple[list[Constructor], list[str]]:
    """The constructors of a type and of those that it includes, and the primitives among them."""
    included, constructors = [name], []
    for type_name in included:
        if type_name not in rules and type_name not in primitives:
            raise GrammarError(f"'{name}' includes '{type_name}', which has no rule")
        for each in rules.get(type_name, ()):
            if isinstance(each, Constructor):
                constructors.append(each)
            elif each not in included:
                included.append(each)
    token_types = [each for each in included if each in primitives]
    if any(primitives[each].multi_token for each in token_types):
        raise GrammarError(
            f"'{name}' may include only those primitive types that are single tokens"
        )
    return constructors, token_types


class _Reader:
    def __init__(self, text: str) -> None:
        lines = list(enumerate(text.split("\n"), start=1))
        tokens = [(token, n) for n, line in lines for token in _TOKEN.findall(line) if token]
        self._remaining = [(_END, len(lines)), *reversed(tokens)]

    def rules(self) -> _Rules:
        rules: _Rules = {}
        while not rules or self._next != _END:
            alternatives = rules.setdefault(self._name("a type"), [])
            self._expect("=")
            alternatives.append(self._alternative())
            while self._accept("|"):
                alternatives.append(self._alternative())
        return rules

    def _alternative(self) -> Constructor | str:
        name = self._name("a constructor or a type")
        if not name[0].isupper():
            return name
        fields = []
        if self._accept("("):
            fields.append(self._field())
            while self._accept(","):
                fields.append(self._field())
            self._expect(")")
        return Constructor(name, tuple(fields))

    def _field(self) -> Field:
        type_name = self._name("a field's type")
        mark = next((mark for mark in "?*+" if self._accept(mark)), "")
        return Field(self._name("a field's name"), type_name, Cardinality(mark))

    @property
    def _next(self) -> str:
        return self._remaining[-1][0]

    def _accept(self, token: str) -> bool:
        return self._next == token and bool(self._remaining.pop())

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise self._error(f"'{token}'")

    def _name(self, role: str) -> str:
        if not self._next.isidentifier():
            raise self._error(role)
        return self._remaining.pop()[0]

    def _error(self, expected: str) -> GrammarError:
        token, line = self._remaining[-1]
        found = token if token == _END else f"'{token}'"
        return GrammarError(f"line {line}: expected {expected}, found {found}")
