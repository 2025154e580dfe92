"""How the same name is spelled by different people."""

import re
import unicodedata
from random import Random

import regex
from anyascii import anyascii

_ACCENTS = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\ufe00-\ufe0f]")
_is_latin = regex.compile(r"\p{Latin}").match
_DECIMAL_POINT = re.compile(r"(?<=\d)\.(?=\d)")
_NAME_PART = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{M}]+|\d+")
_ends_in_hangul = regex.compile(r"\p{Hangul}$").search
_AFTER_ARTICLE = regex.compile(r"(?i)(?:the|an?|l[aeo]s?|el|il|der|die|das|het|[oa]s?) (.{4,})")
_LONG_WORD = regex.compile(r"\p{L}{5,}")


class _Folds(dict[int, str]):
    """For `str.translate`: what is left of each character in a key."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        is_spoken = unicodedata.category(character)[0] in "LMN"
        self[code] = without_accents(character).lower() if is_spoken else ""
        return self[code]


_FOLDS = _Folds({ord("&"): "and"})


def without_accents(text: str) -> str:
    """Marks that make another letter, as in Japanese or Hindi, stay."""
    bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))
    return "".join(anyascii(each) if _is_latin(each) else each for each in bare)


def key_of(text: str) -> str:
    """What is left without case, accents, spaces and punctuation, apart from decimal points."""
    parts = _DECIMAL_POINT.split(text) if "." in text else [text]
    return ".".join(
        [unicodedata.normalize("NFKC", part).casefold().translate(_FOLDS) for part in parts]
    )


def stem_of(key: str) -> str:
    """A singular and its plural have the same, and so do a few other words."""
    return key.rstrip("eisy")


def differ_in_number(first: str, second: str) -> bool:
    singular, plural = sorted((first, second), key=len)
    return len(singular) >= 3 and (
        plural == f"{singular}s"
        or (plural == f"{singular}es" and singular[-1] in "shxzodlnr")
        or (plural == f"{singular[:-1]}ies" and singular[-1] == "y")
    )


def without_particles(key: str, last_word: str) -> list[str]:
    """Korean joins particles of a syllable or two to a name."""
    is_korean = _ends_in_hangul(last_word)
    return [key[:-size] for size in (1, 2) if is_korean and len(last_word) - size >= 2]


def without_article(name: str) -> str | None:
    """People leave out the article, as in "The Hobbit" or "La Paloma"."""
    parts = _AFTER_ARTICLE.fullmatch(name)
    return parts[1] if parts else None


def words_of_name(name: str) -> list[str]:
    """`FloorArea`, `floor_area` and `FLOOR AREA` are all `floor` and `area`."""
    return [part.lower() for part in _NAME_PART.findall(name)]


def as_typed(phrase: str, rng: Random) -> str:
    """Mostly as it is, but at times in lower case, without accents or with a typo."""
    if rng.random() < 0.3:
        phrase = phrase.lower()
    if rng.random() < 0.3:
        phrase = without_accents(phrase)
    if rng.random() < 0.12 and (words := list(_LONG_WORD.finditer(phrase))):
        word = rng.choice(words)
        place = rng.randrange(word.start() + 1, word.end() - 1)
        this, following = phrase[place], phrase[place + 1]
        slips = [following, this + this + following, following + this, following * 2]
        phrase = phrase[:place] + rng.choice(slips) + phrase[place + 2 :]
    return phrase
