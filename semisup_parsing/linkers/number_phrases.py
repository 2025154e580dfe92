"""Makes up numbers, and types them as people do."""

from collections.abc import Iterator
from decimal import Decimal
from random import Random

from semisup_parsing.linkers.linker import Kind
from semisup_parsing.linkers.number_words import scales, spellings

_YEARS = range(1800, 2100)


def _is_year(amount: Decimal, kind: Kind) -> bool:
    return kind == ("number", "digits") and amount % 1 == 0 and int(amount) in _YEARS


def like(amount: Decimal, kind: Kind, rng: Random) -> Decimal:
    """Another of about this size. A whole number stays whole, and a year a year."""
    if _is_year(amount, kind):
        return Decimal(min(max(int(amount) + rng.randint(-40, 15), _YEARS[0]), _YEARS[-1]))
    size = float(amount) * 3 ** rng.uniform(-1, 1)
    if "percent" in kind:
        size = min(size, 99)
    if amount % 1:
        return Decimal(size).quantize(amount.normalize())
    if amount <= 10:
        return Decimal(rng.randint(2, 15))
    return Decimal(int(float(f"{size:.{rng.choice((1, 2, 2, 3))}g}")))


def phrases_for(
    amount: Decimal, kind: Kind, locale: str, decimal_mark: str, rng: Random
) -> Iterator[str]:
    """Ways to type it, in a random order. Plain digits are the last resort."""
    marks = str.maketrans(".,", ",.") if decimal_mark == "," else {}
    plain = f"{amount:f}".translate(marks)
    words = spellings(int(amount), locale, "ordinal" in kind)[:1] if amount % 1 == 0 else []
    if "ordinal" in kind:
        forms = words + [english_ordinal(int(amount))] * (locale == "en")
        yield from rng.sample(forms, len(forms))
        return

    forms = [plain, plain]
    if not _is_year(amount, kind):
        forms += [f"{amount:,f}".translate(marks)] * 2
        forms += _scaled(amount, locale, marks, rng)
    before = "$" if "money" in kind else "-" if "negative" in kind else ""
    after = "%" if "percent" in kind else ""
    if words and not (before or after or _is_year(amount, kind)) and len(words[0]) < 32:
        spoken = words[0].replace("hundred ", "hundred and ").replace("and thou", "thou")
        forms += [words[0], spoken.replace("-", " ")]
    for form in (rng.choice(forms), plain):
        yield before + form + after


def english_ordinal(number: int) -> str:
    suffixes = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{suffixes.get(number % 10, 'th')}"


def _scaled(amount: Decimal, locale: str, marks: dict[int, int], rng: Random) -> list[str]:
    fitting = [
        (word, (amount / size).normalize())
        for word, size in scales(locale).items()
        if 1000 <= size <= amount < size * 1000 and amount * 100 % size == 0
    ]
    return [
        f"{count:f}".translate(marks) + " " * (len(word) > 2) + word
        for word, count in rng.sample(fitting, min(len(fitting), 3))
    ]
