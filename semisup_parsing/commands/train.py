import argparse
from pathlib import Path

from allennlp.commands import train
from allennlp.common import Params

from semisup_parsing.commands.outputs import named_files
from semisup_parsing.errors import InputError


class Train(train.Train):
    """AllenNLP's own, except that `--force` never deletes the config or the data."""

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
    train.train_model_from_args(arguments)
