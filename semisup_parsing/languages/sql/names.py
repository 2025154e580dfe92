"""The names of tables, columns and aliases, as tokens."""

import re
import sqlite3
from contextlib import closing
from functools import lru_cache

_QUOTED = re.compile(r'"([^"\0]|"")+"')


@lru_cache(maxsize=1 << 14)
def is_bare(name: str) -> bool:
    """Whether SQLite takes it as a name without quotes, which it does for many keywords."""
    if not re.fullmatch("[a-z_][a-z0-9_]*", name):
        return False
    with closing(sqlite3.connect(":memory:")) as connection:
        try:
            rows = connection.execute(f"SELECT {name} FROM (SELECT 7 AS {name})").fetchall()
        except sqlite3.Error:
            return False
    return rows == [(7,)]  # not so for `current_date`


def is_name(token: str) -> bool:
    return is_bare(token) or bool(_QUOTED.fullmatch(token))


@lru_cache(maxsize=1 << 14)
def token_of_name(name: str) -> str:
    """In lower case, since SQLite ignores the case of ASCII letters."""
    name = re.sub("[A-Z]+", lambda letters: letters[0].lower(), name)
    return name if is_bare(name) else '"' + name.replace('"', '""') + '"'


def name_of_token(token: str) -> str:
    return token[1:-1].replace('""', '"') if token.startswith('"') else token
