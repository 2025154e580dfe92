"""CSV, TSV and plain lines, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from semisup_parsing.data.records import Columns, Record, column_key, numbered_lines
from semisup_parsing.errors import InputError

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_LINES = 50
_NAME_THEM = "give their names: --utterance-column and --program-column, or the reader's `columns`"
# A spreadsheet doubles the quotes inside a cell, so it never writes an odd run of them there.
_BARE_QUOTE = re.compile(r'(?<=[^\t"])"(?:"")*(?=[^\t"\n])')


def read_table(path: Path, columns: Columns) -> Iterator[Record]:
    """
    The header is the first row that names the columns. A file that has none, unless it is a
    `.csv`, holds an utterance and a program on each line, with a tab between, or one text a line.
    """
    for number, line in islice(numbered_lines(path), _HEADER_WITHIN_LINES):
        if header := _header(line, columns, "," if path.suffix.lower() == ".csv" else "\t"):
            separator, names = header
            if twice := [name for name in columns.values() if names.count(column_key(name)) > 1]:
                raise InputError(f"{path}:{number}: two columns are named '{twice[0]}'")
            places = {role: names.index(column_key(name)) for role, name in columns.items()}
            return _records(path, _rows(path, separator, after=number), places, len(names))

    if path.suffix.lower() == ".csv":
        raise InputError(
            f"{path}: no row names the columns {_listed(columns)}; the first is "
            f"{_first_line(path)[1].strip()[:100]!r}. Add a header, or {_NAME_THEM}"
        )
    return _without_header(path, columns)


def _header(line: str, columns: Columns, usual_separator: str) -> tuple[str, list[str]] | None:
    """The separator and the cells of `line`, if it names all the columns."""
    wanted = {column_key(name) for name in columns.values()}
    if len(line) > 2_000 or not all(name in line.casefold() for name in wanted):
        return None
    try:
        separator = csv.Sniffer().sniff(line, _SEPARATORS).delimiter
    except csv.Error:
        separator = usual_separator
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=separator != "\t"))
    names = [column_key(cell) for cell in cells]
    return (separator, names) if wanted <= set(names) else None


def _first_line(path: Path) -> tuple[int, str]:
    return next(((n, line) for n, line in numbered_lines(path) if line.strip()), (1, ""))


def _without_header(path: Path, columns: Columns) -> Iterator[Record]:
    number, line = _first_line(path)
    first_row = line.strip().split("\t")
    if len(columns) == len(first_row) == 1:
        (role,) = columns
        lines = ((n, line.strip()) for n, line in numbered_lines(path))
        return (Record(f"{path}:{n}", **{role: text}) for n, text in lines if text)

    if len(set(first_row)) > 1 and all(cell.strip().isidentifier() for cell in first_row):
        raise InputError(
            f"{path}:{number}: this looks like a header, but it does not name {_listed(columns)}; "
            f"rename the columns, or {_NAME_THEM}"
        )
    places = {role: ("utterance", "program").index(role) for role in columns}
    return _records(path, _rows(path, "\t", after=0), places, width=2)


def _rows(path: Path, separator: str, after: int) -> Iterator[tuple[int, list[str]]]:
    """Each row below line `after`, with the line that it starts on."""

    def lines() -> Iterator[str]:
        return (line for number, line in numbered_lines(path) if number > after)

    # Quotes in a TSV file are a spreadsheet's, or else they belong to the text.
    if separator == "\t" and any(map(_BARE_QUOTE.search, lines())):
        yield from enumerate((line.split("\t") for line in lines()), start=after + 1)
        return
    rows = csv.reader(lines(), delimiter=separator, strict=True, skipinitialspace=separator != "\t")
    start = after + 1
    try:
        for row in rows:
            yield start, row
            start = after + rows.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{start}: check this row's quotes and size ({error})") from None


def _records(
    path: Path, rows: Iterable[tuple[int, list[str]]], places: dict[str, int], width: int
) -> Iterator[Record]:
    for number, row in rows:
        cells = [cell.strip() for cell in row]
        if not any(cells):
            continue
        found = {role: row[place].rstrip() for role, place in places.items() if place < len(row)}
        if "utterance" in found:
            found["utterance"] = found["utterance"].lstrip()
        error = None
        if any(cells[width:]):
            error = f"the row has {len(cells)} cells, not {width}; check its separators"
        elif missing := [role for role in places if role not in found]:
            error = f"the row has no {missing[0]}; check its separator, or add a header"
        yield Record(f"{path}:{number}", **found, error=error)


def _listed(columns: Columns) -> str:
    return " and ".join(f"'{name}'" for name in columns.values())
