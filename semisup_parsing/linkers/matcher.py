"""
Finds known phrases in a text, however they were typed.

Phrases and stretches are compared by their keys, which have no case, accents, spaces or
punctuation. To find a typo without a scan, a key is also indexed a few times with one part cut
out: whichever part has the typo, what is left around it still matches.
"""

import enum
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from random import Random
from typing import NamedTuple

from rapidfuzz.distance import OSA

from semisup_parsing.languages.tokens import word_edges, word_spans
from semisup_parsing.linkers.index import HashIndex
from semisup_parsing.linkers.linker import Kind, Mention
from semisup_parsing.linkers.locales import is_stop_word
from semisup_parsing.linkers.spelling import (
    as_typed,
    differ_in_number,
    key_of,
    stem_of,
    without_particles,
)

_SHORTEST_WITH_TYPO = 5
_SHORTEST_WITH_TYPO_IN_FIRST_LETTER = 7
_SHORTEST_WITH_TWO_TYPOS = 11
_FEWEST_GAPS, _MOST_GAPS = 3, 6
_MOST_NAMESAKES = 10_000
_MOST_NEIGHBOURS = 200
_MOST_TYPOS_OF_A_KIND = 3
_has_break = re.compile(r"[\s'’]").search
_NOT_DIGITS = re.compile(r"\D+")


class Entry(NamedTuple):
    phrase: str
    value: str
    kind: Kind
    is_exact: bool = True
    """False if the phrase is only a part of the name."""
    allows_typos: bool = True


class _Fit(enum.IntEnum):
    VERBATIM = 0
    OTHER_CASE = 1
    SAME_KEY = 2
    PLURAL = 3
    LOOSE = 4
    TYPO = 5
    TWO_TYPOS = 6


class _Stretch(NamedTuple):
    start: int
    end: int
    key: str


class _Match(NamedTuple):
    stretch: _Stretch
    entry: Entry
    fit: _Fit
    mention: Mention


class Matcher:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._lengths: set[int] = set()
        self._indexes = [HashIndex(map(self._record, entries))]

    def including(self, entries: Iterable[Entry]) -> Matcher:
        """One with more entries, at the cost of those alone."""
        matcher = Matcher(entries)
        matcher._lengths |= self._lengths
        matcher._indexes += self._indexes
        return matcher

    def _find(self, keys: Sequence[Hashable], most: int) -> Iterator[tuple[int, str, Entry]]:
        for index in self._indexes:
            for place, (key, *entry) in index.find(keys, most):
                yield place, key, Entry(*entry)

    def _record(self, entry: Entry) -> tuple[tuple, list[Hashable]]:
        key = key_of(entry.phrase) or entry.phrase
        self._lengths.add(len(key))
        gapped = _around_gaps(key, [len(key)]) if entry.allows_typos else []
        return (key, *entry), [stem_of(key), *gapped]

    def mentions(self, text: str) -> list[Mention]:
        stretches, edges = list(self._stretches(text)), word_edges(text)

        stems = [stem_of(stretch.key) for stretch in stretches]
        matches = [
            _match(text, edges, stretches[place], entry, fit)
            for place, key, entry in self._find(stems, _MOST_NAMESAKES)
            if (fit := _fit_of_spelling(text, stretches[place], key, entry.phrase)) is not None
        ]
        reach = _reach((match for match in matches if match.mention.is_exact), len(text))
        unexplained = [stretch for stretch in stretches if stretch.end > reach[stretch.start]]
        matches += [
            _match(text, edges, stretch, entry, fit)
            for stretch, entry, fit in self._typos(unexplained)
            # "there" is no typo of "three".
            if not all(map(is_stop_word, text[stretch.start : stretch.end].split()))
        ]
        distinct = _without_repeats(_best_of_each_kind(matches))
        return sorted(match.mention for match in _uncovered(distinct, len(text)))

    def varied(self, entry: Entry, rng: Random) -> str:
        """The entry's phrase as somebody might type it, in a way that still gives its value."""
        typed = as_typed(entry.phrase, rng)
        wanted = (0, len(typed), entry.value, entry.kind)
        is_read = typed == entry.phrase or any(each[:4] == wanted for each in self.mentions(typed))
        return typed if is_read else entry.phrase

    def _stretches(self, text: str) -> Iterator[_Stretch]:
        words, longest = [], max(self._lengths, default=0) + len("es")
        for start, end in word_spans(text):
            if key := key_of(text[start:end]):
                words.append((start, end, key))
            else:
                yield _Stretch(start, end, text[start:end])
        for first, (start, _, _) in enumerate(words):
            key = ""
            for _, end, word in words[first : first + longest]:
                if len(key) >= longest:
                    break
                key += word
                yield _Stretch(start, end, key)
                if not word.isascii():
                    yield from (_Stretch(start, end, bare) for bare in without_particles(key, word))

    def _typos(self, stretches: Iterable[_Stretch]) -> Iterator[tuple[_Stretch, Entry, _Fit]]:
        probes: list[Hashable] = []
        owners: list[_Stretch] = []
        for stretch in stretches:
            size = len(stretch.key)
            if lengths := self._lengths.intersection((size - 1, size, size + 1)):
                probes += _around_gaps(stretch.key, lengths)
                owners += [stretch] * (len(probes) - len(owners))
        for place, key, entry in self._find(probes, _MOST_NEIGHBOURS):
            if fit := _fit_of_typo(owners[place].key, key):
                yield owners[place], entry, fit


