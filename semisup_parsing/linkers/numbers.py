"""The linker of numbers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from random import Random

import regex

from semisup_parsing.languages.tokens import word_edges
from semisup_parsing.linkers.conventions import Change, ConventionalLinker, Conventions
from semisup_parsing.linkers.linker import Linker, Mention, Replacement
from semisup_parsing.linkers.number_phrases import like, phrases_for
from semisup_parsing.linkers.quantities import read_quantities, usual_decimal_mark
from semisup_parsing.linkers.swapping import swap_values

# A dash after a word or a number joins them, as in 5-10, and is no sign.
_MINUS = regex.compile(
    r"(?<![\w%)\-]|\d\s)[-−]|\b(?:minus|negative|moins|menos|meno|минус)\s+",
    regex.REVERSE | regex.IGNORECASE,
)
_PADDED = regex.compile(r"0[0-9]+")


@dataclass(frozen=True)
class NumberConventions(Conventions):
    decimal_mark: str = "."
    keeps_zeros: bool = False
    """Whether 4.50 stays 4.50."""
    least_places: int = 0
    """With 1, a program has 20.0 for twenty."""
    percent_is_fraction: bool = False


@Linker.register("numbers")
class Numbers(ConventionalLinker[NumberConventions]):
    conventions = NumberConventions()

    def usual(self, locales: tuple[str, ...]) -> NumberConventions:
        return NumberConventions(locales, usual_decimal_mark(locales))

    def choices(self) -> Iterator[list[Change]]:
        yield [{"decimal_mark": mark} for mark in ".,"]
        yield [{"keeps_zeros": True}]
        yield [{"least_places": places} for places in (1, 2)]
        yield [{"percent_is_fraction": True}]

    def mentions(self, text: str) -> Iterator[Mention]:
        conventions = self.conventions
        quantities = read_quantities(text, conventions.locales, conventions.decimal_mark)
        edges = word_edges(text)
        for start, end, amount, form in quantities:
            if not (start in edges and end in edges):
                continue
            if "percent" in form and conventions.percent_is_fraction:
                amount /= 100
            kind, minus = ("number", *form), _MINUS.match(text, 0, start)
            for value in self._values(amount):
                yield Mention(start, end, value, kind)  # SQL and Python hold the sign apart
                if minus and amount and minus.start() in edges:
                    yield Mention(minus.start(), end, f"-{value}", (*kind[:2], "negative"))
            if _PADDED.fullmatch(text, start, end):
                yield Mention(start, end, text[start:end], (*kind, "padded"))

    def _values(self, amount: Decimal) -> list[str]:
        """Programs that have 20.0 as a price still have 3 as a count, so both are offered."""
        plain = f"{amount if self.conventions.keeps_zeros else amount.normalize():f}"
        places = self.conventions.least_places
        is_short = len(plain.partition(".")[2]) < places
        return [plain, f"{amount:.{places}f}"] if is_short else [plain]

    def swap(self, used: Sequence[Mention], rng: Random) -> Mapping[Mention, Replacement]:
        return swap_values(used, rng, lambda mention: self._another(mention, rng))

    def _another(self, mention: Mention, rng: Random) -> Replacement | None:
        if {"unit", "padded"} & set(mention.kind):  # a mention does not say what its unit was
            return None
        old, conventions = Decimal(mention.value), self.conventions
        is_fraction = "percent" in mention.kind and conventions.percent_is_fraction
        amount = like(abs(old) * (100 if is_fraction else 1), mention.kind, rng)
        locale = rng.choice(conventions.locales)
        for phrase in phrases_for(amount, mention.kind, locale, conventions.decimal_mark, rng):
            wanted = (amount / 100 if is_fraction else amount).copy_sign(old)
            values = [
                each.value
                for each in self.mentions(phrase)
                if each.end - each.start == len(phrase) and Decimal(each.value) == wanted
            ]
            if values:
                return Replacement(phrase, values[-1 if "." in mention.value else 0])
        return None
