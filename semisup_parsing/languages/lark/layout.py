"""Spaces and letter case, which a grammar leaves open, as the labelled programs have them."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from lark import Token

type Lexeme = tuple[str, str]
"""A terminal's name and its text."""


class Layout:
    """`space` is what the grammar ignores between terminals. The commonest observation is first."""

    def __init__(self, space: str, observations: Iterable[str] = ()) -> None:
        self._space = space
        self._usual: dict[tuple[str, ...], str] = {}
        for observation in observations:
            *key, usual = json.loads(observation)
            self._usual.setdefault(tuple(key), usual)

    def observations(self, tokens: Sequence[Token], fixed: Iterable[Token]) -> Iterator[str]:
        """`fixed` has those of the `tokens` whose terminal is a fixed text."""
        for left, right in pairwise(tokens):
            gap = self._space * (left.end_pos != right.start_pos)
            for key in ((left.type, right.type), (left.type, ""), ("", right.type)):
                yield json.dumps([*key, gap])
        yield from (json.dumps([token.type, str(token)]) for token in fixed)

    def spelling(self, terminal: str, default: str) -> str:
        return self._usual.get((terminal,), default)

    def write(self, lexemes: Sequence[Lexeme]) -> str:
        parts = [text for _, text in lexemes[:1]]
        for (left, before), (right, text) in pairwise(lexemes):
            parts += (self._gap(left, right, before[-1:] + text[:1]), text)
        return "".join(parts)

    def _gap(self, left: str, right: str, touching: str) -> str:
        """Between two terminals, whose nearest characters are `touching`."""
        if (left, right) in self._usual:
            return self._usual[left, right]
        if re.fullmatch(r"\w\w", touching):
            return self._space
        return min(
            (self._usual.get(key, self._space) for key in ((left, ""), ("", right))), key=len
        )
