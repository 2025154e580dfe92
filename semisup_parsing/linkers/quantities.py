"""Reads the numbers in a text, in digits or in words."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cache

import regex
from babel.numbers import get_decimal_symbol

from semisup_parsing.languages.tokens import LETTER, WORD_EDGE
from semisup_parsing.linkers.locales import any_of
from semisup_parsing.linkers.number_words import Quantity, read_words, scales

_FLAGS = regex.VERSION1 | regex.IGNORECASE | regex.VERBOSE
_MOST_DIGITS = 24
_LARGEST_SCALED = 10**9
# Digits with single marks between them. Three parts with dashes or slashes are a date or a code.
_RUN = regex.compile(
    rf"""
    \d+(?:[-/]\d+){{2,}} (*SKIP)(*FAIL)
    | (?<!{LETTER}) (?: (?<![\w.,)])\.(?=\d) )? \d+ (?:[.,'’]\d+)*
    """,
    _FLAGS,
)
_SPACED = regex.compile(r"(?<![\w.,])[1-9]\d{0,2}(?:\p{Zs}\d{3})+(?:[.,]\d+)?(?!\w)")
_GROUPED = {
    mark: regex.compile(rf"[1-9]\d{{0,2}}(?:[{others}]\d\d\d?)*[{others}]\d{{3}}(?:[{mark}]\d+)?")
    for mark, others in ((".", ",'’"), (",", ".'’"))
}
_PLAIN = regex.compile(r"\d*[.,]?\d+")
_LISTED = regex.compile(r"\d+(?:\.\d+)?")
_SUFFIX = regex.compile(rf"\s?%|{LETTER}+", _FLAGS)
_ORDINAL_SUFFIX = regex.compile(r"st|nd|rd|th|[ºª]|e|er|re|[eè]me|ten?|ste|de", _FLAGS)
_CURRENCY = regex.compile(r"\p{Sc}\s?", regex.REVERSE)
_ARTICLE = regex.compile(r"\b(?:(half\s+)?a|(half))\s+", regex.REVERSE | regex.IGNORECASE)
_DOZEN = regex.compile(r"\bdozen\b", regex.IGNORECASE)
_UNITS_TOO = {"m", "b", "t"}
"""`5m` may be five million or five metres."""


def usual_decimal_mark(locales: tuple[str, ...]) -> str:
    return "," if get_decimal_symbol(locales[0]) == "," else "."


def read_quantities(text: str, locales: tuple[str, ...], decimal_mark: str) -> Iterator[Quantity]:
    """Without their signs. Where there are two readings, both are given."""
    words = (each for locale in locales for each in read_words(text, locale))
    dozens = (
        Quantity(each.start(), each.end(), Decimal(12), ("words",))
        for each in _DOZEN.finditer(text)
    )
    scaled_until = 0
    for quantity in sorted({*_read_digits(text, decimal_mark), *words, *dozens}):
        if quantity.start < scaled_until:
            continue
        for reading in _with_scale(text, _with_article(text, quantity), locales):
            if reading.amount != quantity.amount:
                scaled_until = reading.end
            yield _with_currency(text, reading)


def _read_digits(text: str, decimal_mark: str) -> Iterator[Quantity]:
    spaced = list(_SPACED.finditer(text))
    for run in spaced:
        yield from _amounts(run.start(), regex.sub(r"\s", "'", run[0]), decimal_mark)
    # "3 100" may be two numbers, but "3 000" and "3 100 500" are not.
    whole = [run for run in spaced if len(parts := run[0].split()) > 2 or parts[1][0] == "0"]
    for run in _RUN.finditer(text):
        if not any(each.start() <= run.start() < each.end() for each in whole):
            yield from _amounts(run.start(), run[0], decimal_mark)


def _amounts(start: int, run: str, decimal_mark: str) -> Iterator[Quantity]:
    def quantity(digits: str, first: int = 0, after: int = len(run)) -> Iterator[Quantity]:
        if len(digits) <= _MOST_DIGITS:
            yield Quantity(start + first, start + after, Decimal(digits), ("digits",))

    is_plain = _PLAIN.fullmatch(run)
    if is_plain and (run.isdecimal() or decimal_mark in run):
        yield from quantity(run.replace(",", "."))
        return
    for mark in sorted(_GROUPED, key=lambda mark: mark != decimal_mark):
        if _GROUPED[mark].fullmatch(run):
            yield from quantity(regex.sub(rf"[^\d{mark}]", "", run).replace(",", "."))
            return
    if is_plain:
        yield from quantity(run.replace(",", "."))
    if "," in run:  # a list, as in 4,5
        for part in _LISTED.finditer(run):
            yield from quantity(part[0], *part.span())


def _with_article(text: str, quantity: Quantity) -> Quantity:
    """As in "a hundred" or "half a million"."""
    start, end, amount, form = quantity
    is_scale = form == ("words",) and text[start:end].lower().split()[0] in scales("en")
    if is_scale and (article := _ARTICLE.match(text, 0, start)):
        return Quantity(article.start(), end, amount / 2 if any(article.groups()) else amount, form)
    return quantity


def _with_scale(text: str, quantity: Quantity, locales: tuple[str, ...]) -> Iterator[Quantity]:
    """The stretch also takes in the rest of its last token, such as a unit."""
    start, end, amount, form = quantity
    pattern, sizes = _scale_pattern(locales)
    can_grow = form != ("ordinal",) and 0 < amount < _LARGEST_SCALED
    scale = pattern.match(text, end) if can_grow else None
    if scale:
        scaled = amount * sizes[_folded(scale[1])]
        yield from _with_scale(
            text, Quantity(start, scale.end(), scaled.normalize(), form), locales
        )
    if scale and scale[1].lower() not in _UNITS_TOO:
        return
    if suffix := _SUFFIX.match(text, end):
        if suffix[0].endswith("%"):
            form = (*form, "percent")
        else:
            form = ("ordinal",) if _ORDINAL_SUFFIX.fullmatch(suffix[0]) else (*form, "unit")
        end = suffix.end()
    yield Quantity(start, end, amount, form)


def _with_currency(text: str, quantity: Quantity) -> Quantity:
    if quantity.form == ("digits",) and (sign := _CURRENCY.match(text, 0, quantity.start)):
        return quantity._replace(start=sign.start(), form=("digits", "money"))
    return quantity


@cache
def _scale_pattern(locales: tuple[str, ...]) -> tuple[regex.Pattern, dict[str, int]]:
    sizes = {word: size for code in locales[::-1] for word, size in scales(code).items()}
    pattern = rf"\s?({any_of(sizes)}){WORD_EDGE}(?!['’-]\p{{L}})"
    folded = {_folded(word): size for word, size in sizes.items()}
    return regex.compile(pattern, regex.VERSION1 | regex.IGNORECASE), folded


def _folded(word: str) -> str:
    """As the pattern ignores case: Turkish has İ for i, and I for ı."""
    return word.replace("İ", "i").replace("ı", "i").casefold()
