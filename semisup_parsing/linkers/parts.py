"""The linker of the parts of dates and times, for programs such as `date(2026, 3, 4)`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any, Optional, Self

from semisup_parsing.linkers.clock import read_times
from semisup_parsing.linkers.dates import Dates
from semisup_parsing.linkers.linker import Label, Linker, Mention
from semisup_parsing.linkers.locales import locales_of
from semisup_parsing.linkers.numbers import Numbers

_OF_A_PERIOD = {"year": ("year",), "month": ("year", "month"), "day": ("year", "month", "day")}
_OF_A_TIME = ("hour", "minute")
_WIDTHS = (1, 2)
"""A program has May as 5 or as 05."""
_COMMONPLACE = {0, 1}
"""Programs have these for many reasons."""
_FEWEST_SIGNS = 2


@Linker.register("parts")
class Parts(Linker):
    """Finds nothing unless the labels have parts that are not typed, such as 15 for "3pm"."""

    def __init__(self, today: Optional[str] = None) -> None:
        self._dates = Dates(today)
        self._widths: dict[str, int] = {}

    def observe(self, labels: Sequence[Label]) -> dict[str, Any]:
        locales = list(locales_of(labels))
        reader = self.knowing({"locales": locales, "widths": {}})
        numbers = Numbers().as_usual_in(locales)
        uses, signs = Counter[tuple[str, int]](), set[tuple[str, int]]()
        for utterance, values in (each for each in labels if any(map(str.isdigit, each.values))):
            for each in (each for each in reader._parts(utterance) if each.is_exact):
                widths = [width for width in _WIDTHS if each.value.zfill(width) in values]
                uses.update((each.part, width) for width in widths)
                if widths and not _is_chance(each, numbers.mentions(utterance)):
                    signs.add((each.part, int(each.value)))
        of_times = sum(part in _OF_A_TIME for part, _ in signs)
        counts = {True: of_times, False: len(signs) - of_times}
        widths_by_part = {
            part: max(_WIDTHS, key=lambda width: uses[part, width])
            for part, _ in uses
            if counts[part in _OF_A_TIME] >= _FEWEST_SIGNS
        }
        return {"locales": locales, "widths": widths_by_part}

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

    def _parts(self, text: str) -> Iterator[Mention]:
        for start, end, period, is_exact in self._dates.periods(text):
            for part in _OF_A_PERIOD.get(period.unit, ()):
                value = str(getattr(period.first, part))
                yield Mention(start, end, value, (part,), is_exact, part=part)
        for at in read_times(text):
            for part in _OF_A_TIME:
                value = str(getattr(at.time, part))
                yield Mention(at.start, at.end, value, (part, at.half), at.is_exact, part=part)


def _is_chance(part: Mention, numbers: Iterator[Mention]) -> bool:
    """Whether a program might have its value for another reason."""
    return int(part.value) in _COMMONPLACE or any(each.value == part.value for each in numbers)
