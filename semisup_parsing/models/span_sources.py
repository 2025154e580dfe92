"""From what an utterance offers, to the spans, kinds and tags that the decoder reads."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter

from more_itertools import map_reduce

from semisup_parsing.grammar import Grammar, Tree
from semisup_parsing.languages.tokens import words_of_name
from semisup_parsing.linkers.linker import Kind
from semisup_parsing.nn.source import (
    FEATURES_PER_KIND,
    FIRST,
    HINT,
    INSIDE,
    KIND_FEATURES,
    MENTION,
    PLAIN,
    Copy,
    Naming,
    Source,
    Span,
    Tag,
)
from semisup_parsing.values.leaves import leaves_of
from semisup_parsing.values.offer import Offer
from semisup_parsing.values.routes import Routes

_ANY_TYPE = -1
_STEM = 4
"""Words that start with the same letters, this many, count as alike."""
_MOST_NAMED = 30


class SpanSources:
    def __init__(
        self, grammar: Grammar, routes: Routes, roles: Sequence[str], names: Sequence[str]
    ) -> None:
        """`names` has that of each action."""
        bits = {name: 1 << bit for bit, name in enumerate(grammar.primitives)}
        self._types = {
            route: sum(map(bits.__getitem__, own)) for route, own in routes.types.items()
        }
        self._roles = {role: number for number, role in enumerate(roles)}
        self._stems = [{word[:_STEM] for word in words_of_name(name)} for name in names]
        self._named = map_reduce(
            ((stem, action) for action, own in enumerate(self._stems) for stem in own),
            itemgetter(0),
            itemgetter(1),
        )

    def with_spans(self, source: Source, offer: Offer) -> Source:
        """`source` has a copy for each stretch, for any type that accepts its value."""
        kinds: dict[tuple[int, ...], int] = {}
        copies, spans = [], []
        for (token, types), stretch in zip(source.copies, offer.stretches, strict=True):
            _, first, last, route, mention = stretch
            allowed = self._types.get(route, _ANY_TYPE)
            features, nature = _features((route,), True), PLAIN
            if mention:
                features = _features(mention.kind, mention.is_exact)
                nature = HINT if mention.is_hint else MENTION
                allowed = self._types.get(stretch.branch, allowed)
            copies.append(Copy(token, types & allowed))
            spans.append(Span(first, last, kinds.setdefault(features, len(kinds)), nature))
        return source._replace(
            copies=copies, spans=spans, kinds=list(kinds), namings=self._namings(offer)
        )

    def _namings(self, offer: Offer) -> list[Naming]:
        stems = [word[:_STEM] for word in offer.utterance.words]
        said = set(stems)
        return [
            Naming(place, action, 100 * len(self._stems[action] & said) // len(self._stems[action]))
            for place, stem in enumerate(stems)
            for action in self._named.get(stem, ())[:_MOST_NAMED]
        ]

    def with_tags(self, source: Source, aligned: Tree) -> Source:
        tags = [Tag()] * len(source.tokens)
        # Of two values with the same words, the earlier one is told.
        for leaf in reversed(leaves_of(aligned)):
            role = self._roles.get(leaf.role, -1)
            for _, first, last, *_ in (each for each in leaf.stretches if not each.is_hint):
                tags[first : last + 1] = [Tag(FIRST, role), *[Tag(INSIDE, role)] * (last - first)]
        return source._replace(tags=tags)


@lru_cache(maxsize=1 << 12)
def _features(kind: Kind, is_exact: bool) -> tuple[int, ...]:
    """Hashed, since a database or a list of names may bring new kinds after training."""
    names = ["/".join(kind[:end]) for end in range(1, min(len(kind), FEATURES_PER_KIND - 1) + 1)]
    names += [] if is_exact else [f"{kind[0]} inexact"]
    hashes = (zlib.crc32(name.encode(errors="replace")) for name in names)
    numbers = [1 + each % (KIND_FEATURES - 1) for each in hashes]
    return (*numbers, *[0] * (FEATURES_PER_KIND - len(numbers)))
