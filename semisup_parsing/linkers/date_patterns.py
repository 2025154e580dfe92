"""Where a text has dates, by dateparser's words for them in its language."""

import calendar
from contextlib import suppress
from importlib import import_module
from typing import Any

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
_has_digit = regex.compile(r"\d").search
# In these scripts a cue is not a word by itself.
_has_hidden_cue = regex.compile(r"\p{Han}|\p{Hiragana}|\p{Thai}|\p{Hangul}").search
_FILLERS = ["of", "the", "de", "del", "di"]
_RANGE_WORDS = ["to", "and", "or", "through", "until", "till", "al", "y", "au", "et", "bis", "und"]


def _vocabulary(locale: str) -> dict[str, Any]:
    """dateparser's words for months, days and relative dates. Empty if it has none."""
    with suppress(ModuleNotFoundError):
        return import_module(f"dateparser.data.date_translation_data.{locale}").info
    return {}


class DatePatterns:
    """
    A match has the groups `year`, `month` and `day`; `first` and `second` for a day and a month in
    either order; `opening` for the 3 of "3 to 7 May"; `weekday`; or `relative`, with its `count`.
    """

    def __init__(self, locale: str) -> None:
        words = _vocabulary(locale)
        self.months = _numbered([words.get(month, []) for month in _MONTHS])
        self.weekdays = _numbered([[max(words.get(day, [""]), key=len)] for day in _WEEKDAYS])
        self.days = _numbered(
            [spellings(n, locale) + spellings(n, locale, is_ordinal=True) for n in range(1, 100)]
        )
        self.days |= {word.replace("-", " "): number for word, number in self.days.items()}
        self._relatives = [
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
            self._relatives += ["tonight", "last night"]
            self._counted.append(("", " (?:day|week|month|year)s? from now"))

        units = [word for unit in ("day", "week", "month", "year") for word in words.get(unit, [])]
        counted = ["".join(pair).lower() for pair in self._counted]
        phrases = [*self.months, *self.weekdays, *self._relatives, *counted]
        self._cues = {max(_WORD.findall(each.lower()), key=len, default="") for each in phrases}
        self._cues |= {unit for unit in units if len(unit) > 2}
        self._in_digits = _compiled(self._numeric_patterns())
        self._any = _compiled(self._worded_patterns() + self._numeric_patterns())

    def matches(self, text: str) -> list[regex.Match]:
        """Most texts have no date, and are seen to have none by their words alone."""
        has_cue = not self._cues.isdisjoint(_WORD.findall(text.lower()))
        if has_cue or (_has_digit(text) and self._in_digits.search(text)) or _has_hidden_cue(text):
            return list(self._any.finditer(text))
        return []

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
        # None is a part of a longer number, though years may be listed with commas.
        return [
            rf"(?<!\d[./:]|\b\d{{1,3}},){pattern}(?![.,/:]\d(?!\d{{3}}\b))" for pattern in patterns
        ]

    def _worded_patterns(self) -> list[str]:
        gap = rf"(?:[\s,./-]{{0,3}}(?:{any_of(_FILLERS)}\s+)?)"
        spelled = any_of(word for word, number in self.days.items() if number <= 31)
        day = rf"(?P<day>\d\d?(?!\d)|{spelled})(?:st|nd|rd|th|er|[ºo])?"
        month = rf"(?P<month>{any_of(word for word in self.months if not word[0].isdigit())})"
        year = r"(?:(?P<year>[12]\d{3})|['’](?P<year>\d\d))"
        count = rf"\d{{1,4}}|a|{any_of(self.days)}"
        endings = map_reduce(self._counted, lambda pair: pair[0], lambda pair: pair[1])
        counted = [
            f"{before}(?P<count>{count})(?:{'|'.join(sorted(after, key=len, reverse=True))})"
            for before, after in endings.items()
        ]
        until = rf"\s?[-–]\s?|\s{any_of(_RANGE_WORDS)}\s(?:the\s)?"
        opening = rf"(?:(?P<opening>\d\d?(?:st|nd|rd|th)?)\.?(?:{until}))?"
        return [
            rf"(?P<relative>{any_of(self._relatives)}|{'|'.join(counted) or '(?!)'})",
            rf"(?P<day>\d\d?)-{month}-(?P<year>\d\d)",
            rf"(?:the\s+)?{opening}{day}{gap}{month}(?:{gap}{year})?",
            rf"{month}{gap}{year}",
            rf"{month}{gap}{day}(?:{gap}{year})?",
            month,
            rf"(?P<weekday>{any_of(self.weekdays)})(?!,?\s+(?:the\s+)?(?:\d|{month}\W+\d))",
        ]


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
