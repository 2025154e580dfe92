"""The linker of a SQLite database's values and schema."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from threading import Lock

from semisup_parsing.errors import InputError
from semisup_parsing.linkers.catalogue import Catalogue
from semisup_parsing.linkers.database_swap import DatabaseSwap
from semisup_parsing.linkers.linker import Linker, Mention, Replacement


@Linker.register("database")
class Database(Linker):
    """`name_token` gives the leaf that a program has for the name of a table or column."""

    def __init__(self, path: str | Path, name_token: Callable[[str], str] = str) -> None:
        self._path, self._name_token = Path(path), name_token
        self._lock = Lock()
        self._connection: sqlite3.Connection | None = None
        self._version = None

    def __reduce__(self) -> tuple[type, tuple[Path, Callable[[str], str]]]:
        return type(self), (self._path, self._name_token)

    def mentions(self, text: str) -> Iterator[Mention]:
        catalogue = self._current()
        for mention in catalogue.matcher.mentions(text):
            yield mention
            if mention.kind[0] == "value":
                _, table, column = mention.kind
                kind = ("holder", table, column)
                yield mention._replace(value=catalogue.tokens[column], kind=kind, is_hint=True)

    def swap(self, used: Sequence[Mention], rng: Random) -> Mapping[Mention, Replacement]:
        return DatabaseSwap(self._current(), used, rng).replacements()

    def _current(self) -> Catalogue:
        with self._lock:
            try:
                if self._connection is None:
                    address = f"{self._path.resolve().as_uri()}?mode=ro"
                    self._connection = sqlite3.connect(address, uri=True, check_same_thread=False)
                    self._connection.text_factory = lambda text: text.decode(errors="replace")
                version = self._connection.execute("PRAGMA data_version").fetchone()
                if version != self._version:
                    self._catalogue = Catalogue(self._connection, self._name_token)
                    self._version = version
            except sqlite3.Error as error:
                if self._version is None:
                    raise InputError(f"{self._path}: {error}") from None
            return self._catalogue
