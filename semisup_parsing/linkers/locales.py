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
    counts = [
        Counter(
            code for token in tokenize(label.utterance) for code in _locales().get(token.word, ())
        )
        for label in labels[:: len(labels) // _MOST_LABELS + 1]
    ]
    overall = sum(counts, Counter[str]())

    def choice(count: Counter[str]) -> str:
        # Languages share short words, so a rarer one must lead by two.
        usual = max(overall, key=lambda code: (overall[code], code in ENGLISH))
        best = max(count, key=lambda code: (count[code], overall[code]))
        return best if count[best] >= count[usual] + 2 else usual

    votes = Counter(choice(count) for count in counts if count)
    common = (code for code, n in votes.most_common() if n >= _LEAST_SHARE * votes.total())
    return tuple(common) or ENGLISH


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
