"""
Splits utterances and programs into tokens that can be copied from one into the other.

A quoted string is one token, identifiers and numbers stay whole, and a dotted name falls into its
parts. The rules of spaCy's languages do none of these, so its tokenizer is given ours.
"""

import enum
import re
import threading
from collections.abc import Callable, Container, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab


class Shape(enum.IntEnum):
    """What a token looks like, which is all that a model sees of a word that it does not know."""

    LOWER = 0
    SNAKE = 1
    DUNDER = 2
    CAPITALISED = 3
    CAMEL = 4
    UPPER = 5
    INTEGER = 6
    DECIMAL = 7
    QUOTED = 8
    SYMBOL = 9


class Link(enum.IntEnum):
    """In place of a shape: the kind of name in a schema that a word was linked to."""

    ENTITY = 10
    TYPE = 11
    PROPERTY = 12


class Token(NamedTuple):
    text: str
    literal: str
    """What a copy of it holds: for a quoted string, the text between the quotes."""
    shape: Shape | Link
    word: str
    """What a vocabulary of words knows it by."""


# These scripts have no spaces between words, so each character is a token.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
LETTER = rf"[\w--{_UNSPACED}]"
WORD_EDGE = rf"(?:(?<!{LETTER})|(?!{LETTER}))"
"""A pattern for `regex.VERSION1`: like `\\b`, but it also holds within a script with no spaces."""
_WORD = rf"\d+\.\d+(?!\w)|{LETTER}+"
_CONTENT = r"(?:[^\\]|\\.)*?\\?"
# A single quote that touches a letter on its outer side is an apostrophe, unless that is a prefix.
_QUOTED = rf"""
    (?<!{LETTER}) (?:[bfru]|br|rb|fr|rf)?
    (?: \'\'\'{_CONTENT}\'\'\'(?!') | \"\"\"{_CONTENT}\"\"\"(?!") | '{_CONTENT}'(?!{LETTER}|')
      | "{_CONTENT}"(?!") )
    | "{_CONTENT}" | “[^”]*” | «[^»]*» | 「[^」]*」 | ‘.*?’(?!{LETTER})
"""
_OPERATOR = r"(?:\*\*|//|<<|>>|[-+*/%&|^<>=!:])=|\*\*|//|<<|>>|->"
_FLAGS = regex.VERSION1 | regex.VERBOSE | regex.DOTALL
# spaCy would take these control characters for spaces, and cannot store half a surrogate pair.
_ODD = r"[\x1c-\x1f\p{Cs}]"
_ODD_CHARACTER = regex.compile(_ODD, _FLAGS)
_QUOTED_OR_ODD = regex.compile(rf"{_QUOTED}|{_ODD}", _FLAGS)
_PIECE = regex.compile(rf"{_WORD}|.", _FLAGS)
_UNQUOTED_TOKEN = regex.compile(rf"{_WORD}|{_OPERATOR}|\S", _FLAGS)
_is_alone = regex.compile(rf"{_UNSPACED}|{_QUOTED}", _FLAGS).fullmatch
_MOST_PARTS = 32
_MOST_REMEMBERED_CHARACTERS = 1_000_000

is_name = regex.compile(r"(\p{Lu}\.){2,}|\p{Lu}\w*([-/&'’]\p{Lu}\w*)+").fullmatch
"""A name with punctuation inside, such as R.E.M., AC/DC, O'Brien or Jean-Luc."""

_BETWEEN_QUOTES = regex.compile(
    r"""[a-zA-Z]*(?|'''(.*)'''|\"\"\"(.*)\"\"\"|['"“«「‘](.*)['"”»」’])""", _FLAGS
)


class _Splitter(threading.local):
    """A spaCy tokenizer for each thread. It keeps every word that it sees, so it is renewed."""

    def __init__(self) -> None:
        self._renew()

    def _renew(self) -> None:
        self._tokenizer = Tokenizer(Vocab(), infix_finditer=_UNQUOTED_TOKEN.finditer)
        self._characters = 0

    def spans(self, text: str, whole: regex.Pattern) -> list[tuple[int, int]]:
        """spaCy splits at every space, so it gets only what lies between the `whole` tokens."""
        if self._characters > _MOST_REMEMBERED_CHARACTERS:
            self._renew()
        self._characters += len(text)
        spans, start = [], 0
        for match in whole.finditer(text):
            spans += [*self._split(text, start, match.start()), match.span()]
            start = match.end()
        return spans + self._split(text, start, len(text))

    def _split(self, text: str, start: int, end: int) -> list[tuple[int, int]]:
        return [
            (first, first + len(token))
            for token in self._tokenizer(text[start:end])
            if not text[first := start + token.idx].isspace()
        ]


