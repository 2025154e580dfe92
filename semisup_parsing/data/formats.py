"""Reads a file of records in whichever format it has."""

from collections.abc import Callable, Iterator
from pathlib import Path

from semisup_parsing.data.json_files import is_json, json_records
from semisup_parsing.data.records import Columns, Record, TextFile
from semisup_parsing.data.tables import table_records


def read_records(
    path: Path, columns: Columns, is_program: Callable[[str], bool]
) -> Iterator[Record]:
    file = TextFile(path)
    if is_json(file):
        return json_records(file, columns)
    return table_records(file, columns, is_program)
