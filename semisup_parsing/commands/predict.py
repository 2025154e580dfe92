import argparse
import json
import sys

from more_itertools import chunked

from semisup_parsing.commands.archive_flags import (
    add_archive_flags,
    add_confidence_flag,
    add_input_flags,
    archive_of,
    inputs_of,
)
from semisup_parsing.commands.base import Command
from semisup_parsing.commands.outputs import writing
from semisup_parsing.errors import InputError
from semisup_parsing.hardware import fitting_threads
from semisup_parsing.predictors.predictor import ParserPredictor


class Predict(Command):
    name = "predict"  # not registered, since AllenNLP's own has the name

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add_archive_flags(parser)
        add_input_flags(parser, "utterance")
        add_confidence_flag(parser)
        parser.add_argument("--output-file", help="in place of standard output")

    def run(self, arguments: argparse.Namespace) -> None:
        archive = archive_of(arguments)
        predictor = ParserPredictor(
            archive.model, archive.reader, min_confidence=arguments.min_confidence
        )
        total = unread = unparsed = 0
        with (
            writing(arguments.output_file, inputs_of(arguments, archive)) as output,
            fitting_threads() as fit_threads,
        ):
            for records in chunked(predictor.reader.records(arguments.file), arguments.batch_size):
                fit_threads()
                for record, row in zip(records, predictor.rows(records), strict=True):
                    total += 1
                    unread += record.error is not None
                    unparsed += row["program"] is None
                    print(json.dumps({"line": record.line or total, **row}), file=output)
                output.flush()
        if unread == total:
            raise InputError(
                f"no record can be read; the last is {record.location}: {record.error}"
            )
        if unparsed:
            print(f"{unparsed:,} of {total:,} rows have an error and no program", file=sys.stderr)
