"""The days that the dates in a text stand for. dateparser works out the relative ones."""

import calendar
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache, lru_cache
from string import ascii_letters
from threading import Lock
from typing import NamedTuple, Self

import regex

from semisup_parsing.linkers.date_patterns import DatePatterns

_PARSER_LOCK = Lock()
_patterns = cache(DatePatterns)


class Period(NamedTuple):
    first: date
    last: date

    @classmethod
    def of(cls, year: int, month: int | None = None, day: int | None = None) -> Self:
        if month is None:
            return cls(date(year, 1, 1), date(year, 12, 31))
        if day is None:
            return cls(date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1]))
        return cls(date(year, month, day), date(year, month, day))

    @classmethod
    def around(cls, day: date, unit: str) -> Self:
        if unit == "week":
            monday = day - timedelta(day.weekday())
            return cls(monday, monday + timedelta(6))
        return cls.of(*(day.year, day.month, day.day)[: {"year": 1, "month": 2}.get(unit, 3)])

    @property
    def unit(self) -> str:
        return next(
            unit
            for unit in ("day", "week", "month", "year")
            if self == self.around(self.first, unit)
        )


class Dated(NamedTuple):
    start: int
    end: int
    period: Period
    is_exact: bool = True


@lru_cache(maxsize=1024)
def read_periods(text: str, locale: str, today: date, is_day_first: bool) -> Sequence[Dated]:
    """Cached, since the labels are read once for each format that they might have."""
    found: list[Dated] = []
    year = today.year
    # From the end, since "from 3 May to 7 June 2020" has its year only there.
    for match in reversed(_patterns(locale).matches(text)):
        own_year = _year(match["year"], today) if match["year"] else year
        if match["month"]:
            year = own_year
        with suppress(ValueError, OverflowError):  # no such day
            if match["relative"] or match["weekday"]:
                found.append(Dated(match.start(), match.end(), _from_today(match, locale, today)))
            elif match["first"]:
                found.append(_in_either_order(match, own_year, is_day_first))
            else:
                found += _by_parts(match, own_year, _patterns(locale))
    return sorted(found)


def _from_today(match: regex.Match, locale: str, today: date) -> Period:
    patterns = _patterns(locale)
    if match["weekday"]:
        ahead = (_number(match["weekday"], patterns.weekdays) - today.isoweekday()) % 7
        return Period.around(today + timedelta(ahead), "day")
    phrase = match["relative"]
    if count := match["count"]:
        phrase = phrase.replace(count, str(_number(count, patterns.days | {"a": 1})), 1)
    return _relative(" ".join(phrase.lower().split()), locale, today)


def _in_either_order(match: regex.Match, year: int, is_day_first: bool) -> Dated:
    month, day = int(match["first"]), int(match["second"])
    if is_day_first:
        month, day = day, month
    period = Period.of(year, month, day) if month <= 12 else Period.of(year, day, month)
    return Dated(match.start(), match.end(), period, is_exact=month <= 12 and bool(match["year"]))


def _by_parts(match: regex.Match, year: int, patterns: DatePatterns) -> Iterator[Dated]:
    start, end = match.span()
    month = _number(match["month"], patterns.months) if match["month"] else None
    day = _number(match["day"], patterns.days) if match["day"] else None
    if match["opening"]:
        opening = Period.of(year, month, int(match["opening"].rstrip(ascii_letters)))
        yield Dated(match.start("opening"), match.end("opening"), opening, is_exact=False)
        start = match.start("day")
    is_bare = match[0] == match["month"]
    # By itself, "may" or "mar" is seldom a month, unless it has a capital in mid-sentence.
    if not is_bare or len(match[0]) > 3 or (match[0].istitle() and start):
        yield Dated(start, end, Period.of(year, month, day), is_exact=not is_bare)


def _number(text: str, numbers: dict[str, int]) -> int:
    return numbers.get(" ".join(text.lower().split())) or int(text)


def _year(digits: str, today: date) -> int:
    """Two digits are the year that is at most 20 ahead."""
    latest = today.year + 20
    return int(digits) if len(digits) > 2 else latest - (latest - int(digits)) % 100


@lru_cache(maxsize=4096)
def _relative(phrase: str, locale: str, today: date) -> Period:
    from dateparser.date import DateDataParser

    settings = {"RELATIVE_BASE": datetime.combine(today, time(12))}
    with _PARSER_LOCK:  # dateparser's caches are shared
        parsed = DateDataParser(languages=[locale], settings=settings).get_date_data(phrase)
    if parsed.date_obj is None:
        raise ValueError(phrase)
    # "2 weeks ago" is a day, but "last week" is all seven.
    is_counted = any(map(str.isdigit, phrase))
    return Period.around(parsed.date_obj.date(), "day" if is_counted else parsed.period)
