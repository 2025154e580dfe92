import argparse
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path

from allennlp.commands import train
from allennlp.common import Params

from semisup_parsing.commands.outputs import named_files
from semisup_parsing.commands.summary import summary
from semisup_parsing.errors import InputError


class Train(train.Train):
    """AllenNLP's own, with a quieter console, and a `--force` that never deletes an input."""

    name = "train"

    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser = super().add_subparser(parser)
        subparser.set_defaults(func=_train)
        return subparser


def _train(arguments: argparse.Namespace) -> None:
    if arguments.force:
        folder, config = Path(arguments.serialization_dir).resolve(), Path(arguments.param_path)
        inputs = list(named_files(Params.from_file(config, arguments.overrides).params))
        if config.resolve() != folder / "config.json":  # which the run writes again
            inputs.append(config)
        if lost := [path for path in inputs if path.resolve().is_relative_to(folder)]:
            raise InputError(f"--force would delete the input {lost[0]}; give -s another folder")
    is_verbose = os.environ.keys() & {"ALLENNLP_LOG_LEVEL", "ALLENNLP_DEBUG"} or arguments.dry_run
    with nullcontext() if is_verbose else _log_in_its_file():
        train.train_model_from_args(arguments)
    run = Path(arguments.serialization_dir)
    if (run / "metrics.json").exists() and not arguments.dry_run:
        print(summary(run))


@contextmanager
def _log_in_its_file() -> Iterator[None]:
    """AllenNLP also sends its log to standard output. Our own warnings are still shown."""
    root, ours, warnings = (
        logging.root,
        logging.getLogger("semisup_parsing"),
        logging.StreamHandler(),
    )
    handlers, root.handlers = root.handlers, [logging.NullHandler()]
    warnings.addFilter(lambda record: record.levelno == logging.WARNING)  # errors are shown anyway
    ours.addHandler(warnings)
    try:
        with open(os.devnull, "w", encoding="utf-8") as nowhere, redirect_stdout(nowhere):
            yield
    finally:
        root.handlers = handlers
        ours.removeHandler(warnings)
