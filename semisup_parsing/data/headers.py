"""Finds the row that names a table's columns, without taking a line of prose for it."""

import logging
from collections.abc import Collection, Sequence
from typing import NamedTuple

from semisup_parsing.data.cells import cells_of
from semisup_parsing.data.records import Line, TextFile, column_key
from semisup_parsing.errors import InputError

logger = logging.getLogger(__name__)

TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_SEPARATORS = "\t,;|"
_LONGEST_HEADER = 20_000


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]

    def fits(self, line: str) -> bool:
        return len(cells_of(line, self.separator)) == len(self.names)


def names_all(cells: Sequence[str], required: Collection[str]) -> bool:
    return set(map(column_key, required)) <= set(map(column_key, cells))


def is_most(answers: Sequence[object]) -> bool:
    return 2 * sum(map(bool, answers)) > len(answers)


def find_header(file: TextFile, required: Collection[str]) -> Header | None:
    """The first row that names the `required` columns. What is above it is a title."""
    head = list(file.head())
    for place, line in enumerate(head):
        above, below = head[:place], [text for _, text in head[place + 1 :]]
        header = _header_in(line, required, below, "," if file.suffix == ".csv" else "\t")
        # A line of prose may well hold one column's name, but hardly those of two.
        if header and (len(required) > 1 or _is_no_prose(header, line[1], above, below, file)):
            _check_title(file, header, above)
            return header
    return None


def _header_in(
    line: Line, required: Collection[str], below: list[str], usual_separator: str
) -> Header | None:
    number, text = line
    if len(text) > _LONGEST_HEADER or any(column_key(n) not in text.casefold() for n in required):
        return None
    separators = [each for each in _SEPARATORS if each in text] or [usual_separator]
    readings = [Header(number, each, cells_of(text, each)) for each in separators]
    return max(
        (header for header in readings if names_all(header.names, required)),
        key=lambda header: sum(map(header.fits, below)),
        default=None,
    )


def _is_no_prose(
    header: Header, text: str, above: list[Line], below: list[str], file: TextFile
) -> bool:
    is_table = file.suffix in TABLE_SUFFIXES
    if len(header.names) == 1:
        return not above or (is_table and (len(above) == 1 or _is_set_apart(header, above)))
    if is_table:
        return True
    if below and not is_most(list(map(header.fits, below))):
        return False
    signs = (
        all(len(name.split()) <= 1 for name in header.names),
        f"{header.separator} " not in text,
    )
    return header.separator == "\t" or (all(signs) and bool(below) if above else any(signs))


def _is_set_apart(header: Header, above: list[Line]) -> bool:
    return above[-1][0] < header.line - 1


def _check_title(file: TextFile, header: Header, above: list[Line]) -> None:
    if not above:
        return
    rows = [header.fits(text) and all(cells_of(text, header.separator)) for _, text in above]
    may_be_title = len(header.names) == 1 or (len(above) == 1 and header.separator != "\t")
    if all(rows) and not (may_be_title or _is_set_apart(header, above)):
        raise InputError(
            f"{file.path}:{header.line}: the header has rows above it; move it to the top, or if "
            "they are a title, leave an empty line below them"
        )
    logger.warning("%s:%d: what is above this header is taken for a title", file.path, header.line)