_SPLITTER = _Splitter()


def tokenize(text: str) -> list[Token]:
    return [token_of(text[start:end]) for start, end in token_spans(text)]


def token_spans(text: str) -> list[tuple[int, int]]:
    """Where each token starts and ends."""
    return _SPLITTER.spans(text, _QUOTED_OR_ODD)


@lru_cache(maxsize=16)  # each linker asks for those of the same text
def word_spans(text: str) -> Sequence[tuple[int, int]]:
    """As `token_spans`, but a quoted string falls into its quotes and words."""
    return _SPLITTER.spans(text, _ODD_CHARACTER)


@lru_cache(maxsize=16)
def word_edges(text: str) -> frozenset[int]:
    """Where a mention may start or end."""
    return frozenset(edge for span in word_spans(text) for edge in span)


def tokenize_with_compounds(text: str, is_compound: Callable[[str], object]) -> list[Token]:
    """Tokens that touch are one, where their text `is_compound`, as a date or an address is."""
    spans, tokens, first = token_spans(text), [], 0
    while first < len(spans):
        start, last = spans[first][0], first
        for place in range(first + 1, min(first + _MOST_PARTS, len(spans))):
            if spans[place][0] != spans[place - 1][1] or _is_alone(text, *spans[place]):
                break
            if not _is_alone(text, *spans[first]) and is_compound(text[start : spans[place][1]]):
                last = place
        tokens.append(token_of(text[start : spans[last][1]]))
        first = last + 1
    return tokens


@lru_cache(maxsize=1 << 16)
def token_of(text: str) -> Token:
    if quoted := _BETWEEN_QUOTES.fullmatch(text):
        return token_with(text, quoted[1], Shape.QUOTED)
    return token_with(text, text, _shape(text))


def token_with(text: str, literal: str, shape: Shape | Link) -> Token:
    return Token(text, literal, shape, literal.lower().replace("’", "'"))


def _shape(text: str) -> Shape:
    if text[0].isdigit():
        return Shape.DECIMAL if "." in text else Shape.INTEGER
    if not (text[0].isalpha() or text[0] == "_"):
        return Shape.SYMBOL
    if text.isupper():
        return Shape.UPPER
    if "_" in text:
        return Shape.DUNDER if text.startswith("__") else Shape.SNAKE
    if text.istitle():
        return Shape.CAPITALISED
    return Shape.LOWER if text == text.lower() else Shape.CAMEL


def split_value(value: str, literals: Container[str], longest_first: bool = False) -> list[str]:
    """
    The tokens that spell a multi-token value, given the `literals` that its utterance offers for
    copying. It is spelled word by word only if it cannot be copied whole, but all its words can.
    """
    if value in literals:
        return [value]
    pieces = _PIECE.findall(value)
    if longest_first or not _is_copyable(pieces, literals):
        pieces = list(_with_compounds(pieces, literals))
    return pieces if _is_copyable(pieces, literals) else [value]


def _with_compounds(pieces: Sequence[str], literals: Container[str]) -> Iterator[str]:
    """Joins again those that the utterance has as one token, such as `Jean-Luc`."""
    start = 0
    while start < len(pieces):
        ends = range(min(start + _MOST_PARTS, len(pieces)), start + 1, -1)
        end = next((end for end in ends if "".join(pieces[start:end]) in literals), start + 1)
        yield "".join(pieces[start:end])
        start = end


def _is_copyable(pieces: Sequence[str], literals: Container[str]) -> bool:
    words = [piece for piece in pieces if piece[0].isalnum() or piece[0] == "_"]
    return bool(words) and all(word in literals for word in words)


def join_value(pieces: Sequence[str], utterance: str) -> str:
    """A multi-token value. A stretch of the utterance keeps the spaces that it has there."""
    value = "".join(pieces)
    if len(pieces) > 1 and value not in utterance and value == value.strip():
        pattern = r"\s*".join(re.escape(piece) for piece in pieces if piece != " ")
        if stretch := re.search(pattern, utterance):
            return stretch[0]
    return value


def words_of_name(name: str) -> list[str]:
    """In lower case: `GET_dueDate` has three."""
    return [
        each.lower() for each in regex.findall(r"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{Lo}+", name)
    ]
