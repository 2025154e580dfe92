"""Runs queries, and nothing else, on a SQLite file."""

import sqlite3
from collections import Counter
from contextlib import closing
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from semisup_parsing.downloads import RemoteFile
from semisup_parsing.errors import InputError
from semisup_parsing.languages.executor import Executor
from semisup_parsing.languages.language import Program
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

_ALLOWED = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_STEPS_BETWEEN_CHECKS = 1_000
_LONGEST_VALUE = 1_000_000


@Executor.register("sqlite")
class SqliteExecutor(Executor):
    """
    `database` is a path, or `geography`. A query fails if it takes more than `max_steps` of
    SQLite's virtual machine, or has more than `max_rows`. The result is a list of rows.
    """

    def __init__(self, database: str, max_steps: int = 5_000_000, max_rows: int = 10_000) -> None:
        self._database, self._max_steps, self._max_rows = database, max_steps, max_rows

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        path = _GEOGRAPHY.path() if self._database == "geography" else Path(self._database)
        try:
            address = f"{path.resolve().as_uri()}?mode=ro"
            connection = sqlite3.connect(address, uri=True, check_same_thread=False)
            connection.execute("SELECT 1 FROM sqlite_master")
        except sqlite3.Error as error:
            raise InputError(f"{path}: {error}; set `model.language.database`") from None
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        connection.set_authorizer(
            lambda action, *_: sqlite3.SQLITE_OK if action in _ALLOWED else sqlite3.SQLITE_DENY
        )
        return connection

    def schema(self) -> dict[str, list[str]]:
        """The columns of each table and view."""
        listing = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"
        schema = {}
        for (table,) in self._connection.execute(listing).fetchall():
            cursor = self._connection.execute(f"SELECT * FROM {token_of_name(table)} LIMIT 0")
            schema[table] = [column[0] for column in cursor.description]
        return schema

    def run(self, program: Program) -> list[list[Any]]:
        connection, steps = self._connection, count(step=_STEPS_BETWEEN_CHECKS)
        connection.set_progress_handler(
            lambda: next(steps) > self._max_steps, _STEPS_BETWEEN_CHECKS
        )
        with closing(connection.execute(program.text)) as cursor:
            rows = cursor.fetchmany(self._max_rows + 1)
        if len(rows) > self._max_rows:
            raise sqlite3.DataError(f"the result has more than {self._max_rows:,} rows")
        return [[each.hex() if isinstance(each, bytes) else each for each in row] for row in rows]

    def agree(self, predicted: Program, gold: Program) -> bool:
        """The order of the rows counts only if the gold query has an ORDER BY of its own."""
        first, second = self.outcome(predicted), self.outcome(gold)
        if not (first.runs and second.runs) or is_ordered(gold.tree):
            return super().agree(predicted, gold)
        return Counter(map(tuple, first.result)) == Counter(map(tuple, second.result))
