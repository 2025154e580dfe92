"""The text of a data file, one record at a time."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import tee
from pathlib import Path
from typing import Any

from more_itertools import peekable

from semisup_parsing.errors import InputError

type Columns = Mapping[str, str]
"""For each of `utterance` and `program` that is wanted, its name in the file."""

type Line = tuple[int, str]
"""Its number, from 1, and its text."""

STANDARD_INPUT = Path("-")
BOM = "\ufeff"
DRAFT = "draft"
"""The column of a parser's own guess, which is never taken for a label."""
_HEAD_LINES = 100


@dataclass
class Record:
    location: str
    """`file:line`"""
    utterance: str | None = None
    program: str | None = None
    error: str | None = None
    """Why a wanted field is missing."""
    others: dict[str, Any] = field(default_factory=dict, kw_only=True)
    """The keys or columns that were not asked for."""

    @property
    def line(self) -> int | None:
        number = self.location.rpartition(":")[2]
        return int(number) if number.isdecimal() else None


def is_draft(record: Record) -> bool:
    """Whether it is a row of `suggest` that nobody has given a program yet."""
    has_draft = any(column_key(name) == DRAFT for name in record.others)
    is_unread = record.error and record.program is not None
    return has_draft and not is_unread and not (record.program or "").strip()


class TextFile:
    """A file that is opened once, so it may be a pipe. Its start can be looked at beforehand."""

    def __init__(self, path: Path) -> None:
        self.path, self.suffix = path, path.suffix.lower()
        self._lines = peekable(numbered_lines(path))

    def head(self) -> Iterator[Line]:
        """The lines that are not blank, among the first hundred from the first that is not."""
        while self._lines and not self._lines.peek()[1].strip():
            next(self._lines)
        with suppress(IndexError):
            for place in range(_HEAD_LINES):
                if self._lines[place][1].strip():
                    yield self._lines[place]

    def lines(self, start: int = 1) -> Iterator[Line]:
        return (line for line in self._lines if line[0] >= start)

    def lines_twice(self, start: int) -> tuple[Iterator[Line], Iterator[Line]]:
        """Only a pipe is kept in memory for this."""
        if self.path != STANDARD_INPUT and self.path.is_file():
            return self.lines(start), TextFile(self.path).lines(start)
        first, second = tee(self.lines(start))
        return first, second


def numbered_lines(path: Path) -> Iterator[Line]:
    """The lines of a UTF-8 file, with any line ending turned into `\\n`."""
    is_own = path != STANDARD_INPUT
    source = path if is_own else sys.stdin.fileno()
    try:
        with open(source, encoding="utf-8", errors="surrogateescape", closefd=is_own) as file:
            for number, line in enumerate(file, start=1):
                if not _is_text(line):
                    null = " (it has a null byte)" * ("\0" in line)
                    raise InputError(
                        f"{path}:{number}: not UTF-8 text{null}; save it as UTF-8, "
                        "or from a spreadsheet as CSV UTF-8"
                    )
                yield number, line.removeprefix(BOM)  # files that are joined have several
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _is_text(line: str) -> bool:
    try:
        return b"\0" not in line.encode()
    except UnicodeEncodeError:
        return False


def column_key(name: str) -> str:
    """Column names match whatever their case and the space around them."""
    return name.strip().casefold()
