"""Reads the dates in a text. Patterns find them, and dateparser works out relative ones."""

import calendar
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache, lru_cache
from importlib import import_module
from threading import Lock
from typing import Any, NamedTuple, Self

import regex
from more_itertools import map_reduce

from semisup_parsing.languages.tokens import WORD_EDGE
from semisup_parsing.linkers.locales import any_of
from semisup_parsing.linkers.number_words import spellings
from semisup_parsing.linkers.spelling import without_accents

_MONTHS = [month.name.lower() for month in calendar.Month]
_WEEKDAYS = [day.name.lower() for day in calendar.Day]
_IS_OF_DAYS = regex.compile("day|week|month|year").search
_WORD = regex.compile(r"[^\W\d]+")
_has_digit = regex.compile(r"\d|\p{Han}|\p{Hiragana}|\p{Thai}|\p{Hangul}").search
_PARSER_LOCK = Lock()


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
    is_exact: bool


def vocabulary(locale: str) -> dict[str, Any]:
    """dateparser's words for months, days and relative dates. Empty if it has none."""
    with suppress(ModuleNotFoundError):
        return import_module(f"dateparser.data.date_translation_data.{locale}").info
    return {}


class PeriodReader:
    def __init__(self, locale: str) -> None:
        self._locale, words = locale, vocabulary(locale)
        self._months = _numbered([words.get(month, []) for month in _MONTHS])
        self._weekdays = _numbered([[max(words.get(day, [""]), key=len)] for day in _WEEKDAYS])
        self._days = _numbered(
            [spellings(n, locale) + spellings(n, locale, is_ordinal=True) for n in range(1, 100)]
        )
        self._days |= {word.replace("-", " "): number for word, number in self._days.items()}
        self.relatives = [
            phrase
            for sense, phrases in words.get("relative-type", {}).items()
            if _IS_OF_DAYS(sense)
            for phrase in phrases
        ]
        # The patterns before and after the number, as in "in 3 days".
        self._counted = [
            pattern.partition(r"(\d++[.,]?\d*+)")[::2]
            for sense, patterns in words.get("relative-type-regex", {}).items()
            if _IS_OF_DAYS(sense)
            for pattern in patterns
        ]
        if locale == "en":
            self.relatives += ["tonight", "last night"]
            self._counted.append(("", " (?:day|week|month|year)s? from now"))

        units = [word for unit in ("day", "week", "month", "year") for word in words.get(unit, [])]
        phrases = [*self._months, *self._weekdays, *self.relatives]
        self._cues = {max(_WORD.findall(each), key=len, default="") for each in phrases}
        self._cues = self._cues | {unit for unit in units if len(unit) > 2}
        self._in_digits = _compiled(self._numeric_patterns())
        self._in_words = _compiled(self._worded_patterns() + self._numeric_patterns())

    def read(self, text: str, today: date, is_day_first: bool) -> list[Dated]:
        lowered = text.lower()
        has_cue = not self._cues.isdisjoint(_WORD.findall(lowered))
        if not (has_cue or _has_digit(text)):
            return []
        pattern = self._in_words if has_cue or not text.isascii() else self._in_digits
        matches = list(pattern.finditer(text))
        found = []
        for place, match in enumerate(matches):
            # In "from 3 May to 7 June 2020", the year is said once.
            years = (each["year"] for each in matches[place:] if each["year"] and each["month"])
            year = _year(next(years, str(today.year)), today)
            with suppress(ValueError, OverflowError):  # no such day
                found += self._periods(match, year, today, is_day_first)
        return found

    def _periods(
        self, match: regex.Match, year: int, today: date, is_day_first: bool
    ) -> Iterator[Dated]:
        parts = {name: text.lower() for name, text in match.groupdict().items() if text}
        start, is_exact = match.start(), True
        if "weekday" in parts:
            ahead = (_number(parts["weekday"], self._weekdays) - today.isoweekday()) % 7
            period = Period.around(today + timedelta(ahead), "day")
        elif "relative" in parts:
            phrase = parts["relative"]
            if count := parts.get("count"):
                phrase = phrase.replace(count, str(_number(count, self._days | {"a": 1})), 1)
            period = _relative(" ".join(phrase.split()), self._locale, today)
        elif "first" in parts:
            month, day = int(parts["first"]), int(parts["second"])
            if month > 12 or (is_day_first and day <= 12):
                month, day = day, month
            period = Period.of(_year(parts["year"], today) if "year" in parts else year, month, day)
            is_exact = "year" in parts
        else:
            year = _year(parts["year"], today) if "year" in parts else year
            month = _number(parts["month"], self._months) if "month" in parts else None
            day = _number(parts["day"], self._days) if "day" in parts else None
            period = Period.of(year, month, day)
            if "opening" in parts:  # "3 to 7 May"
                opening = Period.of(year, month, int(parts["opening"]))
                yield Dated(*match.span("opening"), opening, is_exact=False)
                start = match.start("day")
            if parts.keys() == {"month"}:
                # By itself, "may" or "mar" is seldom a month.
                if len(match[0]) <= 3 and not (match[0].istitle() and start):
                    return
                is_exact = False
        yield Dated(start, match.end(), period, is_exact)

    def _numeric_patterns(self) -> list[str]:
        year, month, day = r"(?P<year>[12]\d{3})", r"(?P<month>\d\d?)", r"(?P<day>\d\d?)"
        patterns = [
            rf"{year}(?P<mark>[-/.]){month}(?P=mark){day}(?:T[\d:]+Z?)?",
            r"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<year>\d{4}|\d\d)",
            rf"{year}[-/](?P<month>0\d|1[0-2])",
            rf"(?P<month>0?[1-9]|1[0-2])/{year}",
            r"(?P<first>\d\d?)/(?P<second>\d\d?)",
            rf"{year}\s*[年년](?:\s*{month}\s*[月월](?:\s*{day}\s*[日号일])?)?\p{{Hangul}}*",
            rf"{month}\s*[月월](?:\s*{day}\s*[日号일])?\p{{Hangul}}*",
            r"(?<!\p{Sc})(?P<year>1[5-9]\d\d|20\d\d)",
        ]
        return [rf"(?<!\d[.,/:]){pattern}(?![.,/:]\d(?!\d{{3}}\b))" for pattern in patterns]

    def _worded_patterns(self) -> list[str]:
        fillers = any_of(["of", "the", "de", "del", "di"])
        gap = rf"(?:[\s,./-]{{0,3}}(?:{fillers}\s+)?)"
        spelled = any_of(word for word, number in self._days.items() if number <= 31)
        day = rf"(?P<day>\d\d?(?!\d)|{spelled})(?:st|nd|rd|th|er|[ºo])?"
        month = rf"(?P<month>{any_of(word for word in self._months if not word[0].isdigit())})"
        year = r"(?:(?P<year>[12]\d{3})|['’](?P<year>\d\d))"
        count = rf"\d{{1,4}}|a|{any_of(self._days)}"
        endings = map_reduce(self._counted, lambda pair: pair[0], lambda pair: pair[1])
        counted = [
            f"{before}(?P<count>{count})(?:{'|'.join(sorted(after, key=len, reverse=True))})"
            for before, after in endings.items()
        ]
        opening = (
            r"(?:(?P<opening>\d\d?)(?:st|nd|rd|th|\.)?(?:\s?[-–]\s?|\s\p{L}{1,7}\s(?:the\s)?))?"
        )
        return [
            rf"(?P<relative>{any_of(self.relatives)}|{'|'.join(counted) or '(?!)'})",
            rf"(?P<day>\d\d?)-{month}-(?P<year>\d\d)",
            rf"(?:the\s+)?{opening}{day}{gap}{month}(?:{gap}{year})?",
            rf"{month}{gap}{year}",
            rf"{month}{gap}{day}(?:{gap}{year})?",
            month,
            rf"(?P<weekday>{any_of(self._weekdays)})(?!,?\s+(?:the\s+)?(?:\d|{month}\W+\d))",
        ]


_reader_for = cache(PeriodReader)


@lru_cache(maxsize=1024)
def read_periods(text: str, locale: str, today: date, is_day_first: bool) -> Sequence[Dated]:
    """Cached, since the labels are read once for each format that they might have."""
    return _reader_for(locale).read(text, today, is_day_first)


def _compiled(patterns: list[str]) -> regex.Pattern:
    pattern = rf"(?=\w){WORD_EDGE}(?:{'|'.join(patterns)}){WORD_EDGE}"
    return regex.compile(pattern, regex.VERSION1 | regex.IGNORECASE)


def _numbered(synonyms: list[list[str]]) -> dict[str, int]:
    return {
        spelling: number
        for number, words in enumerate(synonyms, start=1)
        for word in filter(None, words)
        for spelling in (word.lower(), without_accents(word.lower()))
    }


def _number(text: str, numbers: dict[str, int]) -> int:
    return numbers.get(" ".join(text.split())) or int(text)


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
