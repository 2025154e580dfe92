"""Links the words of an utterance to the names of a schema, by string match."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from semisup_parsing.languages.tokens import Link, Shape, Token

_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DIGITS = {word: str(value) for value, word in enumerate(_NUMBERS)}
_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?")
_FILLERS = {"is", "has", "of", "in", "num"}


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(ings?|ed|es|e|s)$", "", word)


def _words_of(name: str) -> list[str]:
    """Without its prefix or its type, as in `en.meeting.weekly_standup` and `late_night:pd`."""
    return name.rpartition(".")[2].partition(":")[0].lower().split("_")


class Linker:
    """
    Makes a copy of a linked word give the name that it is linked to, so that a name can be produced
    though no labelled program has it. `names` has the kind of each.
    """

    def __init__(self, names: Mapping[str, Link], stem: Callable[[str], str] = _stem) -> None:
        self._names, self._stem = names, stem
        self._stems = {name: set(map(stem, _words_of(name))) - _FILLERS for name in names}
        self._by_stem: dict[str, list[str]] = {}
        for name, stems in self._stems.items():
            for each in stems:
                self._by_stem.setdefault(each, []).append(name)
        self._remembered = lru_cache(1 << 13)(self._link)

    def __call__(self, tokens: Sequence[Token]) -> Sequence[Token]:
        return self._remembered(tuple(tokens))

    def _link(self, tokens: Sequence[Token]) -> list[Token]:
        stems = [self._stem(token.word) for token in tokens]
        present = set(stems)

        def fit(name: str) -> tuple[float, int]:
            matched = len(self._stems[name] & present)
            return matched / len(self._stems[name]), matched

        linked = []
        for token, stem in zip(tokens, stems, strict=True):
            if stem in self._by_stem:
                name = max(self._by_stem[stem], key=fit)
                token = token._replace(literal=name, shape=self._names[name])
            elif number := _NUMBER.match(_DIGITS.get(token.word, token.word)):  # as in "10am"
                token = token._replace(literal=number[0], shape=Shape.INTEGER)
            linked.append(token)
        return linked
