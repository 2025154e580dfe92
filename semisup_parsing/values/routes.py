"""The ways from an utterance to a value, and which of them a set of labels takes."""

import dataclasses
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Self

from semisup_parsing.grammar import Grammar, Primitive
from semisup_parsing.languages.language import Language, Pair, Utterance
from semisup_parsing.values.leaves import leaves_of, with_leaves
from semisup_parsing.values.offer import TOKEN, Offer, Stretch, token_stretches

AS_TYPED = "as typed"
_SPELLINGS: dict[str, Callable[[str], str]] = {
    AS_TYPED: str,
    "lower case": str.lower,
    "title case": str.title,
    "upper case": str.upper,
    "snake case": lambda text: "_".join(text.lower().split()),
    "upper snake case": lambda text: "_".join(text.upper().split()),
}
_FEWEST_VALUES = 2
"""A spelling that explains fewer labelled values is taken for chance."""
_WIDTHS = (12, 48)
"""In tokens, the bounds on the longest span that is offered: twice the longest labelled one."""


@dataclass(frozen=True)
class Routes:
    types: dict[str, list[str]]
    """For each route and branch in use, the primitive types that it has been seen to fill."""
    widest: int
    spelled: list[str]
    """The multi-token types of which some labelled value is more than one span."""

    @classmethod
    def fit(cls, language: Language, pairs: Sequence[Pair]) -> Self:
        grammar = language.grammar
        linkers = cls(dict.fromkeys(language.linkers, []), _WIDTHS[1], [])
        uses, spelled, widest = Counter[tuple[str, str]](), set[str](), 0
        for utterance, program in pairs:
            linked = linkers.offer(utterance, language)
            spans = Offer(utterance, list(linkers._spans(utterance, [AS_TYPED])))
            typed = Offer(utterance, linked.stretches + spans.stretches, has_spans=True)
            for leaf in leaves_of(with_leaves(grammar, language.specialised(program.tree))):
                is_text = leaf.type in grammar.multi_token_types
                uses[AS_TYPED, leaf.type] += _FEWEST_VALUES * is_text
                found = linked.by_value.get(leaf) or spans.by_value.get(leaf)
                found = found or _respelled(leaf, typed)
                if not found and is_text and len(typed.split(leaf)) > 1:
                    spelled.add(leaf.type)
                for stretch in found:
                    for route in {stretch.route, stretch.branch}:
                        uses[route, leaf.type] += _FEWEST_VALUES if stretch.mention else 1
                for stretch in spans.by_value.get(leaf, found):
                    widest = max(widest, stretch.last + 1 - stretch.first)

        types: dict[str, list[str]] = {}
        for (route, name), count in sorted(uses.items()):
            if count >= _FEWEST_VALUES and route != TOKEN:
                types.setdefault(route, []).append(name)
        return cls(types, min(max(2 * widest, _WIDTHS[0]), _WIDTHS[1]), sorted(spelled))

    def grammar(self, grammar: Grammar) -> Grammar:
        """Where each labelled value of a type is one span, so is every predicted one."""
        whole = {
            name: _whole(grammar.primitives[name])
            for name in grammar.multi_token_types.difference(self.spelled)
        }
        return dataclasses.replace(grammar, primitives={**grammar.primitives, **whole})

    def offer(self, utterance: Utterance, language: Language) -> Offer:
        spellings = [name for name in _SPELLINGS if name in self.types]
        stretches = [
            *token_stretches(utterance, language),
            *self._mentions(utterance, language),
            *self._spans(utterance, spellings),
        ]
        return Offer(utterance, stretches, has_spans=True)

    def _mentions(self, utterance: Utterance, language: Language) -> Iterator[Stretch]:
        for name, linker in language.linkers.items():
            # The user's own names count, even if no label has one.
            for each in linker.mentions(utterance.text) if name in (*self.types, "names") else ():
                first = bisect_right(utterance.offsets, each.start, key=itemgetter(1))
                last = bisect_left(utterance.offsets, each.end, key=itemgetter(0)) - 1
                if first <= last:
                    yield Stretch(each.value, first, last, name, each)

    def _spans(self, utterance: Utterance, spellings: Iterable[str]) -> Iterator[Stretch]:
        text, offsets = utterance.text, utterance.offsets
        for name in spellings:
            spell, narrowest = _SPELLINGS[name], int(name == AS_TYPED)  # a token is offered anyway
            for first, (start, _) in enumerate(offsets):
                for last in range(first + narrowest, min(first + self.widest, len(offsets))):
                    yield Stretch(spell(text[start : offsets[last][1]]), first, last, name)


def _respelled(value: str, typed: Offer) -> list[Stretch]:
    """A stretch that gives `value` in another spelling, if there is one."""
    letters = len(value.replace("_", " "))
    alike = [each for each in typed.stretches if not each.mention and len(each.value) == letters]
    for name, spell in _SPELLINGS.items():
        for stretch in alike:
            if spell(stretch.value) == value:
                return [stretch._replace(value=value, route=name)]
    return []


def _whole(text: Primitive) -> Primitive:
    return Primitive(text.example, lambda token: not token or text.accepts(token))
