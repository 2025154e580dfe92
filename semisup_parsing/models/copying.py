"""Token ids for a decoder that can both generate and copy."""

from collections.abc import Iterable, Sequence

import torch

from semisup_parsing.grammar import Action, ApplyConstr, GenToken, GrammarTables, Reduce
from semisup_parsing.grammar.tables import REDUCE
from semisup_parsing.languages.tokens import Token
from semisup_parsing.nn.source import Copy, Source, SourceToken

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
        self._first_copy = self._first_action + self.unknown + 1
        self._primitives = list(tables.grammar.primitives.values())
        self._type_names = list(tables.grammar.primitives)
        self._cached_types: dict[str, int] = {}
        self._constructors = tables.constructor_ids
        self._actions: dict[int, Action] = {
            REDUCE: Reduce(),
            **{number: ApplyConstr(name) for name, number in self._constructors.items()},
            **{number: GenToken(token) for number, token in enumerate(tokens, self._first_action)},
        }

    def __contains__(self, token: str) -> bool:
        return token in self._ids

    def bits(self, types: Iterable[str]) -> int:
        return sum(1 << self._type_names.index(name) for name in types)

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
    ) -> Source:
        """`literals` has what each copy gives."""
        ids = self._source_ids(literals)
        return Source(
            [SourceToken(word, token.shape) for word, token in zip(words, tokens, strict=True)],
            [Copy(ids[literal], self.types(literal)) for literal in literals],
            [token.text for token in tokens],
        )

    def numbers(self, actions: Iterable[Action], literals: Sequence[str]) -> list[int]:
        """The id of each action, given a source with these `literals`."""
        ids = self._source_ids(literals)

        def number(action: Action) -> int:
            if isinstance(action, GenToken):
                token = ids.get(action.token, self._ids.get(action.token, self.unknown))
                return self._first_action + token
            return REDUCE if isinstance(action, Reduce) else self._constructors[action.constructor]

        return list(map(number, actions))

    def actions(self, numbers: Iterable[int], literals: Sequence[str]) -> list[Action]:
        """The inverse of `numbers`."""
        known, first_copy = self._actions.get, self._first_copy
        return [known(each) or GenToken(literals[each - first_copy]) for each in numbers]

    def copied(self, numbers: Iterable[int], literals: Sequence[str]) -> list[str]:
        """The tokens of these actions that could not have been generated."""
        return [literals[each - self._first_copy] for each in numbers if each >= self._first_copy]

    def with_unseen_values(
        self, source: Source, derivation: Sequence[int], rate: float
    ) -> tuple[Source, Sequence[int]]:
        """Makes each value that the derivation could copy look new, with probability `rate`."""
        first = self._first_action
        values = {action - first for action in derivation} - self._keywords
        copies = [copy.token for copy in source.copies]
        copied = sorted(values.intersection(copies))
        drawn = zip(copied, torch.rand(len(copied)).tolist(), strict=True)
        new = {each: self.unknown + 1 + copies.index(each) for each, draw in drawn if draw < rate}
        places = [(each.first, each.last) for each in source.spans] or enumerate(range(len(copies)))
        hidden = {
            place
            for (start, last), token in zip(places, copies, strict=True)
            if token in new
            for place in range(start, last + 1)
        }
        unseen = source._replace(
            tokens=[t._replace(word=0) if n in hidden else t for n, t in enumerate(source.tokens)],
            copies=[Copy(new.get(token, token), types) for token, types in source.copies],
        )
        return unseen, [first + new.get(action - first, action - first) for action in derivation]

    def _source_ids(self, literals: Sequence[str]) -> dict[str, int]:
        ids: dict[str, int] = {}
        for copy_id, literal in enumerate(literals, start=self.unknown + 1):
            if literal not in ids:
                ids[literal] = self._ids.get(literal, copy_id)
        return ids
