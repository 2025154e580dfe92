"""What an utterance offers for copying."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from semisup_parsing.languages.language import Language, Utterance
from semisup_parsing.languages.tokens import split_value
from semisup_parsing.linkers.linker import Mention

TOKEN = "token"
"""The route by which one token is copied."""


class Stretch(NamedTuple):
    """A part of an utterance, and the value that copying it gives."""

    value: str
    first: int
    last: int
    """In tokens."""
    route: str = TOKEN
    """Or else the name of a spelling or of a linker."""
    mention: Mention | None = None

    @property
    def branch(self) -> str:
        """Its route, with the sort of a mention: a database gives both values and columns."""
        return f"{self.route}: {self.mention.kind[0]}" if self.mention else self.route

    @property
    def place(self) -> tuple[int, str]:
        return self.first, self.mention.part if self.mention else ""

    @property
    def is_hint(self) -> bool:
        return bool(self.mention and self.mention.is_hint)


@dataclass
class Offer:
    utterance: Utterance
    stretches: list[Stretch]
    has_spans: bool = False

    @cached_property
    def literals(self) -> list[str]:
        return [stretch.value for stretch in self.stretches]

    @cached_property
    def by_value(self) -> dict[str, list[Stretch]]:
        grouped: dict[str, list[Stretch]] = {}
        for stretch in self.stretches:
            grouped.setdefault(stretch.value, []).append(stretch)
        return grouped

    def split(self, value: str) -> list[str]:
        """The tokens that spell a multi-token value."""
        return split_value(value, self.by_value, longest_first=self.has_spans)

    def repeats(self, copied: Iterable[str]) -> int:
        """How many of these values are left once each place that says one is used up."""
        return sum(
            max(count - len({each.place for each in self.by_value[value]}), 0)
            for value, count in Counter(copied).items()
            if count > 1
        )

    def characters(self, stretch: Stretch) -> tuple[int, int]:
        """Where it starts and ends in the text, without the quotes of a quoted token."""
        if stretch.mention:
            return stretch.mention.start, stretch.mention.end
        offsets = self.utterance.offsets
        start, end = offsets[stretch.first][0], offsets[stretch.last][1]
        inner = self.utterance.text.find(stretch.value, start, end)
        return (start, end) if inner < 0 else (inner, inner + len(stretch.value))


def token_stretches(utterance: Utterance, language: Language) -> Iterator[Stretch]:
    for place, token in enumerate(language.link(utterance.tokens)):
        yield Stretch(token.literal, place, place)
