"""JSON lines, JSON arrays, and objects that are spread over several lines."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from semisup_parsing.data.records import Columns, Record, TextFile, column_key
from semisup_parsing.errors import InputError

_SUFFIXES = (".jsonl", ".ndjson", ".json")
_START_OF_ARRAY = re.compile(r'\[\s*([{"].*[\]{},"])?')
_BETWEEN_VALUES = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder()


def is_json(file: TextFile) -> bool:
    """By its extension or its first line. Prose may start with a bracket too."""
    first = _first_line(file)
    if file.suffix in _SUFFIXES or first in ("{", "[{") or _START_OF_ARRAY.fullmatch(first):
        return True
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(first), dict)
    return False


def read_json_lines(path: Path, columns: Columns) -> Iterator[Record]:
    return json_records(TextFile(path), columns)


def json_records(file: TextFile, columns: Columns) -> Iterator[Record]:
    if _first_line(file).startswith("[") or _starts_long_object(file):
        for number, value in _Values(file):
            yield record_from_json(value, columns, f"{file.path}:{number}")
        return
    for number, line in file.lines():
        if text := line.strip():
            is_prose = len(columns) == 1 and text[0].isalnum() and not text.endswith("}")
            read = record_from_line if is_prose else record_from_json_text
            yield read(text, columns, f"{file.path}:{number}")


def _first_line(file: TextFile) -> str:
    return next((line.strip() for _, line in file.head()), "")


def _starts_long_object(file: TextFile) -> bool:
    """As against JSON lines whose first is cut short."""
    first = _first_line(file)
    if not first.startswith("{") or first.endswith("}"):
        return False
    second = next((line.strip() for _, line in islice(file.head(), 1, None)), "")
    return first.endswith("[") or second.startswith('"')


class _Values:
    """The items of arrays, and any values between those, each with the line that it starts on."""

    def __init__(self, file: TextFile) -> None:
        self._path, self._lines = file.path, file.lines()
        self._text, self._place, self._line = "", 0, 0

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        in_array = False
        while character := self._next_character():
            if character == ("]" if in_array else "["):
                in_array = not in_array
                self._advance(self._place + 1)
            else:
                yield self._line, self._value()
        if in_array:
            raise InputError(f"{self._path}:{self._line}: not valid JSON: the array does not end")

    def _next_character(self) -> str:
        while True:
            self._advance(_BETWEEN_VALUES.match(self._text, self._place).end())  # type: ignore[union-attr]
            if self._place < len(self._text) or not self._read_more():
                return self._text[self._place : self._place + 1]

    def _value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._place)
            except (ValueError, RecursionError) as error:
                place = getattr(error, "pos", self._place)
                if place == len(self._text) and self._read_more():
                    continue
                line = self._line + self._text.count("\n", self._place, place)
                raise InputError(f"{self._path}:{line}: not valid JSON: {_reason(error)}") from None
            self._advance(end)
            return value

    def _advance(self, place: int) -> None:
        self._line += self._text.count("\n", self._place, place)
        self._place = place

    def _read_more(self) -> bool:
        """As many lines again as are waiting, so that a long value is decoded only a few times."""
        waiting = self._text[self._place :]
        if not (lines := list(islice(self._lines, waiting.count("\n") + 1))):
            return False
        self._line = self._line or lines[0][0]
        self._text, self._place = waiting + "".join(text for _, text in lines), 0
        return True


def record_from_line(line: str, columns: Columns, location: str) -> Record:
    """A line is the text of the one column, unless it is an object with that key."""
    (name,), text = columns.values(), line.strip()
    if text.startswith("{") and re.search(rf'"{re.escape(name)}"\s*:', text, re.IGNORECASE):
        return record_from_json_text(text, columns, location)
    return record_from_json(text, columns, location)


def record_from_json_text(text: str, columns: Columns, location: str) -> Record:
    try:
        return record_from_json(json.loads(text), columns, location)
    except (ValueError, RecursionError) as error:
        return Record(location, error=f"not a line of valid JSON: {_reason(error)}")


def _reason(error: Exception) -> str:
    return getattr(error, "msg", "it is too large")


def record_from_json(value: Any, columns: Columns, location: str) -> Record:
    """An object; or, where one column is wanted, its text alone."""
    if isinstance(value, str) and len(columns) == 1:
        value = dict.fromkeys(columns.values(), value)
    if not isinstance(value, dict):
        return Record(location, error="expected a JSON object")
    keys = {column_key(key): key for key in value}
    others, found, error = dict(value), {}, None
    for role, name in columns.items():
        text = others.pop(name if name in value else keys.get(column_key(name)), None)
        if isinstance(text, str):
            found[role] = text
        else:
            error = error or f"'{name}' is {'missing' if text is None else 'not a string'}"
    return Record(location, **found, error=error, others=others)
