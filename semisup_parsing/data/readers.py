"""Dataset readers for labelled pairs, for utterances alone and for programs alone."""

import logging
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any, Optional

from allennlp.data import DatasetReader, Instance
from more_itertools import peekable

from semisup_parsing.data.aligned import aligned_files, read_aligned
from semisup_parsing.data.built_in import BuiltInSet
from semisup_parsing.data.corpus import ARCHIVE_SUFFIXES, SourceFile, source_files
from semisup_parsing.data.examples import Example
from semisup_parsing.data.formats import read_records
from semisup_parsing.data.records import Record, is_draft
from semisup_parsing.errors import InputError
from semisup_parsing.languages.language import Language

logger = logging.getLogger(__name__)

type DataPath = str | PathLike[str]

_reported_drafts = set[tuple[str, int]]()
"""A run reads its files several times."""


class ExampleReader(DatasetReader):
    """
    Reads a file of text, JSON or a table, two aligned files, or a built-in set.
    A record that cannot be read is reported, and yields an example with an `error`: evaluation
    counts it as wrong, and training refuses it.

    `columns` renames columns, as in `{"utterance": "question"}`.
    """

    roles: tuple[str, ...]

    def __init__(
        self, language: Language, columns: Optional[dict[str, str]] = None, **kwargs: Any
    ) -> None:
        super().__init__(
            manual_distributed_sharding=True, manual_multiprocess_sharding=True, **kwargs
        )
        self.language = language
        self.columns = columns or {}
        if unknown := self.columns.keys() - {"utterance", "program"}:
            raise InputError(f"`columns` renames 'utterance' and 'program', not {min(unknown)!r}")

    def records(self, data_path: DataPath | list[str]) -> Iterator[Record]:
        """All of them, whichever process asks. Those of several files are joined."""
        paths = data_path if isinstance(data_path, list) else [str(data_path)]
        if not (records := peekable(self.labels(paths))):
            raise InputError(f"{' and '.join(paths)}: every row is a draft with no program")
        yield from records

    def labels(self, paths: Iterable[str]) -> Iterator[Record]:
        """The records of these files, if any. A reader of programs leaves out the drafts."""
        for path in paths:
            total = drafts = 0
            for record in self._records(path):
                total += 1
                if "program" in self.roles and is_draft(record):
                    drafts += 1
                else:
                    yield record
            if not total:
                raise InputError(f"{path} has no records")
            if drafts and (path, drafts) not in _reported_drafts:
                _reported_drafts.add((path, drafts))
                logger.warning("%s: %d drafts have no program yet, and are left out", path, drafts)

    def _records(self, data_path: str) -> Iterator[Record]:
        if built_in := BuiltInSet.find(data_path):
            data_set, split = built_in
            return map(self._own_fields, data_set.records(split))
        if pair := aligned_files(data_path):
            return map(self._own_fields, read_aligned(*pair))
        columns = {role: self.columns.get(role, role) for role in self.roles}
        return read_records(Path(data_path), columns, self._is_program)

    def _is_program(self, text: str) -> bool:
        return not Example.of(Record("", program=text), self.language).error

    def _own_fields(self, record: Record) -> Record:
        found = {role: getattr(record, role) for role in self.roles}
        missing = [role for role in self.roles if found[role] is None]
        error = f"'{missing[0]}' is missing" if missing else None
        return Record(record.location, **found, error=record.error or error)

    def examples(self, records: Iterable[Record]) -> Iterator[Example]:
        return (Example.of(record, self.language) for record in records)

    def _read(self, file_path: DataPath) -> Iterator[Instance]:
        for example in self.examples(self.shard_iterable(self.records(file_path))):
            if example.error:
                logger.warning(example.problem)
            yield example.to_instance()

    def text_to_instance(self, *texts: str) -> Instance:
        record = Record("input", **dict(zip(self.roles, texts, strict=False)), others={})
        return Example.of(record, self.language).to_instance()


@DatasetReader.register("pairs")
class PairReader(ExampleReader):
    roles = ("utterance", "program")


@DatasetReader.register("utterances")
class UtteranceReader(ExampleReader):
    """Given labelled data, it yields no programs."""

    roles = ("utterance",)


@DatasetReader.register("programs")
class ProgramReader(ExampleReader):
    """
    It also reads source files: one, a folder or an archive. Programs without utterances are a
    corpus, not labels, so what is outside the language is reported and left out.
    """

    roles = ("program",)

    def examples(self, records: Iterable[Record]) -> Iterator[Example]:
        for example in super().examples(records):
            if example.error:
                logger.warning("%s; left out: %.80s", example.problem, example.record.program)
            else:
                yield example

    def _records(self, data_path: str) -> Iterator[Record]:
        path, suffix = Path(data_path), self.language.source_suffix
        if (built_in := BuiltInSet.find(data_path)) and built_in[1] == "programs":
            return self._from_source(data_path, built_in[0].corpus())
        if suffix and (path.is_dir() or path.suffix.lower() in (suffix, *ARCHIVE_SUFFIXES)):
            return self._from_source(data_path, source_files(path, suffix))
        return super()._records(data_path)

    def _from_source(self, data_path: str, files: Iterator[SourceFile]) -> Iterator[Record]:
        for name, content in files:
            location = f"{data_path}: {name}"
            try:
                programs = list(self.language.programs_in(content.decode("utf-8-sig")))
            except (InputError, UnicodeDecodeError, RecursionError) as error:
                logger.warning("%s is left out: %s", location, error)
                continue
            for program in programs:
                yield Record(location, program=program)
