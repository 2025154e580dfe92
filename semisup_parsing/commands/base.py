import argparse
import logging

from allennlp.commands import Subcommand

from semisup_parsing.commands.errors import mistakes_explained
from semisup_parsing.commands.overview import SUMMARIES


class Command(Subcommand):
    """A subcommand, described in `overview`, that ends on a user's error with one message."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        raise NotImplementedError

    def run(self, arguments: argparse.Namespace) -> None:
        raise NotImplementedError

    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        summary = SUMMARIES[self.name]
        subparser = parser.add_parser(self.name, help=summary, description=summary)
        self.add_arguments(subparser)
        subparser.set_defaults(func=self._run)
        return subparser

    def _run(self, arguments: argparse.Namespace) -> None:
        logging.getLogger("allennlp.common.params").disabled = True  # a line for every setting
        with mistakes_explained():
            self.run(arguments)
