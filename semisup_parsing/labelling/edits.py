"""The ways to write a label into the text of a file, with the rest left as it is."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from semisup_parsing.data.cells import as_text, rows_of
from semisup_parsing.data.headers import Header, find_header
from semisup_parsing.data.json_files import is_json
from semisup_parsing.data.records import BOM, Columns, Record, TextFile, column_key


def empty_file(path: Path, columns: Columns) -> str:
    suffix = path.suffix.lower()
    if suffix in (".jsonl", ".ndjson", ".json"):
        return "[]\n" if suffix == ".json" else ""
    return BOM + ("\t" if suffix in (".tsv", ".tab", ".txt") else ",").join(columns.values()) + "\n"


def edits(path: Path, text: str, columns: Columns, label: Record) -> Iterator[str]:
    """Of the `text` of `path`. A `label` with a line takes the place of the draft there."""
    lines = io.StringIO(text, newline="").readlines()
    ending = next((end for end in ("\r\n", "\r") if lines and lines[0].endswith(end)), "\n")
    cells = {columns["program"]: label.program or ""}
    if not label.line:
        cells = {columns["utterance"]: label.utterance or "", **cells}

    def spliced(row: str, replaced: int = 1) -> str:
        if label.line:
            before, after = lines[: label.line - 1], lines[label.line - 1 + replaced :]
            return "".join([*before, row, ending, *after])
        return text + ending * bool(text.strip(BOM) and text[-1] not in "\r\n") + row + ending

    if not is_json(TextFile(path)):
        yield from (spliced(*each) for each in _rows(path, columns, cells, label.line))
        return
    with suppress(ValueError):
        old = json.loads(lines[label.line - 1].removeprefix(BOM)) if label.line else {}
        yield spliced(json.dumps(_with(old, cells), ensure_ascii=False))
    with suppress(ValueError):
        if isinstance(items := json.loads(text.removeprefix(BOM)), list):
            yield from _arrays(items, cells, label)


def _rows(
    path: Path, columns: Columns, cells: dict[str, str], line: int | None
) -> Iterator[tuple[str, int]]:
    """Each with the number of lines that it replaces. Quoting differs between tables."""
    header = find_header(TextFile(path), columns.values()) or Header(0, "\t", [*columns.values()])
    old, replaced = [], 0
    if line:
        rows = rows_of(TextFile(path), header.separator, header.line, len(header.names))
        row = next(each for each in rows if each.line == line)
        old, replaced = row.cells, row.text.rstrip("\n").count("\n") + 1
    new = old + [""] * (len(header.names) - len(old))
    for name, cell in cells.items():
        new[list(map(column_key, header.names)).index(column_key(name))] = as_text(cell)
    yield _joined(new, header.separator, csv.QUOTE_MINIMAL), replaced
    yield header.separator.join(new), replaced
    yield _joined(new, header.separator, csv.QUOTE_ALL), replaced


def _joined(cells: Sequence[str], separator: str, quoting: Any) -> str:
    csv.writer(row := io.StringIO(), delimiter=separator, quoting=quoting).writerow(cells)
    return row.getvalue().removesuffix("\r\n")


def _arrays(items: list[Any], cells: dict[str, str], label: Record) -> Iterator[str]:
    drafts = (n for n, item in enumerate(items) if label.utterance in dict(item).values())
    for place in drafts if label.line else [len(items)]:
        new = _with(items[place] if label.line else {}, cells)
        yield json.dumps([*items[:place], new, *items[place + 1 :]], ensure_ascii=False, indent=2)


def _with(item: Any, cells: dict[str, str]) -> dict[str, Any]:
    """Under the item's own spelling of the keys."""
    own = {column_key(key): key for key in dict(item)}
    return {**item, **{own.get(column_key(name), name): cell for name, cell in cells.items()}}
