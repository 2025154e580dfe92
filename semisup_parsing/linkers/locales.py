"""Which human languages the labels are written in."""

import runpy
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

import regex
from babel import localedata

from semisup_parsing.languages.tokens import tokenize
from semisup_parsing.linkers.linker import Label

ENGLISH = ("en",)
_MOST_LABELS = 500
_LEAST_SHARE = 0.2


def locales_of(labels: Sequence[Label]) -> tuple[str, ...]:
    """Codes such as `de`, the commonest first. Each utterance votes by its stop words."""
    counts = [_stop_words(label.utterance) for label in labels[:: len(labels) // _MOST_LABELS + 1]]
    overall = sum(counts, Counter[str]())
    usual = _leader(overall, unless_close_to=ENGLISH[0])
    votes = Counter(_leader(count, unless_close_to=usual) for count in counts if count)
    common = (code for code, n in votes.most_common() if n >= _LEAST_SHARE * votes.total())
    return tuple(common) or ENGLISH


def is_stop_word(word: str) -> bool:
    """In any language."""
    return word.lower() in _locales()


def _stop_words(utterance: str) -> Counter[str]:
    words = (token.word for token in tokenize(utterance) if not token.word.isdigit())
    return Counter(code for word in words for code in _locales().get(word, ()))


def _leader(counts: Counter[str], unless_close_to: str) -> str:
    """Languages share many short words, so it takes a clear lead."""
    best = max(counts, key=counts.__getitem__, default=unless_close_to)
    return best if counts[best] > 1.5 * counts[unless_close_to] + 1 else unless_close_to


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest of these phrases, with any white space between its words."""
    ordered = sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase))
    patterns = (r"\s+".join(map(regex.escape, phrase.split())) for phrase in ordered)
    return f"(?:{'|'.join(patterns) or '(?!)'})"


@cache
def _locales() -> dict[str, list[str]]:
    """The languages of each of spaCy's stop words."""
    locales: dict[str, list[str]] = {}
    for path in sorted(Path(str(files("spacy.lang"))).glob("??/stop_words.py")):
        if localedata.exists(code := path.parent.name):
            # An import would also build the tokenizer rules of every language, in many seconds.
            for word in runpy.run_path(str(path))["STOP_WORDS"]:
                locales.setdefault(word, []).append(code)
    return locales
