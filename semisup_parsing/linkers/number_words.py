"""Numbers in words: text2num reads the languages that it knows, and CLDR spells all of them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import regex
from babel import Locale
from text_to_num import find_numbers
from unicode_rbnf import FormatPurpose, RbnfEngine
from unicode_rbnf.engine import RbnfError

from semisup_parsing.languages.tokens import word_spans
from semisup_parsing.linkers.spelling import key_of

_TEXT2NUM_LOCALES = {"da", "de", "en", "es", "fr", "it", "nl", "pt"}
_MOST_WORDS = 6
_SCALE_PATTERN = regex.compile(r"(0+)\s*(\p{L}[\p{L}\p{M}]*)(?:'\.')?")
_MORE_SCALES = {"en": {"dozen": 12, "hundred": 100, "grand": 10**3, "mn": 10**6, "bn": 10**9}}


class Quantity(NamedTuple):
    start: int
    end: int
    amount: Decimal
    form: tuple[str, ...]


class _Word(NamedTuple):
    """A token as text2num wants it."""

    word: str

    def text(self) -> str:
        return self.word

    def nt_separated(self, previous: object) -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return self.word == "o"  # zero, but only in telephone numbers


def read_words(text: str, locale: str) -> Iterator[Quantity]:
    spans = word_spans(text)
    words = [text[start:end].lower() for start, end in spans]
    read = _by_text2num if locale in _TEXT2NUM_LOCALES else _by_spellings
    for first, after, amount, is_ordinal in read(words, locale):
        form = "ordinal" if is_ordinal else "words"
        yield Quantity(spans[first][0], spans[after - 1][1], amount, (form,))


def _by_text2num(words: Sequence[str], locale: str) -> Iterator[tuple[int, int, Decimal, bool]]:
    tokens = list(map(_Word, words))
    found = find_numbers(tokens, locale, 0)
    # "one hundred and two hundred" is not 102 and 100: part them at the word that is no number.
    if clashes := [first for first, second in pairwise(found) if first.end == second.start]:
        for clash in clashes:
            for place in reversed(range(clash.start, clash.end)):
                if words[place].isalpha() and not find_numbers([tokens[place]], locale, 0):
                    if clash.value == int(clash.value):
                        tokens[place] = _Word(",")
                    break
        found = find_numbers(tokens, locale, 0)
    for each in found:
        yield each.start, each.end, Decimal(str(each.value)).normalize(), each.is_ordinal


def _by_spellings(words: Sequence[str], locale: str) -> Iterator[tuple[int, int, Decimal, bool]]:
    known, keys, first = _numbers_by_key(locale), list(map(key_of, words)), 0
    while first < len(keys):
        for after in range(min(first + _MOST_WORDS, len(keys)), first, -1):
            if all(keys[first:after]) and (number := known.get("".join(keys[first:after]))):
                yield first, after, Decimal(number[0]), number[1]
                break
        first = after


@cache
def _numbers_by_key(locale: str) -> dict[str, tuple[int, bool]]:
    ordinals = [(number, True) for number in range(1, 101)]
    cardinals = [(number, False) for number in (*range(1000), *range(1000, 10_000, 100))]
    return {
        key_of(spelling): (number, is_ordinal)
        for number, is_ordinal in ordinals + cardinals
        for spelling in spellings(number, locale, is_ordinal)
    }


def spellings(number: int, locale: str, is_ordinal: bool = False) -> list[str]:
    """In each case and gender, the plainest first. None, if CLDR has no rules for them."""
    purpose = FormatPurpose.ORDINAL if is_ordinal else FormatPurpose.CARDINAL
    with suppress(ValueError, RbnfError):
        spelled = _engine(locale).format_number(number, purpose=purpose)
        return list(dict.fromkeys([spelled.text, *sorted(spelled.text_by_ruleset.values())]))
    return []


_engine = cache(RbnfEngine.for_language)


@cache
def scales(locale: str) -> dict[str, int]:
    """What multiplies the number before it, such as `k`, `million`, `Mio` or `万`."""
    found = {"k": 1000} | _MORE_SCALES.get(locale, {})
    for by_plural in Locale.parse(locale).compact_decimal_formats.values():
        for patterns in by_plural.values():
            for size, pattern in patterns.items():
                if parts := _SCALE_PATTERN.fullmatch(pattern.pattern):
                    found.setdefault(parts[2].lower(), int(size) // 10 ** (len(parts[1]) - 1))
    return found
