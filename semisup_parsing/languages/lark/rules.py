"""
Lark's plain rules, compiled to ASDL.

Lark expands `a b? c?` into four alternatives, and choosing among those would settle a whole clause
in its first action. So a rule's alternatives are factored from the left: a constructor holds one
*stretch* of symbols, and its last field is the choice among the ways to go on. Equal stretches and
choices are shared, so what is learnt of a clause holds wherever it comes.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from os.path import commonprefix
from typing import NamedTuple

from semisup_parsing.grammar import Child, Tree

type Symbols = tuple[str, ...]
"""Names of rules and terminals."""
type Choice = tuple[Symbols, ...]
"""Sorted alternatives."""
type _Form = tuple[tuple[str, bool], ...]
"""Symbols, each with whether it is present. Only a list that may be empty can be absent."""

_END: Choice = ((),)
_NOTHING = ""
"""Follows the start rule, so that the root is a constructor even where that rule is one token."""


class Stretch(NamedTuple):
    constructor: str
    symbols: Symbols
    rest: Choice


class CompiledRules:
    """`values` has the ASDL type of each terminal that is a pattern. Any other is a fixed text."""

    def __init__(
        self, rules: Mapping[str, Sequence[Symbols]], start: str, values: Mapping[str, str]
    ) -> None:
        self._values = values
        self.lists = {name: items for name in rules if (items := _list_items(name, rules[name]))}
        """The rules that only repeat something, with its alternatives."""
        self._starred = {
            name: self._with_stars(self.lists.get(name, rules[name])) for name in rules
        }
        self._rules = {
            name: _choice(tuple(symbol for symbol, _ in each) for each in forms.values())
            for name, forms in self._starred.items()
        }
        for name in list(self.lists):
            self.lists[f"{name}*"], self._rules[f"{name}*"] = self.lists[name], self._rules[name]
        self._root: Choice = ((start, _NOTHING),)

        self._types: dict[Choice, str] = {self._root: "root"}
        for choice in self._rules.values():
            self._types.setdefault(choice, f"rule{len(self._types)}")
        self._stretches: dict[tuple[Symbols, Choice], Stretch] = {}
        self._by_opening: dict[Choice, dict[Symbols, Stretch]] = {}
        self._lines: list[str] = []
        for choice in list(self._types):
            self._compile(choice)
        self.stretches = {each.constructor: each for each in self._stretches.values()}
        self.asdl = "\n".join(self._lines)

    def type_of(self, rule: str) -> str:
        return self._types[self._rules[rule]]

    def has_child(self, symbol: str) -> bool:
        return symbol in self._rules or symbol in self._values

    def root(self, child: Child) -> Tree:
        return self._tree(self._root, self._root[0], [child])

    def tree(self, rule: str, symbols: Symbols, children: Sequence[Child]) -> Child:
        """For an alternative of `rule`, with a child for each of its symbols."""
        form, given = self._starred[rule][symbols], iter(children)
        children = [next(given) if is_present else [] for _, is_present in form]
        return self._tree(self._rules[rule], tuple(symbol for symbol, _ in form), children)

    def _with_stars(self, alternatives: Collection[Symbols]) -> dict[Symbols, _Form]:
        """Lark writes `a* b` as `b | a+ b`. This gives both the same symbols again."""
        tails: dict[str, set[Symbols]] = {}
        for symbols in filter(None, alternatives):
            tails.setdefault(symbols[0], set()).add(symbols[1:])
        forms: dict[Symbols, _Form] = {(): ()} if () in alternatives else {}
        for first, own in tails.items():
            others = {symbols for symbols in alternatives if symbols[:1] != (first,)}
            if first in self.lists and own == others:
                rests = self._with_stars(own).items()
                return {
                    (first,) * is_present + tail: ((f"{first}*", is_present), *form)
                    for tail, form in rests
                    for is_present in (False, True)
                }
        for first, own in tails.items():
            for tail, form in self._with_stars(own).items():
                forms[(first, *tail)] = ((first, True), *form)
        return forms

    def _tree(self, choice: Choice, symbols: Symbols, children: Sequence[Child]) -> Child:
        stretch = self._by_opening[choice][self._opening(symbols)]
        if self._is_inclusion(stretch):
            return children[0]
        own = [c for s, c in zip(stretch.symbols, children, strict=False) if self.has_child(s)]
        if stretch.rest != _END:
            taken = len(stretch.symbols)
            own.append(self._tree(stretch.rest, symbols[taken:], children[taken:]))
        return Tree(stretch.constructor, tuple(own))

    def _opening(self, symbols: Symbols) -> Symbols:
        """Up to the first child, since a choice of fixed text alone would be a wasted action."""
        ends = (place for place, symbol in enumerate(symbols, 1) if self.has_child(symbol))
        return symbols[: next(ends, len(symbols))]

    def _is_inclusion(self, stretch: Stretch) -> bool:
        """Whether it is a rule or a value and nothing else, which takes no action of its own."""
        alone = stretch.symbols[0] if len(stretch.symbols) == 1 and stretch.rest == _END else ""
        return self.has_child(alone) and alone not in self.lists

    def _compile(self, choice: Choice) -> str:
        """Returns its type."""
        name = self._types.setdefault(choice, f"rest{len(self._types)}")
        if choice not in self._by_opening:
            stretches = self._by_opening[choice] = {}
            place = len(self._lines)
            groups: dict[Symbols, list[Symbols]] = {}
            for symbols in choice:
                groups.setdefault(self._opening(symbols), []).append(symbols)
            for opening, group in groups.items():
                shared = tuple(commonprefix(group))
                rest = _choice(symbols[len(shared) :] for symbols in group)
                stretches[opening] = self._stretch(shared, rest)
            alternatives = " | ".join(map(self._alternative, stretches.values()))
            self._lines.insert(place, f"{name} = {alternatives}")
        return name

    def _stretch(self, symbols: Symbols, rest: Choice) -> Stretch:
        if (symbols, rest) not in self._stretches:
            stretch = Stretch(f"Stretch{len(self._stretches)}", symbols, rest)
            self._stretches[symbols, rest] = stretch
            if not self._is_inclusion(stretch):
                types = [self._field_type(each) for each in symbols if self.has_child(each)]
                types += [] if rest == _END else [self._compile(rest)]
                fields = ", ".join(f"{kind} field{place}" for place, kind in enumerate(types))
                definition = f"{stretch.constructor}({fields})" if fields else stretch.constructor
                self._lines.append(f"{self._alternative(stretch)} = {definition}")
        return self._stretches[symbols, rest]

    def _alternative(self, stretch: Stretch) -> str:
        is_inclusion = self._is_inclusion(stretch)
        return self._field_type(*stretch.symbols) if is_inclusion else stretch.constructor.lower()

    def _field_type(self, symbol: str) -> str:
        if symbol in self._values:
            return self._values[symbol]
        mark = "*" if symbol.endswith("*") else "+"
        return self.type_of(symbol) + mark * (symbol in self.lists)


def _choice(alternatives: Iterable[Symbols]) -> Choice:
    return tuple(sorted(set(alternatives)))


def _list_items(name: str, alternatives: Collection[Symbols]) -> list[Symbols]:
    """Lark writes `(a | b)+` as a rule `x: a | b | x a | x b`. For such a rule, gives a and b."""
    items = [symbols for symbols in alternatives if name not in symbols]
    is_list = all(items) and set(alternatives) == {*items, *((name, *each) for each in items)}
    return items if is_list else []
