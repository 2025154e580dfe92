"""The linker of the parts of dates and times, for programs such as `date(2026, 3, 4)`."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any, Optional, Self

from semisup_parsing.linkers.clock import read_times
from semisup_parsing.linkers.dates import Dates
from semisup_parsing.linkers.linker import Label, Linker, Mention
from semisup_parsing.linkers.locales import locales_of
from semisup_parsing.linkers.signs import FEWEST_SIGNS, given_values

_OF_A_PERIOD = {"year": ("year",), "month": ("year", "month"), "day": ("year", "month", "day")}
_OF_A_TIME = ("hour", "minute")


@Linker.register("parts")
class Parts(Linker):
    """Finds nothing unless the labels have parts that are not typed, such as 15 for "3pm"."""

    def __init__(self, today: Optional[str] = None) -> None:
        self._dates = Dates(today)
        self._widths: dict[str, int] = {}

    def observe(self, labels: Sequence[Label]) -> dict[str, Any]:
        locales = list(locales_of(labels))
        reader = self.knowing({"locales": locales, "widths": {}})
        given = list(given_values(labels, locales, reader._in_each_width))
        uses = {(each.part, each.value) for each, _ in given}
        signs = {(each.part, int(each.value)) for each, is_sign in given if is_sign}
        widths = {
            part: 2 if any(own == part and _is_padded(value) for own, value in uses) else 1
            for sort in (_OF_A_PERIOD["day"], _OF_A_TIME)
            if sum(part in sort for part, _ in signs) >= FEWEST_SIGNS
            for part in sort
            if any(own == part for own, _ in uses)
        }
        return {"locales": locales, "widths": widths}

    def knowing(self, observed: dict[str, Any]) -> Self:
        linker = copy(self)
        linker._dates = self._dates.as_usual_in(observed["locales"])
        linker._widths = observed["widths"]
        return linker

    def mentions(self, text: str) -> list[Mention]:
        return [
            each._replace(value=each.value.zfill(width))
            for each in (self._parts(text) if self._widths else ())
            if (width := self._widths.get(each.part))
        ]

    def _in_each_width(self, text: str) -> Iterator[Mention]:
        """A program has May as 5 or as 05."""
        for each in self._parts(text):
            yield from {each, each._replace(value=each.value.zfill(2))}

    def _parts(self, text: str) -> Iterator[Mention]:
        for start, end, period, is_exact in self._dates.periods(text):
            for part in _OF_A_PERIOD.get(period.unit, ()):
                value = str(getattr(period.first, part))
                yield Mention(start, end, value, (part,), is_exact, part=part)
        for at in read_times(text):
            for part in _OF_A_TIME:
                value = str(getattr(at.time, part))
                yield Mention(at.start, at.end, value, (part, at.half), at.is_exact, part=part)


def _is_padded(value: str) -> bool:
    return value != str(int(value))
