"""The user's own file of labels, which each answer is saved to at once."""

import os
import shutil
from collections import deque
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from semisup_parsing.data.batching import wording
from semisup_parsing.data.formats import read_records
from semisup_parsing.data.records import Columns, Record, is_draft
from semisup_parsing.errors import InputError
from semisup_parsing.files import replacing
from semisup_parsing.labelling.edits import edits, empty_file

MOST_UNDONE = 50


class LabelFile:
    """It is read anew for each answer, so it may also be edited elsewhere."""

    def __init__(self, path: Path, columns: Columns) -> None:
        self.path = path
        self._columns = {role: columns.get(role, role) for role in ("utterance", "program")}
        self._changes = deque[tuple[str, int]](maxlen=MOST_UNDONE)
        """The text before each, and the hash of that after it."""

    def labels(self) -> list[Record]:
        records = self._records(self.path) if self.path.exists() else []
        return [each for each in records if not is_draft(each)]

    def add(self, utterance: str, program: str) -> None:
        """Fills in the utterance's draft, or adds a row."""
        before = self._text()
        after = self._edited(before, utterance, program)
        self._write(after)
        self._changes.append((before, hash(after)))

    def undo(self) -> None:
        if not self._changes:
            raise InputError(f"only the last {MOST_UNDONE} answers can be undone")
        before, after = self._changes[-1]
        if hash(self._text()) != after:
            raise InputError(f"{self.path} has been changed since that answer; correct it there")
        self._write(before)
        self._changes.pop()

    def _edited(self, text: str, utterance: str, program: str) -> str:
        """An edit counts only if the file then reads as it did, with that one label more."""
        with TemporaryDirectory() as folder:
            old, new = (Path(folder, name + self.path.suffix) for name in ("old", "new"))
            old.write_bytes(text.encode())
            records = self._records(old) if text.strip() else []
            drafts = (n for n, each in enumerate(records) if _is_draft_of(each, utterance))
            if (place := next(drafts, len(records))) == len(records):
                records.append(Record("new", utterance))
            label = records[place] = replace(records[place], program=program, error=None)
            for edit in edits(old, text, self._columns, label):
                new.write_bytes(edit.encode(errors="replace"))
                try:
                    if list(map(_content, self._records(new))) == list(map(_content, records)):
                        return edit
                except InputError:
                    continue
        raise InputError(f"{self.path} cannot hold this label as it is; save that file as CSV")

    def _records(self, path: Path) -> list[Record]:
        return list(read_records(path, self._columns, bool))

    def _text(self) -> str:
        try:
            text = self.path.read_bytes().decode() if self.path.exists() else ""
        except UnicodeDecodeError:
            raise InputError(f"{self.path} is not UTF-8 text; save it as CSV UTF-8") from None
        return text if text.strip() else empty_file(self.path, self._columns)

    def _write(self, text: str) -> None:
        with replacing(self.path.resolve()) as temporary, temporary.open("wb") as file:
            if self.path.exists():
                shutil.copymode(self.path, temporary)
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())


def _is_draft_of(record: Record, utterance: str) -> bool:
    return is_draft(record) and wording(record.utterance or "") == wording(utterance)


def _content(record: Record) -> tuple[Any, ...]:
    others = {name: cell for name, cell in record.others.items() if cell != ""}
    return (record.utterance or "").strip(), record.program, record.error, others
