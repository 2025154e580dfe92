"""Types dates as people do."""

from collections.abc import Iterator
from random import Random

from babel.dates import format_date, format_skeleton

from semisup_parsing.linkers.number_phrases import english_ordinal
from semisup_parsing.linkers.periods import Period

_ISO = {"day": "yyyy-MM-dd", "month": "yyyy-MM", "year": "yyyy"}
_SKELETONS = {"day": ["yMMMd", "yMMMMd"], "month": ["yMMM", "yMMMM"], "year": ["y"]}
_ENGLISH_DAYS = ["d MMMM y", "d MMM y", "MMMM '{}', y", "'{}' MMMM y", "'the {} of' MMMM y"]


def phrases_for(period: Period, locale: str, is_day_first: bool, rng: Random) -> Iterator[str]:
    """One way to type a day, a month or a year, and then its ISO form as a last resort."""
    day, unit = period.first, period.unit
    patterns = [_ISO[unit], "d/M/y" if is_day_first else "M/d/y"] if unit == "day" else []
    if unit == "day" and locale == "en":
        patterns += [pattern.format(english_ordinal(day.day)) for pattern in _ENGLISH_DAYS]
    place = rng.randrange(len(patterns) + 2)
    if place < len(patterns):
        phrase = format_date(day, patterns[place], locale)
    else:
        phrase = format_skeleton(rng.choice(_SKELETONS[unit]), day, locale=locale)
    phrase = phrase.partition("\u202f")[0]  # CLDR ends some dates with a short word for "year"
    yield phrase.lower() if rng.random() < 0.25 else phrase
    yield format_date(day, _ISO[unit], locale)
