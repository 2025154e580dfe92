"""CSV, TSV and plain lines, as people and spreadsheets save them."""

import keyword
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from semisup_parsing.data.cells import TEXT_MARK, Row, cells_of, rows_of
from semisup_parsing.data.headers import TABLE_SUFFIXES, Header, find_header, is_most, names_all
from semisup_parsing.data.json_files import record_from_line
from semisup_parsing.data.records import Columns, Record, TextFile, column_key
from semisup_parsing.errors import InputError

_ROLES = ("utterance", "program")
_NAME_THEM = "give their names: --utterance-column and --program-column, or the reader's `columns`"
_IDENTIFIER_OR_TIME = re.compile(r"[\w.:/#@-]*|[\d\s.:/+-]+([ap]m)?", re.ASCII | re.IGNORECASE)


class _NamedRow(NamedTuple):
    line: int
    wanted: dict[str, str]
    others: dict[str, str]
    error: str | None


def read_rows(
    path: Path, required: Collection[str], optional: Collection[str] = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """
    The line and the cells of each row of a table with a header. An `optional` column that the
    table or the row lacks is empty. A row that cannot be read raises `InputError`.
    """
    file = TextFile(path)
    if not (header := find_header(file, required)):
        raise InputError(f"{_lacks_header(file, required)}. Add a header")
    rows = rows_of(file, header.separator, header.line, len(header.names))
    for row in _named(path, rows, header, {name: name for name in required}, optional):
        if row.error:
            raise InputError(f"{path}:{row.line}: {row.error}")
        yield row.line, {name: row.wanted.get(name, "").strip() for name in (*required, *optional)}


def read_table(path: Path, columns: Columns) -> Iterator[Record]:
    return table_records(TextFile(path), columns)


def table_records(
    file: TextFile, columns: Columns, is_program: Callable[[str], bool] = bool
) -> Iterator[Record]:
    """
    A file with no header, unless it is a `.csv`, holds an utterance and a program on each line,
    with a tab between, or one text a line. `is_program` helps to tell which.
    """
    header = find_header(file, columns.values())
    if not header:
        if file.suffix == ".csv" and any(file.head()):
            problem = _lacks_header(file, columns.values())
            raise InputError(f"{problem}. Add a header, or {_NAME_THEM}")
        if len(columns) == 1 and not _holds_pairs(file, columns, is_program):
            lines = ((f"{file.path}:{n}", line) for n, line in file.lines() if line.strip())
            return (record_from_line(line, columns, location) for location, line in lines)
        _refuse_unknown_header(file, columns)
        header = Header(0, "\t", [columns.get(role, role) for role in _ROLES])
    rows = rows_of(file, header.separator, header.line, len(header.names))
    return (_record(file.path, row) for row in _named(file.path, rows, header, columns))


def _lacks_header(file: TextFile, names: Iterable[str]) -> str:
    first = next((line.strip() for _, line in file.head()), "")
    return f"{file.path}: no row names the columns {_listed(names)}; the first is {first[:100]!r}"


def _holds_pairs(file: TextFile, columns: Columns, is_program: Callable[[str], bool]) -> bool:
    """Of a file with no header. Prose may have a tab here and there."""
    lines = [cells_of(line.strip(), "\t") for _, line in file.head()]
    rows = [cells for cells in lines if len(cells) > 1]
    if not is_most([len(cells) > 1 for cells in lines]):
        return False
    if is_most([len(row) > 2 for row in rows]) or all(
        _IDENTIFIER_OR_TIME.fullmatch(row[0]) for row in rows
    ):
        raise InputError(
            f"{file.path}: this is a table, and nothing says which column to read; add a header "
            f"that names {_listed(columns.values())}, or {_NAME_THEM}"
        )
    return file.suffix in TABLE_SUFFIXES or is_most([is_program(row[1]) for row in rows])


def _refuse_unknown_header(file: TextFile, columns: Columns) -> None:
    """A header such as `English text`, `code` would pass for a pair whose program is a name."""
    number, line = next(file.head(), (1, ""))
    cells = [cell.strip() for cell in cells_of(line.strip(), "\t")]
    if len(cells) < 2:
        return
    is_name = cells[1].isidentifier() and not keyword.iskeyword(cells[1])
    is_unmentioned = column_key(cells[1]) not in re.findall(r"\w+", column_key(cells[0]))
    if (is_name and is_unmentioned) or any(names_all(cells, [role]) for role in _ROLES):
        raise InputError(
            f"{file.path}:{number}: this looks like a header, but it does not name "
            f"{_listed(columns.values())}; put a header that does first, or {_NAME_THEM}"
        )


def _named(
    path: Path,
    rows: Iterable[Row],
    header: Header,
    required: Mapping[str, str],
    optional: Collection[str] = (),
) -> Iterator[_NamedRow]:
    """`required` has the name in the file for each key of a row's `wanted`."""
    wanted = {**required, **{name: name for name in optional}}
    places, others = _places(path, header, wanted)
    for row in rows:
        if row.line == header.line or not any(cell.strip() for cell in row.cells):
            continue
        if len(header.names) == 1:
            if row.error or any(row.cells[1:]):  # one column has no separators
                row = Row(row.line, [row.text], row.text)
        elif _is_header_again(row, header, required.values()):
            header = header._replace(line=row.line, names=row.cells)
            places, others = _places(path, header, wanted)
            continue
        found = {key: row.cells[place] for key, place in places.items() if place < len(row.cells)}
        error = row.error or _width_error(row.cells, len(header.names), places.values())
        if missing := [key for key in required if key not in found]:
            error = error or f"the row has no {missing[0]}; check its separator, or add a header"
        passed = {name: cell for name, cell in zip(others, row.cells, strict=False) if name}
        yield _NamedRow(row.line, found, _without_unnamed_blanks(passed, header), error)


def _is_header_again(row: Row, header: Header, required: Collection[str]) -> bool:
    """Tables that are joined keep their headers, whose columns may be in another order."""
    return names_all(row.cells, required if len(required) > 1 else header.names)


def _places(
    path: Path, header: Header, wanted: Mapping[str, str]
) -> tuple[dict[str, int], list[str]]:
    """Where the wanted columns are; and a distinct name for each column, empty for those."""
    keys = list(map(column_key, header.names))
    if twice := [name for name in wanted.values() if keys.count(column_key(name)) > 1]:
        raise InputError(f"{path}:{header.line}: two columns are named '{twice[0]}'")
    places = {k: keys.index(column_key(n)) for k, n in wanted.items() if column_key(n) in keys}
    others: list[str] = []
    for place, name in enumerate(map(str.strip, header.names)):
        distinct = name if name and name not in others else f"{name or 'column'}_{place + 1}"
        others.append("" if place in places.values() else distinct)
    return places, others


def _without_unnamed_blanks(cells: dict[str, str], header: Header) -> dict[str, str]:
    """A spreadsheet pads its rows with empty columns."""
    named = set(map(str.strip, header.names))
    return {name: cell for name, cell in cells.items() if cell or name in named}


def _width_error(cells: list[str], width: int, wanted_places: Iterable[int]) -> str | None:
    """Empty cells at the end do no harm, unless a comma in a text has pushed them there."""
    if len(cells) <= width:
        return None
    after_wanted = (cells[place + 1] for place in wanted_places)
    is_cut = not cells[width] and any(re.match(r" \S", cell) for cell in after_wanted)
    if any(cell.strip() for cell in cells[width:]) or is_cut:
        return f"the row has {len(cells)} cells, not {width}; check its separators"
    return None


def _record(path: Path, row: _NamedRow) -> Record:
    cells = {role: cell.removeprefix(TEXT_MARK) for role, cell in row.wanted.items()}
    utterance, program = map(cells.get, _ROLES)
    return Record(
        f"{path}:{row.line}",
        utterance and utterance.strip(),
        program and (program.rstrip() if "\n" in program else program.strip()),
        row.error,
        others=row.others,
    )


def _listed(names: Iterable[str]) -> str:
    return " and ".join(f"'{name}'" for name in names)
