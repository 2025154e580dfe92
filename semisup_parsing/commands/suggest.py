import argparse
import csv
import sys
from collections.abc import Iterable
from pathlib import Path

from allennlp.commands import Subcommand

from semisup_parsing.commands.archive_flags import (
    add_archive_flags,
    add_input_flags,
    archive_of,
    inputs_of,
    positive,
)
from semisup_parsing.commands.base import Command
from semisup_parsing.commands.outputs import files_of_data, writing
from semisup_parsing.data.cells import as_text
from semisup_parsing.data.examples import usable
from semisup_parsing.data.readers import UtteranceReader
from semisup_parsing.data.records import BOM, DRAFT, Record
from semisup_parsing.errors import InputError
from semisup_parsing.labelling.choice import MOST_SUGGESTIONS, drawn_from, suggestions
from semisup_parsing.models.prediction import Prediction
from semisup_parsing.predictors.archive import Archive


@Subcommand.register("suggest")
class Suggest(Command):
    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add_choice_flags(parser)
        parser.add_argument(
            "--labelled",
            metavar="FILE",
            action="append",
            help="pairs to leave out; may be repeated",
        )
        parser.add_argument("--output-file", help="a .csv or .tsv, in place of standard output")

    def run(self, arguments: argparse.Namespace) -> None:
        archive, output = archive_of(arguments), Path(arguments.output_file or "-")
        paths, reader = arguments.labelled or [], archive.reader
        inputs = [*inputs_of(arguments, archive), *(f for p in paths for f in files_of_data(p))]
        if output.suffix.lower() in (".json", ".jsonl", ".ndjson", ".xlsx"):
            raise InputError(f"{output}: the table is CSV; name a .csv or a .tsv")
        with writing(arguments.output_file, inputs) as file:
            if output.is_file() and _has_labels(archive, output):
                raise InputError(f"{output} holds labels, which would be lost; name another output")
            drafts = chosen(arguments, archive, reader.labels(paths))
            names = [reader.columns.get(role, role) for role in ("utterance", "program")]
            rows = [[*names, DRAFT, "confidence"], *map(_row, drafts)]
            if arguments.output_file and not str(rows).isascii():
                file.write(BOM)  # by which a spreadsheet knows UTF-8
            separator = "\t" if output.suffix.lower() in (".tsv", ".tab") else ","
            csv.writer(file, delimiter=separator, lineterminator="\n").writerows(rows)
        if len(drafts) < arguments.n:
            print(f"only {len(drafts):,} utterances have no label", file=sys.stderr)


def add_choice_flags(parser: argparse.ArgumentParser) -> None:
    add_archive_flags(parser)
    add_input_flags(parser, "utterance", "program", in_batches=False)
    parser.add_argument("-n", type=positive, default=100, help="how many utterances")


def chosen(
    arguments: argparse.Namespace, archive: Archive, labelled: Iterable[Record]
) -> list[Prediction]:
    if arguments.n > MOST_SUGGESTIONS:
        raise InputError(f"-n is {arguments.n:,}; the limit is {MOST_SUGGESTIONS:,}")
    reader = UtteranceReader(archive.reader.language, archive.reader.columns)
    examples = usable(reader.examples(reader.records(arguments.file)), skip_bad=True, remedy="")
    pool = drawn_from((example.record for example in examples), labelled, arguments.n)
    return suggestions(archive.model, pool, arguments.n)


def _row(draft: Prediction) -> list[str]:
    confidence = "" if draft.confidence is None else f"{draft.confidence:.3f}"
    return [as_text(draft.utterance or ""), "", as_text(draft.program or ""), confidence]


def _has_labels(archive: Archive, path: Path) -> bool:
    try:
        return any(record.program for record in archive.reader.labels([str(path)]))
    except InputError:
        return False
