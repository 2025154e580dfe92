"""Token ids for a decoder that can both generate and copy."""

from collections.abc import Iterable, Sequence

import torch

from semisup_parsing.grammar import GrammarTables
from semisup_parsing.languages.tokens import Token
from semisup_parsing.nn.encoder import Source, SourceToken

_CACHE_SIZE = 1 << 16


class CopyVocabulary:
    """
    Numbers the tokens that can be generated, then the unknown token, then those that can only be
    copied, by their first position in the source. So generating and copying a token are one action.
    `keywords` are the tokens that are written even where they cannot be copied.
    """

    def __init__(
        self, tokens: Sequence[str], tables: GrammarTables, keywords: Iterable[str] = ()
    ) -> None:
        self.tokens = tokens
        self.unknown = len(tokens)
        self._ids = {token: index for index, token in enumerate(tokens)}
        self._keywords = {self._ids[token] for token in keywords if token in self._ids}
        self._first_action = tables.first_token
        self._primitives = list(tables.grammar.primitives.values())
        self._cached_types: dict[str, int] = {}

    def types(self, token: str) -> int:
        """A bit for each primitive type that accepts `token`."""
        if (bits := self._cached_types.get(token)) is None:
            if len(self._cached_types) >= _CACHE_SIZE:
                self._cached_types.clear()
            bits = sum(1 << bit for bit, kind in enumerate(self._primitives) if kind.accepts(token))
            self._cached_types[token] = bits
        return bits

    def source(
        self, words: Iterable[int], tokens: Sequence[Token], literals: Sequence[str]
    ) -> list[SourceToken]:
        """`literals` has what copying each of the tokens gives."""
        ids = self._source_ids(literals)
        return [
            SourceToken(word, token.shape, ids[literal], self.types(literal), token.text)
            for word, token, literal in zip(words, tokens, literals, strict=True)
        ]

    def actions(self, tokens: Iterable[str], literals: Sequence[str]) -> list[int]:
        """The action id of each token, given a source with these `literals`."""
        ids = self._source_ids(literals)
        return [
            self._first_action + ids.get(token, self._ids.get(token, self.unknown))
            for token in tokens
        ]

    def token_of(self, action: int, literals: Sequence[str]) -> str:
        """The inverse of `actions`."""
        token = action - self._first_action
        return self.tokens[token] if token < self.unknown else literals[token - self.unknown - 1]

    def with_unseen_values(
        self, source: Source, derivation: Sequence[int], rate: float
    ) -> tuple[Source, Sequence[int]]:
        """Makes each value that the derivation could copy look new, with probability `rate`."""
        first = self._first_action
        values = {action - first for action in derivation} - self._keywords
        copied = sorted(values & {token.copy for token in source})
        drawn = zip(copied, torch.rand(len(copied)).tolist(), strict=True)
        copies = [token.copy for token in source]
        new = {each: self.unknown + 1 + copies.index(each) for each, draw in drawn if draw < rate}
        return (
            [t._replace(word=0, copy=new[t.copy]) if t.copy in new else t for t in source],
            [first + new.get(action - first, action - first) for action in derivation],
        )

    def _source_ids(self, literals: Sequence[str]) -> dict[str, int]:
        ids: dict[str, int] = {}
        for copy_id, literal in enumerate(literals, start=self.unknown + 1):
            if literal not in ids:
                ids[literal] = self._ids.get(literal, copy_id)
        return ids
