"""The text of a data file, one record at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from semisup_parsing.errors import InputError

type Columns = Mapping[str, str]
"""For each of `utterance` and `program` that is wanted, its name in the file."""


@dataclass
class Record:
    location: str
    """`file:line`"""
    utterance: str | None = None
    program: str | None = None
    error: str | None = None
    """Why a wanted field is missing."""


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines of a UTF-8 file, numbered from 1, with any line ending turned into `\\n`."""
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            for number, line in enumerate(file, start=1):
                try:
                    line.encode()
                except UnicodeEncodeError:
                    raise InputError(f"{path}:{number}: not UTF-8 text; save it as UTF-8") from None
                if "\0" in line:
                    raise InputError(f"{path}:{number}: has a null byte; save it as UTF-8 text")
                yield number, line
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def column_key(name: str) -> str:
    """Column names match whatever their case and the space around them."""
    return name.strip().casefold()