@cache
def _gaps(length: int) -> list[tuple[int, int]]:
    """How much to keep before and after each gap. They overlap, for two letters changing places."""
    count = min(max(length // 4, _FEWEST_GAPS), _MOST_GAPS)
    cuts = (length * part // count for part in range(count + 1))
    gaps = [(start, max(length - end - 1, 0)) for start, end in pairwise(cuts)]
    return gaps if length >= _SHORTEST_WITH_TYPO else []


def _around_gaps(key: str, lengths: Iterable[int]) -> list[Hashable]:
    """What `key` has in common with its typos of these lengths. Other digits are never a typo."""
    size, digits = len(key), "" if key.isalpha() else _NOT_DIGITS.sub("", key)
    if digits and size - len(digits) < _SHORTEST_WITH_TYPO - 1:
        return []
    return [
        (key[:before], key[size - after :], length, digits)
        for length in lengths
        for before, after in _gaps(length)
    ]


def _fit_of_spelling(text: str, stretch: _Stretch, key: str, phrase: str) -> _Fit | None:
    typed = text[stretch.start : stretch.end]
    if len(key) < _SHORTEST_WITH_TYPO and phrase.isalpha() and _has_break(typed):
        return None  # "in a" is not Ina, and "it's" is not ITS
    if stretch.key != key:
        return _Fit.PLURAL if differ_in_number(stretch.key, key) else None
    if len(phrase) <= 2 and phrase.isupper() and not typed.isupper():
        return _Fit.LOOSE  # "in" and "or" are seldom Indiana and Oregon
    return _Fit.SAME_KEY


def _fit_of_typo(typed: str, key: str) -> _Fit | None:
    match OSA.distance(typed, key, score_cutoff=2):
        case 1 if typed[0] in key[:2] or len(key) >= _SHORTEST_WITH_TYPO_IN_FIRST_LETTER:
            return _Fit.TYPO
        case 2 if len(key) >= _SHORTEST_WITH_TWO_TYPOS:
            return _Fit.TWO_TYPOS
    return None


def _match(text: str, edges: frozenset[int], stretch: _Stretch, entry: Entry, fit: _Fit) -> _Match:
    """The mention takes in the punctuation that its phrase starts or ends with, as in C++."""
    start, end, phrase = stretch.start, stretch.end, entry.phrase.strip()
    if not (phrase[:1].isalnum() and phrase[-1:].isalnum()) and (
        spoken := [place for place, character in enumerate(phrase) if key_of(character)]
    ):
        before, after = phrase[: spoken[0]], phrase[spoken[-1] + 1 :]
        if text.endswith(before, 0, start) and start - len(before) in edges:
            start -= len(before)
        if text.startswith(after, end) and end + len(after) in edges:
            end += len(after)
    if not entry.is_exact:
        fit = max(fit, _Fit.LOOSE)
    elif fit is _Fit.SAME_KEY and text[start:end].casefold() == phrase.casefold():
        fit = _Fit.VERBATIM if text[start:end] == phrase else _Fit.OTHER_CASE
    mention = Mention(start, end, entry.value, entry.kind, is_exact=fit <= _Fit.PLURAL)
    return _Match(stretch, entry, fit, mention)


def _reach(matches: Iterable[_Match], length: int) -> list[int]:
    """For each character, the furthest end of a match that has it."""
    reach = [0] * (length + 1)
    for start, end, _ in sorted({each.stretch for each in matches}, key=lambda each: each.end):
        reach[start:end] = [end] * (end - start)
    return reach


def _uncovered(matches: Sequence[_Match], length: int) -> Iterator[_Match]:
    """Inside a longer name, only what is spelled in full counts: "Nadia Page" has no `pages`."""
    reach = _reach((match for match in matches if match.entry.is_exact), length)
    for match in matches:
        start, end, _ = match.stretch
        if match.fit < _Fit.PLURAL or (reach[start] <= end and reach[start - 1] < end):
            yield match


def _best_of_each_kind(matches: Iterable[_Match]) -> Iterator[_Match]:
    """Where one column has both Resume and Résumé, each is found by its own spelling."""

    def rank(match: _Match) -> tuple[_Fit, int]:
        return match.fit, match.mention.start - match.mention.end

    ordered = sorted(set(matches), key=lambda each: (each.stretch, each.entry.kind, each.entry))
    for _, group in groupby(ordered, key=lambda each: (each.stretch, each.entry.kind)):
        rivals = list(group)
        best = min(map(rank, rivals))
        winners = [match for match in rivals if rank(match) == best]
        yield from winners if best[0] < _Fit.TYPO else winners[:_MOST_TYPOS_OF_A_KIND]


def _without_repeats(matches: Iterable[_Match]) -> list[_Match]:
    """Of overlapping mentions of one thing, the closest in spelling, and then the longest."""

    def rank(match: _Match) -> tuple[int, int]:
        # "flor area" says more than "area" does.
        fit = _Fit.TWO_TYPOS + 1 if not match.entry.is_exact else max(match.fit, _Fit.SAME_KEY)
        return fit, match.mention.start - match.mention.end

    kept, taken = [], set[tuple[str, Kind, int]]()
    for match in sorted(matches, key=rank):
        start, end, value, kind, *_ = match.mention
        places = [(value, kind, place) for place in range(start, end)]
        if taken.isdisjoint(places):
            taken.update(places)
            kept.append(match)
    return kept
