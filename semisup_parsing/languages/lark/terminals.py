"""A terminal that is a pattern, as a type of our grammar."""

import re
from collections.abc import Callable

import regex

from semisup_parsing.grammar import Child, Primitive, Tree
from semisup_parsing.languages.quoting import Quoting

_CONTEXT = regex.compile(
    r"""
    (?(DEFINE) (?<atom> \\. | \[\^?\]?(?:\\.|[^]])*+\] )
              (?<inside> (?&atom) | \((?&inside)*+\) | [^()] ) )
    (?: \(\?<?=(?&inside)*+\) | \\B | \(\?!\$\) | (?&atom)(*SKIP)(*FAIL) )
    """,
    regex.VERBOSE | regex.DOTALL,
)
"""The parts of a pattern that ask for text beside the match, such as `(?=px)`."""


class Value:
    """
    Most values are one token that the pattern matches. Where it takes quoted strings or spaces, a
    value may also be spelled from several tokens, and the quotes are no part of what is copied.
    """

    def __init__(self, name: str, pattern: str) -> None:
        self.name = name
        self.type = f"terminal_{name}"
        self._pattern = re.compile(pattern)
        alone = _CONTEXT.sub("(?:)", pattern)
        self._alone = re.compile(alone) if alone != pattern else None
        self.primitives = {f"token_{name}": Primitive("", self.matches)}
        self.asdl = f"{self.type} = token_{name}"

        self.is_free_text = any(map(self.matches, ("a b", "A B", "Ab Cd")))
        self._quotings: dict[str, Quoting | None] = {}
        for number, quoting in enumerate(self._ways_to_spell()):
            constructor, piece = f"Text{number}_{name}", f"piece{number}_{name}"
            self._quotings[constructor] = quoting
            self.primitives[piece] = Primitive(" ", self._fits(quoting), multi_token=True)
            self.asdl += f" | {constructor}({piece} text)"

    def matches(self, text: str) -> bool:
        """As a lexer would: a lazy pattern takes no more than it must."""
        return bool(self._alone.fullmatch(text)) if self._alone else self.reads(text, 0, len(text))

    def reads(self, text: str, start: int, end: int) -> bool:
        """Whether a lexer takes just that stretch of `text`."""
        match = self._pattern.match(text, start)
        return match is not None and match.end() == end

    @property
    def needs_context(self) -> bool:
        return bool(self._alone)

    def _ways_to_spell(self) -> list[Quoting | None]:
        if self.is_free_text:
            return [None]
        quotings: list[Quoting | None] = []
        for quote in "\"'`":
            if any(self.matches(quote + text + quote) for text in ("a", "A", "1")):
                has_escapes = self.matches(Quoting(quote).write(f"a{quote}b"))
                quotings.append(Quoting(quote, "\\" if has_escapes else quote))
        return quotings

    def _fits(self, quoting: Quoting | None) -> Callable[[str], object]:
        write = quoting.write if quoting else str
        surroundings = ("{}", "a{}a", "A{}A", "1{}1")
        return lambda piece: (
            piece and any(self.matches(write(each.format(piece))) for each in surroundings)
        )

    def read(self, written: str) -> Child:
        for constructor, quoting in self._quotings.items():
            text = quoting.read(written) if quoting else written
            if text is not None:
                return Tree(constructor, (text,))
        return written

    @property
    def is_spelled(self) -> bool:
        return bool(self._quotings)

    def holds(self, child: Child) -> bool:
        return (
            self.matches(child) if isinstance(child, str) else child.constructor in self._quotings
        )

    def write(self, child: Child) -> str:
        if isinstance(child, str):
            return child
        quoting, (text,) = self._quotings[child.constructor], child.children
        return quoting.write(text) if quoting else text
