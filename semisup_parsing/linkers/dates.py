"""The linker of dates."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from random import Random
from typing import Optional

import regex
from babel.dates import get_date_format
from more_itertools import map_reduce

from semisup_parsing.errors import InputError
from semisup_parsing.languages.tokens import word_edges
from semisup_parsing.linkers.clock import Timed, read_times
from semisup_parsing.linkers.conventions import Change, ConventionalLinker, Conventions
from semisup_parsing.linkers.date_phrases import phrases_for
from semisup_parsing.linkers.linker import Linker, Mention, Replacement
from semisup_parsing.linkers.periods import Dated, Period, read_periods
from semisup_parsing.linkers.swapping import SWAP_CHANCE, outermost

_ISO = "{year:04}-{month:02}-{day:02}"
_FORMATS = [
    _ISO,
    *(_ISO + time for time in (" {time}", "T{time}", "T{time}Z", " 00:00:00", "T00:00:00")),
    *(
        mark.join(f"{{{part}{padding * (part != 'year')}}}" for part in parts.split())
        for parts in ("year month day", "month day year", "day month year")
        for mark, padding in (("/", ":02"), ("-", ":02"), (".", ":02"), ("", ":02"), ("/", ""))
    ),
]
_MOMENT_FORMATS = [
    f"%Y-%m-%d{time}" for time in (" %H:%M:%S", "T%H:%M:%S", "T%H:%M:%SZ", " %H:%M", "T%H:%M")
]
_WIDEST_GAP = len(", at ")
"""Between a day and its time, for them to be one stretch."""
_MONTH_FORMAT = "{year:04}-{month:02}"
_DIRECTIVES = {"year": "%Y", "month": "%m", "day": "%d", "time": "%H:%M:%S"}
_FURTHEST_SWAP = 2_000
"""In days."""


@dataclass(frozen=True)
class DateConventions(Conventions):
    is_day_first: bool = False
    format: str = _ISO
    has_months: bool = False
    """Whether programs have values such as 2026-03."""
    moment_format: str | None = None
    """Where programs have a day and a time of day in one value."""


@Linker.register("dates")
class Dates(ConventionalLinker[DateConventions]):
    """Relative dates count from `today`, such as `2026-03-04`, or else from the day of the call."""

    conventions = DateConventions()

    def __init__(self, today: Optional[str] = None) -> None:
        try:
            self._today = None if today is None else date.fromisoformat(today)
        except ValueError:
            raise InputError(f"`today` must be a day such as 2026-03-04, not {today!r}") from None

    def usual(self, locales: tuple[str, ...]) -> DateConventions:
        return DateConventions(locales, get_date_format("short", locales[0]).pattern[0] == "d")

    def choices(self) -> Iterator[list[Change]]:
        # Where the labels fit either order of day and month, the usual one stays.
        yield [{"format": format} for format in _FORMATS]
        yield [
            {"format": format, "is_day_first": is_day_first}
            for format in _FORMATS
            for is_day_first in (False, True)
        ]
        yield [{"has_months": True}]
        yield [
            {"moment_format": format, "is_day_first": is_day_first}
            for format in _MOMENT_FORMATS
            for is_day_first in (False, True)
        ]

    def periods(self, text: str) -> list[Dated]:
        read = (each for locale in self.conventions.locales for each in self._read(text, locale))
        return [each for each in read if {each.start, each.end} <= word_edges(text)]

    def mentions(self, text: str) -> list[Mention]:
        found = self.periods(text)
        mentions = [
            Mention(start, end, value, ("date", role), is_exact)
            for start, end, period, is_exact in found
            for role, value in self._values(period).items()
        ]
        if format := self.conventions.moment_format:
            days = [each for each in found if each.period.unit == "day"]
            mentions += [self._moment(each, days, format) for each in read_times(text)]
        return list(dict.fromkeys(mentions))

    def _moment(self, timed: Timed, days: Sequence[Dated], format: str) -> Mention:
        """The time on the nearest day that is said, or else today."""

        def gap(day: Dated) -> int:
            return max(day.start - timed.end, timed.start - day.end)

        start, end, time, is_exact = timed
        today = Dated(start, end, Period.around(self._current_day, "day"))
        day = min(days, key=gap, default=today)
        if gap(day) <= _WIDEST_GAP:
            start, end = min(start, day.start), max(end, day.end)
        value = datetime.combine(day.period.first, time).strftime(format)
        return Mention(start, end, value, ("date", "moment", timed.half), is_exact and day.is_exact)

    @property
    def _current_day(self) -> date:
        return self._today or date.today()

    def _read(self, text: str, locale: str) -> Sequence[Dated]:
        return read_periods(text, locale, self._current_day, self.conventions.is_day_first)

    def _values(self, period: Period) -> dict[str, str]:
        def written(day: date, time: str, format: str = self.conventions.format) -> str:
            return format.format(year=day.year, month=day.month, day=day.day, time=time)

        first, last = written(period.first, "00:00:00"), written(period.last, "23:59:59")
        if first == last:
            return {"day": first}
        values = {"first": first, "last": last}
        if self.conventions.has_months and period.unit == "month":
            values["month"] = written(period.first, "", _MONTH_FORMAT)
        return values

    def swap(self, used: Sequence[Mention], rng: Random) -> Mapping[Mention, Replacement]:
        """All dates move by as many days, so that a range stays in order."""
        if any("moment" in each.kind for each in used):
            return {}
        shift = timedelta(rng.randint(-_FURTHEST_SWAP, _FURTHEST_SWAP))
        swaps: dict[Mention, Replacement] = {}
        stretches = map_reduce(outermost(used), lambda mention: mention.start).values()
        for mentions in stretches if rng.random() < SWAP_CHANCE else ():
            if not (old := self._period_of(mentions)) or not 1600 < old.first.year < 2090:
                return {}
            new = Period.around(old.first + shift, old.unit)
            phrase, values = self._phrase(new, rng), self._values(new)
            swaps |= {each: Replacement(phrase, values[each.kind[1]]) for each in mentions}
        changes = {(mention.value, replacement.value) for mention, replacement in swaps.items()}
        is_one_to_one = len(changes) == len(dict(changes)) == len({new for _, new in changes})
        return swaps if is_one_to_one else {}

    def _period_of(self, mentions: Sequence[Mention]) -> Period | None:
        """The day, month or year that gives these values."""
        wanted = {(mention.kind[1], mention.value) for mention in mentions}
        format = _MONTH_FORMAT if mentions[0].kind[1] == "month" else self.conventions.format
        directives = regex.sub(r"\{(\w+)[^}]*\}", lambda part: _DIRECTIVES[part[1]], format)
        day = datetime.strptime(mentions[0].value, directives).date()
        is_short = mentions[0].end - mentions[0].start <= len("2026年")
        units = ("day", "year", "month") if is_short else ("day", "month", "year")
        periods = (Period.around(day, unit) for unit in units)
        return next((each for each in periods if wanted <= self._values(each).items()), None)

    def _phrase(self, period: Period, rng: Random) -> str:
        locale = rng.choice(self.conventions.locales)
        for phrase in phrases_for(period, locale, self.conventions.is_day_first, rng):
            if [each[:3] for each in self._read(phrase, locale)] == [(0, len(phrase), period)]:
                break
        return phrase
