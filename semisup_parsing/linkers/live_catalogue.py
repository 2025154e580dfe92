"""Keeps a catalogue up to date with its database."""

import logging
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from threading import Lock, Thread
from weakref import finalize

from semisup_parsing.errors import InputError
from semisup_parsing.linkers.catalogue import Catalogue

logger = logging.getLogger(__name__)

_LONGEST_WAIT = 1.0
"""In seconds. A database that takes longer to read is read again in the background."""
_REST = 4
"""How many times as long as a reading took to wait before the next one in the background."""

type _Version = tuple[int, int]
"""Which file it is, and SQLite's count of the changes to that."""


class LiveCatalogue:
    def __init__(self, path: Path, name_token: Callable[[str], str]) -> None:
        self._path, self._name_token = path, name_token
        self._lock = Lock()
        self._watchers: dict[int, sqlite3.Connection] = {}
        finalize(self, _close_all, self._watchers)
        self._whole: Catalogue | None = None
        self._whole_version: _Version | None = None
        self._current: Catalogue | None = None
        self._current_version: _Version | None = None
        self._seconds = self._rested_at = 0.0
        self._reader: Thread | None = None

    def get(self) -> Catalogue:
        """While the database is locked or gone, it is taken to be as it last was."""
        with self._lock:
            try:
                return self._updated()
            except (sqlite3.Error, OSError) as error:
                if self._current is not None:
                    return self._current
                cause = error.strerror if isinstance(error, OSError) else error
                raise InputError(f"{self._path}: {cause}") from None

    def _updated(self) -> Catalogue:
        version = self._version()
        if self._whole is None or self._whole_version is None:
            self._whole, self._whole_version = self._read(), version
        elif version != self._whole_version:
            if self._seconds > _LONGEST_WAIT and version[0] == self._whole_version[0]:
                return self._meanwhile(self._whole, version)
            self._whole, self._whole_version = self._read(), version
        self._current, self._current_version = self._whole, version
        return self._whole

    def _meanwhile(self, whole: Catalogue, version: _Version) -> Catalogue:
        """Appended rows count at once, and other changes when all has been read again."""
        if time.monotonic() > self._rested_at and not (self._reader and self._reader.is_alive()):
            self._reader = Thread(target=self._read_again, args=[version], daemon=True)
            self._reader.start()
        if self._current is None or version != self._current_version:
            with closing(self._connect()) as connection:
                self._current, self._current_version = whole.with_new_rows(connection), version
        return self._current

    def _read_again(self, version: _Version) -> None:
        try:
            whole = self._read()
        except (sqlite3.Error, OSError) as error:
            logger.warning("%s: %s; its values may be out of date", self._path, error)
        else:
            with self._lock:
                if self._whole_version and self._whole_version[0] == version[0]:
                    self._whole, self._whole_version, self._current_version = whole, version, None
        self._rested_at = time.monotonic() + _REST * self._seconds

    def _read(self) -> Catalogue:
        start = time.thread_time()
        with closing(self._connect()) as connection:
            catalogue = Catalogue(connection, self._name_token)
        self._seconds = time.thread_time() - start
        return catalogue

    def _version(self) -> _Version:
        inode = self._path.stat().st_ino
        if inode not in self._watchers:
            _close_all(self._watchers)
            self._watchers[inode] = self._connect()
        watcher = self._watchers[inode]
        (changes,) = watcher.execute("PRAGMA data_version").fetchone()
        watcher.execute("PRAGMA busy_timeout = 0")  # only the first call waits for a writer
        return inode, changes

    def _connect(self) -> sqlite3.Connection:
        address = f"{self._path.resolve().as_uri()}?mode=ro"
        connection = sqlite3.connect(address, uri=True, check_same_thread=False)
        connection.text_factory = lambda text: text.decode(errors="replace")
        return connection


def _close_all(connections: dict[int, sqlite3.Connection]) -> None:
    while connections:
        connections.popitem()[1].close()
