"""The linker of a user's table of names."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Self

from more_itertools import map_reduce

from semisup_parsing.data.built_in import BuiltInSet
from semisup_parsing.data.tables import read_rows
from semisup_parsing.errors import InputError
from semisup_parsing.linkers.linker import Kind, Label, Linker, Mention, Replacement
from semisup_parsing.linkers.matcher import Entry, Matcher
from semisup_parsing.linkers.spelling import key_of
from semisup_parsing.linkers.swapping import swap_values

type Table = list[list[str]]
"""Rows of a phrase, a value and a kind, which may be empty."""


@Linker.register("names")
class Names(Linker):
    """`path` is a table with the columns `phrase` and `value`, and optionally `kind`."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name in ("_path", "_table")}

    def observe(self, labels: Sequence[Label]) -> Table:
        return self._table

    def knowing(self, observed: Table) -> Self:
        linker = type(self)(self._path)
        linker._table = observed
        return linker

    def mentions(self, text: str) -> list[Mention]:
        return self._matcher.mentions(text)

    def swap(self, used: Sequence[Mention], rng: Random) -> Mapping[Mention, Replacement]:
        def draw(mention: Mention) -> Replacement:
            entry = rng.choice(rng.choice(self._synonyms[mention.kind]))
            return Replacement(self._matcher.varied(entry, rng), entry.value)

        return swap_values(used, rng, draw)

    @cached_property
    def _table(self) -> Table:
        if built_in := BuiltInSet.find(self._path):
            return list(map(list, built_in[0].names()))
        table = []
        for line, cells in read_rows(Path(self._path), ("phrase", "value"), ("kind",)):
            row = [cells[column] for column in ("phrase", "value", "kind")]
            if not (row[0] and row[1]):
                raise InputError(f"{self._path}:{line}: a name needs both a phrase and a value")
            table.append(row)
        return table

    @cached_property
    def _entries(self) -> list[Entry]:
        return [
            Entry(phrase, value, ("name", kind) if kind else ("name",))
            for phrase, value, kind in self._table
        ]

    @cached_property
    def _matcher(self) -> Matcher:
        """A value's own spelling is a phrase for it, unless the table gives that another sense."""
        listed = {(key_of(entry.phrase), entry.kind) for entry in self._entries}
        own = dict.fromkeys(
            entry._replace(phrase=entry.value)
            for entry in self._entries
            if (key_of(entry.value), entry.kind) not in listed
        )
        return Matcher([*self._entries, *own])

    @cached_property
    def _synonyms(self) -> dict[Kind, list[list[Entry]]]:
        """The entries of each value of each kind."""
        synonyms = map_reduce(self._entries, lambda entry: (entry.kind, entry.value))
        return map_reduce(synonyms.values(), lambda entries: entries[0].kind)
