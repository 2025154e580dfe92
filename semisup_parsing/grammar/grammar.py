"""Types, constructors and fields: what an ASDL text describes."""

import dataclasses
import enum
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property


class Cardinality(enum.Enum):
    """How many values a field holds. The value is the mark that follows its type in ASDL."""

    SINGLE = ""
    OPTIONAL = "?"
    ZERO_OR_MORE = "*"
    ONE_OR_MORE = "+"


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    cardinality: Cardinality = Cardinality.SINGLE

    @cached_property
    def repeats(self) -> bool:
        return self.cardinality in (Cardinality.ZERO_OR_MORE, Cardinality.ONE_OR_MORE)

    @cached_property
    def may_be_empty(self) -> bool:
        return self.cardinality in (Cardinality.OPTIONAL, Cardinality.ZERO_OR_MORE)


@dataclass(frozen=True)
class Constructor:
    name: str
    fields: tuple[Field, ...] = ()


@dataclass(frozen=True)
class Primitive:
    """A type whose values are text, such as a name or a number."""

    example: str
    """A token that is always in the vocabulary, so that a field of this type can be filled."""

    accepts: Callable[[str], object] = bool
    """Whether a field of this type can hold a token. The parser produces no other."""

    multi_token: bool = False
    """Whether a value is any number of tokens joined together, as a string literal is."""


@dataclass(frozen=True)
class Grammar:
    root: Field
    composites: Mapping[str, Sequence[Constructor]]
    primitives: Mapping[str, Primitive]
    included_primitives: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """For each composite type whose value may also be a bare token, that token's type."""

    @cached_property
    def token_types(self) -> dict[str, str]:
        """For each type of field that takes tokens, their primitive type."""
        return {**{name: name for name in self.primitives}, **self.included_primitives}

    @cached_property
    def constructors(self) -> dict[str, Constructor]:
        return {each.name: each for choices in self.composites.values() for each in choices}

    @cached_property
    def constructor_names(self) -> dict[str, set[str]]:
        """The constructors that can fill a field, by the field's type."""
        names = {name: {each.name for each in types} for name, types in self.composites.items()}
        return {**{name: set() for name in self.primitives}, **names}

    @cached_property
    def multi_token_types(self) -> frozenset[str]:
        return frozenset(name for name, kind in self.primitives.items() if kind.multi_token)
