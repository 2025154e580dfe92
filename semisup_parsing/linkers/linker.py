"""What a linker finds, and the interface that all of them have."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple, Self

from allennlp.common import Registrable

type Kind = tuple[str, ...]
"""From the general to the particular, as in `("value", "books", "title")`."""


class Mention(NamedTuple):
    start: int
    end: int
    """In characters, as in a slice."""
    value: str
    """As a leaf of a program's tree holds it."""
    kind: Kind
    is_exact: bool = True
    """False if the text only resembles the name of the value, as with a typo."""
    is_hint: bool = False
    """True if the text stands for something else, as a stored value hints at its column."""
    part: str = ""
    """Where a stretch says several values at once, which this is: "midnight" says 0 twice."""


class Label(NamedTuple):
    """What a linker sees of a labelled pair."""

    utterance: str
    values: frozenset[str]
    """The leaves of the program's tree."""


class Replacement(NamedTuple):
    phrase: str
    value: str


class Linker(Registrable):
    """A subclass gives `mentions`. It can be pickled, and called from several threads."""

    def mentions(self, text: str) -> Iterable[Mention]:
        """In any order. They may overlap, since the parser chooses among them."""
        raise NotImplementedError

    def observe(self, labels: Sequence[Label]) -> Any:
        """What an archive must keep, as JSON values: say, how the labels read `3/4/2026`."""
        return None

    def knowing(self, observed: Any) -> Self:
        """A linker that goes by what `observe` gave. This one is left as it is."""
        return self

    def swap(self, used: Sequence[Mention], rng: Random) -> Mapping[Mention, Replacement]:
        """
        To make a new labelled pair: others of their kind for some of the mentions whose values a
        program has. Mentions of one stretch get the same phrase, and equal values stay equal.
        """
        return {}
