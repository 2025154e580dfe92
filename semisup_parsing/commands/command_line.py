"""
The script's subcommands. Unlike AllenNLP's command line, it imports nothing that the current folder
names, and offers none of the subcommands that open an archive with AllenNLP's loader.
"""

import logging
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from allennlp.commands import ArgumentParserWithDefaults, Subcommand
from allennlp.common.util import import_module_and_submodules

from semisup_parsing.commands.base import Command
from semisup_parsing.commands.errors import mistakes_explained
from semisup_parsing.commands.evaluate import Evaluate
from semisup_parsing.commands.overview import OF_ALLENNLP, PROGRAM, exit_if_asked
from semisup_parsing.commands.predict import Predict
from semisup_parsing.commands.train import Train
from semisup_parsing.errors import InputError


class _Parser(ArgumentParserWithDefaults):
    def error(self, message: str) -> NoReturn:
        print(f"error: {message}; see `{self.prog} --help`", file=sys.stderr)
        sys.exit(2)


def run(words: Sequence[str]) -> None:
    exit_if_asked(words)
    parser = _Parser(prog=PROGRAM)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in sorted(_commands(), key=lambda command: command.name):
        subparser = command.add_subparser(subparsers)
        subparser.set_defaults(is_quiet=isinstance(command, Command))
        subparser.add_argument(
            "--include-package", action="append", default=[], help="a module with your own parts"
        )
    arguments = parser.parse_args(words)
    if arguments.is_quiet and not os.environ.keys() & {"ALLENNLP_LOG_LEVEL", "ALLENNLP_DEBUG"}:
        logging.getLogger("allennlp").setLevel(logging.WARNING)
    with mistakes_explained():
        for package in arguments.include_package:
            try:
                import_module_and_submodules(package)
            except (ImportError, SyntaxError) as error:
                raise InputError(f"--include-package {package}: {error}") from None
        arguments.func(arguments)


def _commands() -> list[Subcommand]:
    registered = (Subcommand.by_name(name)() for name in Subcommand.list_available())
    kept = [each for each in registered if isinstance(each, Command) or each.name in OF_ALLENNLP]
    return [Train(), Predict(), Evaluate(), *kept]
