"""The linker of lengths of time, for programs that count them in one unit."""

from collections.abc import Iterator, Sequence
from copy import copy
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple, Self

import regex
from babel.units import format_unit

from semisup_parsing.languages.tokens import word_edges
from semisup_parsing.linkers.linker import Label, Linker, Mention
from semisup_parsing.linkers.locales import ENGLISH, any_of, locales_of
from semisup_parsing.linkers.quantities import read_quantities, usual_decimal_mark
from semisup_parsing.linkers.signs import FEWEST_SIGNS, given_values

_SECONDS = {
    "millisecond": Decimal("0.001"),
    "second": Decimal(1),
    "minute": Decimal(60),
    "hour": Decimal(3_600),
    "day": Decimal(86_400),
    "week": Decimal(604_800),
}
_MOST_PLACES = 2
_FLAGS = regex.VERSION1 | regex.IGNORECASE
_BEFORE_A_UNIT = regex.compile(r"(?P<half>\s+and\s+a\s+half)?[\s\-]*", _FLAGS).fullmatch
_ARTICLE = regex.compile(
    r"\b(?:(?:an?\s+)?(?P<share>half|quarter)(?:\s+of)?(?:\s+an?)?|an?)[\s\-]+",
    _FLAGS | regex.REVERSE,
).match
_SHARES = {None: Decimal(1), "half": Decimal("0.5"), "quarter": Decimal("0.25")}
_HALF_MORE = regex.compile(r"\s+and\s+a\s+half\b", _FLAGS).match
_BETWEEN_TERMS = regex.compile(r",?\s+(?:(?:and|und|et|y|e|en|og)\s+)?", _FLAGS).fullmatch


class _Term(NamedTuple):
    start: int
    end: int
    seconds: Decimal
    unit: Decimal


@Linker.register("durations")
class Durations(Linker):
    """Finds nothing unless the labels convert some, as with 120 for "two hours"."""

    def __init__(self) -> None:
        self._locales, self._units = ENGLISH, list[str]()

    def observe(self, labels: Sequence[Label]) -> dict[str, Any]:
        locales = list(locales_of(labels))
        in_every_unit = self.knowing({"locales": locales, "units": list(_SECONDS)})
        given = given_values(labels, locales, in_every_unit.mentions)
        signs = {(each.kind[1], each.value) for each, is_sign in given if is_sign}
        units = [unit for unit in _SECONDS if sum(own == unit for own, _ in signs) >= FEWEST_SIGNS]
        return {"locales": locales, "units": units}

    def knowing(self, observed: dict[str, Any]) -> Self:
        linker = copy(self)
        linker._locales, linker._units = tuple(observed["locales"]), observed["units"]
        return linker

    def mentions(self, text: str) -> Iterator[Mention]:
        for start, end, seconds, _ in _sums(text, self._locales) if self._units else ():
            for unit in self._units if {start, end} <= word_edges(text) else ():
                value = f"{(seconds / _SECONDS[unit]).normalize():f}"
                if len(value.partition(".")[2]) <= _MOST_PLACES:
                    yield Mention(start, end, value, ("duration", unit))


def _sums(text: str, locales: tuple[str, ...]) -> list[_Term]:
    """Terms in ever smaller units are one, as in "1 hour and 20 minutes"."""
    sums: list[_Term] = []
    for term in _terms(text, locales):
        if sums and sums[-1].unit > term.unit and _BETWEEN_TERMS(text, sums[-1].end, term.start):
            earlier = sums.pop()
            term = term._replace(start=earlier.start, seconds=earlier.seconds + term.seconds)
        sums.append(term)
    return sums


def _terms(text: str, locales: tuple[str, ...]) -> Iterator[_Term]:
    if not (matches := list(_unit_pattern(locales).finditer(text))):
        return
    mark = usual_decimal_mark(locales)
    # Of two readings the later is kept, so that "5m" is not five million.
    quantities = {each.start: each for each in read_quantities(text, locales, mark)}
    for match in matches:
        first, end = match.span()
        near = next((each for each in reversed(quantities.values()) if each.start < first), None)
        gap = near and _BEFORE_A_UNIT(text, min(near.end, first), first)
        if near and gap and "ordinal" not in near.form:
            start, amount = near.start, near.amount + _SHARES["half"] * bool(gap["half"])
        elif article := _ARTICLE(text, 0, first):
            start, amount = article.start(), _SHARES[article["share"] and article["share"].lower()]
        else:
            continue
        if half_more := _HALF_MORE(text, end):
            end, amount = half_more.end(), amount + _SHARES["half"]
        unit = _SECONDS[str(match.lastgroup)]
        yield _Term(start, end, amount * unit, unit)


@cache
def _unit_pattern(locales: tuple[str, ...]) -> regex.Pattern:
    """CLDR's names for each unit, in a group of its name."""

    def names(unit: str) -> Iterator[str]:
        for locale in locales:
            for length in ("long", "short", "narrow"):
                for count in (1, 2, 5):
                    typed = format_unit(count, f"duration-{unit}", length, locale=locale)
                    yield (name := typed.replace(str(count), "").strip().rstrip("."))
                    if locale == "en" and length == "short":
                        yield f"{name}s"

    groups = (f"(?P<{unit}>{any_of(filter(str.isalpha, names(unit)))})" for unit in _SECONDS)
    return regex.compile(rf"(?<!\p{{L}})(?:{'|'.join(groups)})(?!\p{{L}})", _FLAGS)
