"""The flags by which a command is told of a trained model, and of the data to give it."""

import argparse
from pathlib import Path

from semisup_parsing.commands.outputs import files_of_data, files_of_run, named_files
from semisup_parsing.predictors.archive import Archive, open_archive
from semisup_parsing.predictors.overrides import all_overrides
from semisup_parsing.predictors.predictor import BATCH_SIZE


def add_archive_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("archive", help="a model.tar.gz, or the folder of its run")
    parser.add_argument("-o", "--overrides", help="JSON that changes keys of the model's config")
    parser.add_argument("--names", metavar="FILE", help="today's table of phrases and values")
    parser.add_argument("--database", metavar="FILE", help="for sql: today's SQLite file")
    parser.add_argument("--today", metavar="YYYY-MM-DD", help="what relative dates count from")
    parser.add_argument("--cuda-device", type=int, default=-1, help="a GPU; -1 is the CPU")


def add_input_flags(parser: argparse.ArgumentParser, *roles: str, in_batches: bool = True) -> None:
    parser.add_argument("file", help="text, JSON or a table; - for standard input; a built-in set")
    for role in roles:
        parser.add_argument(f"--{role}-column", metavar="NAME", help="if not as in training")
    if not in_batches:
        return
    parser.add_argument(
        "--batch-size", type=positive, default=BATCH_SIZE, help="utterances parsed at once"
    )
    # AllenNLP's commands need these, and a command line that is written for them works here too.
    for flag in ("--silent", "--use-dataset-reader", "--file-friendly-logging"):
        parser.add_argument(flag, action="store_true", help=argparse.SUPPRESS)


def add_confidence_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--min-confidence", metavar="P", type=float, default=0.0, help="below it, give no program"
    )


def archive_of(arguments: argparse.Namespace) -> Archive:
    overrides = all_overrides(
        arguments.overrides, arguments.names, arguments.database, arguments.today
    )
    archive = open_archive(arguments.archive, arguments.cuda_device, overrides)
    for role in ("utterance", "program"):
        if name := getattr(arguments, f"{role}_column", None):
            archive.reader.columns[role] = name
    return archive


def inputs_of(arguments: argparse.Namespace, archive: Archive) -> list[Path]:
    data = files_of_data(arguments.file)
    return [*data, *files_of_run(arguments.archive), *named_files(archive.config)]


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)
