"""Cuts the lines of a table into cells, and tells a spreadsheet's quotes from the text's own."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from semisup_parsing.data.records import Line, TextFile
from semisup_parsing.errors import InputError

TEXT_MARK = "\u200b"
"""A space of no width. A spreadsheet takes a cell that starts with it for text."""


def as_text(cell: str) -> str:
    """Marked if a spreadsheet would take it for a formula, a number or a date."""
    is_safe = any(map(str.isalpha, cell)) and not cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return cell if is_safe or not cell else TEXT_MARK + cell


class Row(NamedTuple):
    line: int
    """Where it starts."""
    cells: list[str]
    text: str
    error: str | None = None


def cells_of(line: str, separator: str) -> list[str]:
    """Of one line alone, whatever its quotes."""
    try:
        return next(_reader(iter([line]), separator))
    except csv.Error:
        return _split(line, separator)


def rows_of(file: TextFile, separator: str, start: int, width: int) -> Iterator[Row]:
    """The rows from line `start` on, of a table with `width` columns."""
    if separator != "\t":
        return _quoted_rows(file.path, file.lines(start), separator)
    lines, ahead = file.lines_twice(start)
    if _has_spreadsheet_quotes(file.path, ahead, width):
        return _quoted_rows(file.path, lines, separator)
    return (Row(number, _split(line, separator), line) for number, line in lines)


def _split(line: str, separator: str) -> list[str]:
    return line.removesuffix("\n").split(separator)


def _reader(lines: Iterator[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=separator != "\t")


def _quoted_rows(path: Path, lines: Iterator[Line], separator: str) -> Iterator[Row]:
    def continued(taken: list[str]) -> Iterator[str]:
        yield taken[0]
        for _, line in lines:
            taken.append(line)
            yield line

    for number, line in lines:
        if '"' not in line:  # `csv` would refuse a very long cell
            yield Row(number, _split(line, separator), line)
            continue
        taken = [line]
        try:
            yield Row(number, next(_reader(continued(taken), separator)), "".join(taken))
        except csv.Error as error:
            problem = f"check this row's quotes and size ({error})"
            if len(taken) > 1:  # there is no telling where the next row starts
                raise InputError(f"{path}:{number}: {problem}") from None
            yield Row(number, _split(line, separator), line, problem)


def _has_spreadsheet_quotes(path: Path, lines: Iterator[Line], width: int) -> bool:
    """
    Between tabs, people and scripts leave quotes as they are. A spreadsheet quotes every text, or
    else the cells with a quote, a tab or a line break, and perhaps all those with a comma.
    """
    needed = needless = at_comma = bare_comma = 0  # the line of the last such cell
    quotes_every_text = None
    try:
        for row in _quoted_rows(path, lines, "\t"):
            if row.error or _is_several_rows(row, width):
                return False
            cells = list(_with_quoting(row))
            if quotes_every_text is None and any(row.cells):
                quotes_every_text = all(is_quoted for cell, is_quoted in cells if cell)
            for cell, is_quoted in cells:
                if not is_quoted:
                    if '"' in cell:
                        return False
                    bare_comma = row.line if "," in cell else bare_comma
                elif any(character in cell for character in '"\t\n'):
                    needed = row.line
                elif "," in cell:
                    at_comma = row.line
                elif row.cells != [""]:
                    needless = row.line
    except InputError:
        return False
    doubtful = not quotes_every_text and (needless or (bare_comma and at_comma))
    if doubtful and needed:
        raise InputError(
            f"{path}:{doubtful}: the quotes here seem to be part of the text, and those of line "
            f"{needed} a spreadsheet's; save the table as CSV or JSON lines"
        )
    return not doubtful


def _with_quoting(row: Row) -> Iterator[tuple[str, bool]]:
    place = 0
    for cell in row.cells:
        is_quoted = row.text.startswith('"', place)
        yield cell, is_quoted
        place += len(cell) + 1 + (cell.count('"') + 2 if is_quoted else 0)


def _is_several_rows(row: Row, width: int) -> bool:
    """Whether two stray quotes have joined lines that are each a whole row."""
    lines = [_split(line, "\t") for line in row.text.split("\n") if line.strip()]
    return len(lines) > 1 and all(len(cells) == width and cells[0] for cells in lines)
