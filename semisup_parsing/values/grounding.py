"""How a program rests on its utterance: what it takes from it, and how."""

import zlib
from collections.abc import Container
from typing import NamedTuple, Self

from semisup_parsing.grammar import Child, Tree
from semisup_parsing.values.leaves import Leaf, leaves_of
from semisup_parsing.values.offer import Offer, Stretch

CONSTANT, COPIED = "constant", "copied"


class Value(NamedTuple):
    """A value of a program, and the characters of the utterance that it is taken from."""

    value: str
    start: int
    end: int


class Origin(NamedTuple):
    """Of one leaf."""

    type: str
    role: str
    way: str
    """`CONSTANT`, `COPIED`, or the sort of its mention."""


class Grounding(NamedTuple):
    values: list[Value]
    origins: list[Origin]
    used: set[int]
    """The places of the tokens that values are taken from."""
    skeleton: int
    """A hash of the program without the values that it takes."""

    @classmethod
    def of(cls, offer: Offer, aligned: Tree, symbol_types: Container[str]) -> Self:
        values, origins, used = set(), [], set[int]()
        for leaf in leaves_of(aligned):
            own = [each for each in leaf.stretches if not each.is_hint]
            used.update(*(range(each.first, each.last + 1) for each in own))
            origins.append(Origin(leaf.type, leaf.role, _way(leaf.stretches)))
            if own and leaf.type not in symbol_types:
                ranges = list(map(offer.characters, own))
                values.add(Value(str(leaf), min(ranges)[0], max(ranges)[1]))
        skeleton = zlib.crc32(_skeleton(aligned).encode(errors="replace"))
        in_order = sorted(values, key=lambda each: (each.start, each.value))
        return cls(in_order, origins, used, skeleton)


def _way(stretches: list[Stretch]) -> str:
    if not stretches:
        return CONSTANT
    if not (mention := stretches[0].mention):
        return COPIED
    return stretches[0].branch + ("" if mention.is_exact else ", inexact")


def _skeleton(child: Child) -> str:
    match child:
        case Leaf():
            return "_" if child.stretches else child
        case Tree():
            return f"{child.constructor}({' '.join(map(_skeleton, child.children))})"
        case list():
            return " ".join(sorted(map(_skeleton, child)))
    return ""
