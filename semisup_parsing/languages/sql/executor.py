"""Runs queries, and nothing else, on a SQLite file."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from semisup_parsing.downloads import RemoteFile
from semisup_parsing.languages.executor import Executor, ExecutorError, Outcome
from semisup_parsing.languages.language import Program
from semisup_parsing.languages.sql.database import Database
from semisup_parsing.languages.sql.double_quotes import Schema
from semisup_parsing.languages.sql.names import token_of_name
from semisup_parsing.languages.sql.syntax import is_ordered

GEOGRAPHY_FOLDER = (
    "https://raw.githubusercontent.com/jkkummerfeld/text2sql-data/"
    "5050bad2309a93636ea4788d3660c9202bf11e0e/data"
)
_GEOGRAPHY = RemoteFile(
    "geography/geography-db.added-in-2020.sqlite",
    f"{GEOGRAPHY_FOLDER}/geography-db.added-in-2020.sqlite",
    "98955372123cd9a8e761b00c2c67fbf221f1b8699927add538b53154c702dd3c",
)


@Executor.register("sqlite")
class SqliteExecutor(Executor):
    """
    `database` is a path, or `geography`. A query fails if it takes more than `max_steps` of
    SQLite's virtual machine, or has more than `max_rows`. The result is a list of rows.
    """

    def __init__(self, database: str, max_steps: int = 5_000_000, max_rows: int = 10_000) -> None:
        self._source, self._max_steps, self._max_rows = database, max_steps, max_rows
        self._expected: frozenset[tuple[str, str]] = frozenset()

    @property
    def path(self) -> Path:
        """The database's file."""
        return self._database.path.resolve()

    @cached_property
    def _database(self) -> Database:
        return Database(_GEOGRAPHY.path() if self._source == "geography" else Path(self._source))

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "_database"}

    def expecting(self, schemas: Iterable[Schema]) -> Self:
        """A copy, for which a query that fails for want of a name of theirs is not at fault."""
        executor = copy(self)
        executor._expected = frozenset(pair for each in schemas for pair in _columns(each))
        return executor

    def schema(self) -> dict[str, list[str]]:
        """The columns of each table and view that can be read."""
        with self._lock:
            return self._current().schema()

    def _current(self) -> Database:
        if self._database.refresh():
            self._cache.clear()
        return self._database

    def outcome(self, program: Program) -> Outcome:
        with self._lock:
            database = self._current()
            is_new = program.text not in self._cache
            outcome = super().outcome(program)
            if is_new and not database.was_repeatable:
                self._cache.pop(program.text, None)
            return outcome

    def run(self, program: Program) -> list[list[Any]]:
        with self._lock:
            try:
                rows = self._current().rows(program.text, self._max_steps, self._max_rows)
            except sqlite3.OperationalError:
                self._refuse_lost_names(program)
                raise
        return [[each.hex() if isinstance(each, bytes) else each for each in row] for row in rows]

    def _refuse_lost_names(self, program: Program) -> None:
        schema = self._database.schema()
        if not (lost := self._expected.difference(_columns(schema))):
            return
        names, tables = set(program.tree.leaves()), set(map(token_of_name, schema))
        for table, column in sorted(lost):
            if table in names and (table not in tables or column in names):
                name = f"column: {table}.{column}" if table in tables else f"table: {table}"
                raise ExecutorError(
                    f"{self.path}: no such {name}; the schema has changed since training"
                ) from None

    def agree(self, predicted: Program, gold: Program) -> bool:
        """The order of the rows counts only if the gold query has an ORDER BY of its own."""
        first, second = self.outcome(predicted), self.outcome(gold)
        if not (first.runs and second.runs) or is_ordered(gold.tree):
            return super().agree(predicted, gold)
        return Counter(map(tuple, first.result)) == Counter(map(tuple, second.result))


def _columns(schema: Schema) -> Iterator[tuple[str, str]]:
    for table, columns in schema.items():
        yield from ((token_of_name(table), token_of_name(column)) for column in columns)
