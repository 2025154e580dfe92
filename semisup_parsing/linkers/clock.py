"""Where a text has times of day: in digits in any language, and in English words."""

from collections.abc import Iterator, Sequence
from datetime import time
from functools import cache, lru_cache
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

import regex

from semisup_parsing.languages.tokens import word_edges
from semisup_parsing.linkers.locales import any_of
from semisup_parsing.linkers.number_words import spellings

_CUES = "at by from to till until before after around about between and since for"
_FOLLOWS_A_CUE = regex.compile(rf"(?r)(?:\b{any_of(_CUES.split())}|@)\s*").match
_OPENS_A_RANGE = regex.compile(r"\s*(?:[-–]|to\s)\s*\d").match
_LOWER_CASE = str.maketrans(ascii_uppercase, ascii_lowercase)
"""Which, unlike `str.lower`, moves no offset."""
_MINUTES = {"half": 30, "quarter": 15}


class Timed(NamedTuple):
    start: int
    end: int
    time: time
    is_exact: bool = True

    @property
    def half(self) -> str:
        return "am" if self.time.hour < 12 else "pm"


@cache
def _numbers() -> dict[str, int]:
    spelled = {spellings(number, "en")[0]: number for number in range(1, 60)}
    return spelled | {word.replace("-", " "): number for word, number in spelled.items()}


@cache
def _pattern() -> regex.Pattern:
    hours = any_of(word for word, number in _numbers().items() if number <= 12)
    minutes = any_of(word for word, number in _numbers().items() if number >= 10)
    pattern = rf"""
        (?<!\w|\d[.,:/])
        (?: (?:a\s+)? (?P<offset>half|quarter) \s+ (?:past|after|(?P<to>to)) \s+ )?
        (?: (?:12\s*)? (?:(?P<noon>noon|midday)|(?P<midnight>midnight))
          | (?P<hour>[0-9][0-9]?|{hours})
            (?: (?P<mark>[:.h]) (?P<minute>[0-5][0-9]) (?::(?P<second>[0-5][0-9]))?
              | \s+ (?P<minute>{minutes}) )?
            (?: \s* (?:(?P<clock>o['’]?\s?clock) | (?P<whole_day>h|uhr)) )?
            (?: \s* (?P<half>[ap]) (?:m|\.m\.?)
              | \s+ (?:(?:in\s+the|this)\s+(?P<half>morning|afternoon|evening)
                      | (?:at\s+|to)(?P<half>night)) )? )
        (?!\w|[.,:/][0-9])
    """
    return regex.compile(pattern, regex.VERSION1 | regex.VERBOSE)


@lru_cache(maxsize=1024)
def read_times(text: str) -> Sequence[Timed]:
    """Cached, since the labels are read once for each format that they might have."""
    matches = _pattern().finditer(text.translate(_LOWER_CASE))
    return [
        Timed(match.start(), match.end(), _time(hour, match), is_exact)
        for match in matches
        if set(match.span()) <= word_edges(text)
        for hour, is_exact in _hours(match)
    ]


def _hours(match: regex.Match) -> Iterator[tuple[int, bool]]:
    """From 0 to 23, with whether it is exact. Both halves of the day, where neither is said."""
    if not match["hour"]:
        yield (12 if match["noon"] else 0), True
        return
    hour, half = _number(match["hour"]), match["half"]
    signs = match.group("half", "clock", "whole_day", "offset")
    is_marked = any(signs) or match["mark"] not in (None, ".")
    text, (start, end) = match.string, match.span()
    if hour > 23 or not (is_marked or _FOLLOWS_A_CUE(text, 0, start) or _OPENS_A_RANGE(text, end)):
        return
    if half and 1 <= hour <= 12:
        is_late = 6 <= hour < 12 if half == "night" else half not in ("a", "morning")
        yield hour % 12 + 12 * is_late, True
        return
    yield hour, is_marked
    if 1 <= hour < 12 and not (match["whole_day"] or match["hour"].startswith("0")):
        yield hour + 12, False


def _time(hour: int, match: regex.Match) -> time:
    offset = _MINUTES.get(match["offset"], 0) * (-1 if match["to"] else 1)
    hour, minute = divmod(60 * hour + _number(match["minute"] or "0") + offset, 60)
    return time(hour % 24, minute, int(match["second"] or 0))


def _number(text: str) -> int:
    return int(text) if text.isdigit() else _numbers()[" ".join(text.split())]
