"""Spaces and letter case, which a grammar leaves open, as the labelled programs have them."""

import json
import re
import string
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, product

from lark import Token
from lark.lexer import Pattern

from semisup_parsing.languages.lark.terminals import Value

type Lexeme = tuple[str, str]
"""A terminal's name and its text."""


def separator(ignored: Sequence[Pattern]) -> str:
    """A text that the grammar ignores: a space if it can be, and nothing if there is none."""
    marks = [*",;\t\n", *string.punctuation]
    fixed = [each.value for each in ignored if each.type == "str"]
    for text in [" ", *fixed, *marks, *(f"{mark} " for mark in marks)]:
        # The opening of a comment would take in what follows it.
        matches = (re.match(each.to_regexp(), f"{text}a") for each in ignored)
        if any(match and match[0] == text for match in matches):
            return text
    return ""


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

    def write(self, lexemes: Sequence[Lexeme], values: Mapping[str, Value]) -> str:
        parts = [text for _, text in lexemes[:1]]
        for (left, before), (right, text) in pairwise(lexemes):
            parts += (self._gap(left, right, before[-1:] + text[:1]), text)
        for place, (terminal, _) in enumerate(lexemes):
            if terminal in values and values[terminal].needs_context:
                parts = self._suited(parts, 2 * place, values[terminal])
        return "".join(parts)

    def _suited(self, parts: list[str], place: int, value: Value) -> list[str]:
        """With the gaps that the pattern at `place` asks for. Every second part is a gap."""
        sides = [side for side in (place - 1, place + 1) if 0 <= side < len(parts)]
        for gaps in product(*((parts[side], "", self._space) for side in sides)):
            tried = parts.copy()
            for side, gap in zip(sides, gaps, strict=True):
                tried[side] = gap
            start = sum(map(len, tried[:place]))
            if value.reads("".join(tried), start, start + len(parts[place])):
                return tried
        return parts

    def _gap(self, left: str, right: str, touching: str) -> str:
        """Between two terminals, whose nearest characters are `touching`."""
        if (left, right) in self._usual:
            return self._usual[left, right]
        if re.fullmatch(r"\w\w", touching):
            return self._space
        return min(
            (self._usual.get(key, self._space) for key in ((left, ""), ("", right))), key=len
        )
