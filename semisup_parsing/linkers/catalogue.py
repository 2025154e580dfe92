"""All that can be named in a database, as it was at one moment."""

import sqlite3
from collections.abc import Callable, Iterator
from copy import copy
from random import Random
from typing import Self

from more_itertools import map_reduce, substrings

from semisup_parsing.linkers.linker import Kind
from semisup_parsing.linkers.matcher import Entry, Matcher
from semisup_parsing.linkers.schema import Column, last_row, read_columns, read_names
from semisup_parsing.linkers.spelling import differ_in_number, without_article, words_of_name

_SAMPLE_SIZE = 1_000
_SHORTEST_PART = 3


class Catalogue:
    def __init__(self, connection: sqlite3.Connection, name_token: Callable[[str], str]) -> None:
        self.columns = {(each.table, each.name): each for each in read_columns(connection)}
        self.tables = map_reduce(self.columns.values(), lambda column: column.table)
        self.tokens = {name: name_token(name) for names in self.columns for name in names}
        stored = {column.table for column in self.columns.values() if column.is_stored}
        self._last_rows = {table: last_row(connection, table) for table in stored}
        self.samples: dict[Column, list[str]] = {}
        """Some of each column's values, to swap in."""
        self.matcher = Matcher(self._entries(connection))

    def with_new_rows(self, connection: sqlite3.Connection) -> Self:
        """This, and the values of the rows that have been appended since it was read."""
        extended = copy(self)
        extended.matcher = self.matcher.including(
            entry
            for column in self.columns.values()
            if (last := self._last_rows.get(column.table)) is not None
            for value in read_names(connection, column, after_row=last)
            for entry in entries_of(value, column)
        )
        return extended

    def _entries(self, connection: sqlite3.Connection) -> Iterator[Entry]:
        for table in self.tables:
            yield from self._named(table, ("table", table))
        for column in self.columns.values():
            yield from self.names_of(column)
            yield from self._values(connection, column)

    def names_of(self, column: Column) -> Iterator[Entry]:
        """The whole name comes first."""
        kind = ("column", column.table, column.name)
        yield from self._named(column.name, kind, column.is_key)
        words, table = words_of_name(column.name), "".join(words_of_name(column.table))
        for place in range(1, len(words)):
            prefix = "".join(words[:place])
            if prefix == table or differ_in_number(prefix, table):
                yield Entry(" ".join(words[place:]), self.tokens[column.name], kind)

    def _named(self, name: str, kind: Kind, is_key: bool = False) -> Iterator[Entry]:
        """People seldom say a key's name, and "the book is" would be a typo of `book_id`."""
        words, token = words_of_name(name), self.tokens[name]
        yield Entry(" ".join(words) or name, token, kind, allows_typos=not is_key)
        for part in () if is_key else substrings(words):
            if len(part) < len(words) and min(len(part[0]), len(part[-1])) >= _SHORTEST_PART:
                yield Entry(" ".join(part), token, kind, is_exact=False, allows_typos=False)

    def _values(self, connection: sqlite3.Connection, column: Column) -> Iterator[Entry]:
        rng = Random(0)
        sample = self.samples[column] = []
        for seen, value in enumerate(read_names(connection, column), start=1):
            if seen <= _SAMPLE_SIZE:
                sample.append(value)
            elif (place := int(rng.random() * seen)) < _SAMPLE_SIZE:
                sample[place] = value
            yield from entries_of(value, column)


def entries_of(value: str, column: Column) -> Iterator[Entry]:
    """The whole value comes first."""
    kind = ("value", column.table, column.name)
    yield Entry(value.strip(), value, kind)
    if rest := without_article(value):
        yield Entry(rest, value, kind, is_exact=False, allows_typos=False)
