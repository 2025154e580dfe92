"""JSON lines, and JSON arrays of objects."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from semisup_parsing.data.records import Columns, Record, column_key, numbered_lines
from semisup_parsing.errors import InputError

_BETWEEN_ITEMS = re.compile(r"\s*[\[,]\s*")


def read_json(path: Path, columns: Columns) -> Iterator[Record]:
    """A file that starts with `[` is one array. Any other has an object on each line."""
    first = next((line for _, line in numbered_lines(path) if line.strip()), "")
    return (_read_array if first.lstrip().startswith("[") else read_json_lines)(path, columns)


def read_json_lines(path: Path, columns: Columns) -> Iterator[Record]:
    for number, line in numbered_lines(path):
        if line.strip():
            yield record_from_json_text(line, columns, f"{path}:{number}")


def _read_array(path: Path, columns: Columns) -> Iterator[Record]:
    text = "".join(line for _, line in numbered_lines(path))
    try:
        count = len(json.loads(text))
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", 1)
        raise InputError(f"{path}:{line}: not a valid JSON array: {_reason(error)}") from None

    # Once more, item by item, to know the line that each starts on.
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    for _ in range(count):
        previous, start = start, _BETWEEN_ITEMS.match(text, end).end()  # type: ignore[union-attr]
        line += text.count("\n", previous, start)
        value, end = decoder.raw_decode(text, start)
        if isinstance(value, str) and len(columns) == 1:
            value = dict.fromkeys(columns.values(), value)
        yield record_from_json(value, columns, f"{path}:{line}")


def record_from_json_text(text: str, columns: Columns, location: str) -> Record:
    try:
        return record_from_json(json.loads(text), columns, location)
    except (ValueError, RecursionError) as error:
        return Record(location, error=f"not a line of valid JSON: {_reason(error)}")


def _reason(error: Exception) -> str:
    return getattr(error, "msg", "it is too large")


def record_from_json(value: Any, columns: Columns, location: str) -> Record:
    if not isinstance(value, dict):
        return Record(location, error="expected a JSON object")
    by_key = {column_key(key): text for key, text in value.items()}
    found, error = {}, None
    for role, name in columns.items():
        text = value.get(name, by_key.get(column_key(name)))
        if isinstance(text, str):
            found[role] = text
        else:
            error = error or f"'{name}' is {'missing' if text is None else 'not a string'}"
    return Record(location, **found, error=error)
