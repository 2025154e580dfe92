"""The tables and columns of a SQLite database, and the text that they hold."""

import enum
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from semisup_parsing.linkers.spelling import words_of_name

_LONGEST_NAME = 120
_ROWS_TO_JUDGE_BY = 200
_is_date = re.compile(r"\d{4}-\d\d-\d\d($|[ T]\d\d:)").match
_DECLARED_NUMBER = re.compile("INT|REAL|FLOA|DOUB|NUM|DEC", re.IGNORECASE)


class Content(enum.Enum):
    TEXT = enum.auto()
    NUMBER = enum.auto()
    DATE = enum.auto()
    OTHER = enum.auto()


class Column(NamedTuple):
    table: str
    name: str
    content: Content
    is_key: bool
    is_stored: bool
    """False in a view, whose values are those of the tables, and may take any time to list."""


def read_columns(connection: sqlite3.Connection) -> Iterator[Column]:
    listing = """
        SELECT name, type FROM pragma_table_list
        WHERE schema = 'main' AND type != 'shadow' AND name NOT LIKE 'sqlite!_%' ESCAPE '!'
        ORDER BY name
    """
    for table, sort in connection.execute(listing).fetchall():
        with _unless_broken():
            yield from list(_columns_of(connection, table, is_stored=sort != "view"))


def last_row(connection: sqlite3.Connection, table: str) -> int | None:
    """Rows that are appended get higher numbers. None, if the table does not number its rows."""
    with _unless_broken():
        query = f"SELECT coalesce(max(_rowid_), 0) FROM {_quoted(table)}"
        return connection.execute(query).fetchone()[0]
    return None


def read_names(
    connection: sqlite3.Connection, column: Column, after_row: int | None = None
) -> Iterator[str]:
    """The distinct texts of a column that are short enough to be typed. Dates are not names."""
    if not column.is_stored:
        return
    name = _quoted(column.name)
    # Reading from a copy, we keep writers waiting only while that is made.
    copy = f"""
        CREATE TEMP TABLE names AS
        SELECT DISTINCT {name} COLLATE BINARY FROM main.{_quoted(column.table)}
        WHERE typeof({name}) = 'text' AND length({name}) <= {_LONGEST_NAME}
    """
    with _unless_broken():
        connection.execute("DROP TABLE IF EXISTS temp.names")
        connection.execute(copy if after_row is None else f"{copy} AND _rowid_ > {after_row}")
        for (text,) in connection.execute("SELECT * FROM temp.names"):
            if text.strip() and not _is_date(text):
                yield text


def _columns_of(connection: sqlite3.Connection, table: str, is_stored: bool) -> Iterator[Column]:
    references = connection.execute('SELECT "from" FROM pragma_foreign_key_list(?)', [table])
    foreign = {name.lower() for (name,) in references}
    listing = "SELECT name, type, pk FROM pragma_table_xinfo(?) WHERE hidden != 1"
    for name, declared, is_primary in connection.execute(listing, [table]).fetchall():
        is_key = is_primary or name.lower() in foreign or words_of_name(name)[-1:] == ["id"]
        seen = Counter(_contents(connection, table, name) if is_stored else ())
        usual = Content.NUMBER if _DECLARED_NUMBER.search(declared) else Content.OTHER
        yield Column(
            table, name, max(seen, key=seen.__getitem__, default=usual), bool(is_key), is_stored
        )


def _contents(connection: sqlite3.Connection, table: str, column: str) -> Iterator[Content]:
    """SQLite keeps any value in any column, so some of the values say more than its type does."""
    name = _quoted(column)
    query = f"""
        SELECT typeof({name}), CAST(substr({name}, 1, {_LONGEST_NAME + 1}) AS TEXT)
        FROM {_quoted(table)} WHERE {name} IS NOT NULL LIMIT {_ROWS_TO_JUDGE_BY}
    """
    for sort, text in connection.execute(query):
        if sort in ("integer", "real"):
            yield Content.NUMBER
        elif sort == "text" and len(text) <= _LONGEST_NAME:
            yield Content.DATE if _is_date(text) else Content.TEXT
        else:
            yield Content.OTHER


@contextmanager
def _unless_broken() -> Iterator[None]:
    """Passes over a table that no query could read either, such as a view of one that is gone."""
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_ERROR:
            raise


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"
