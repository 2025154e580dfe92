"""A SQLite file that others may change, lock or replace while it is being read."""

import re
import sqlite3
import weakref
from collections.abc import Callable
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any

from semisup_parsing.languages.executor import ExecutorError
from semisup_parsing.languages.sql.lexemes import lexemes, with_strict_names
from semisup_parsing.languages.sql.names import token_of_name

LOCK_WAIT_MILLISECONDS = 2_000

_STEPS_BETWEEN_CHECKS = 1_000
_LONGEST_VALUE = 1_000_000
_FAULTS_OF_THE_FILE = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
}
_CLOCK_OR_CHANCE = re.compile(
    r"random(blob)?|current_\w+|date|time|datetime|timediff|julianday|unixepoch|strftime"
)
_TABLES = """
    SELECT name FROM sqlite_master WHERE type IN ('table', 'view')
    AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')
"""


class Database:
    """For one thread at a time, which calls `refresh` first. Its faults raise `ExecutorError`."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()  # a link may come to point elsewhere
        self._file: tuple[int, ...] | None = None
        self._version: list[Any] | None = None
        self._schema: dict[str, list[str]] | None = None
        self._functions: set[str] = set()
        self._is_waiting = True
        self._close: Callable[[], object] = lambda: None

    def refresh(self) -> bool:
        """Whether anything has changed since the last call."""
        try:
            status = self.path.stat()
            # SQLite does not notice that its file was replaced.
            if (file := (status.st_ino, status.st_size, status.st_mtime_ns)) != self._file:
                self._file = None
                self._connect()
                self._file, self._version = file, None
            version = self._connection.execute("PRAGMA data_version").fetchall()
        except OSError as error:
            raise ExecutorError(
                f"{self.path}: {error.strerror}; set `model.language.database`"
            ) from None
        except sqlite3.Error as error:
            raise self._fault(error) from None
        if not self._is_waiting:
            self._wait_for_locks(True)
        if has_changed := version != self._version:
            self._version, self._schema = version, None
        return has_changed

    def _connect(self) -> None:
        self._close()
        self._connection = connection = sqlite3.connect(
            f"{self.path.as_uri()}?mode=ro",
            uri=True,
            autocommit=True,
            check_same_thread=False,
            cached_statements=0,  # the authorizer sees a statement only as it is compiled
        )
        self._close = weakref.finalize(self, connection.close)
        self._wait_for_locks(self._is_waiting)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        functions = self._functions

        def note_functions(action: int, _: str | None, name: str | None, *__: str | None) -> int:
            if name and action == sqlite3.SQLITE_FUNCTION:
                functions.add(name)
            return sqlite3.SQLITE_OK

        connection.set_authorizer(note_functions)

    def _wait_for_locks(self, waits: bool) -> None:
        self._connection.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_MILLISECONDS * waits}")
        self._is_waiting = waits

    def _fault(self, error: sqlite3.Error) -> ExecutorError:
        if _code(error) != sqlite3.SQLITE_BUSY:
            return ExecutorError(f"{self.path}: {error}; set `model.language.database`")
        self._wait_for_locks(False)  # a batch waits once, not once for each query
        return ExecutorError(f"{self.path}: {error} by another connection")

    def _refuse_fault(self, error: sqlite3.Error) -> None:
        if _code(error) in _FAULTS_OF_THE_FILE:
            raise self._fault(error) from None

    def schema(self) -> dict[str, list[str]]:
        """Leaves out a view of a table that is gone, and a virtual table of an unknown kind."""
        if self._schema is None:
            try:
                tables = self._connection.execute(_TABLES).fetchall()
            except sqlite3.Error as error:
                raise self._fault(error) from None
            self._schema = {name: columns for (name,) in tables if (columns := self._columns(name))}
        return self._schema

    def _columns(self, table: str) -> list[str]:
        try:
            cursor = self._connection.execute(f"SELECT * FROM {token_of_name(table)} LIMIT 0")
        except sqlite3.Error as error:
            self._refuse_fault(error)
            return []
        return [column[0] for column in cursor.description]

    def rows(self, query: str, max_steps: int, max_rows: int) -> list[tuple[Any, ...]]:
        # A WITH may lead to a write, which the read-only mode refuses.
        if next(lexemes(query), "").upper() not in ("SELECT", "WITH"):
            raise sqlite3.ProgrammingError("only a query is run")
        connection, steps = self._connection, count(step=_STEPS_BETWEEN_CHECKS)
        connection.set_progress_handler(lambda: next(steps) > max_steps, _STEPS_BETWEEN_CHECKS)
        self._functions.clear()
        try:
            with closing(connection.execute(with_strict_names(query))) as cursor:
                rows = cursor.fetchmany(max_rows + 1)
        except sqlite3.Error as error:
            self._refuse_fault(error)
            raise
        finally:
            connection.set_progress_handler(None, 0)
        if len(rows) > max_rows:
            raise sqlite3.DataError(f"the result has more than {max_rows:,} rows")
        return rows

    @property
    def was_repeatable(self) -> bool:
        """Whether the last query, with the views that it read, depends on the data alone."""
        return not any(map(_CLOCK_OR_CHANCE.fullmatch, self._functions))


def _code(error: sqlite3.Error) -> int:
    """The primary result code. An error of Python's own has none."""
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
