import argparse

from allennlp.commands import Subcommand
from allennlp.common import Params

from semisup_parsing.commands.base import Command
from semisup_parsing.data.examples import Example
from semisup_parsing.data.readers import PairReader
from semisup_parsing.errors import ProgramError
from semisup_parsing.grammar import actions_to_tree, tree_to_actions
from semisup_parsing.languages.language import Language
from semisup_parsing.languages.tokens import split_value


@Subcommand.register("check")
class Check(Command):
    """Convert every program of a file to actions and back, and list each failure."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("file", help="a file of labelled pairs, or a built-in data set")
        parser.add_argument("--language", required=True, help="the language of the programs")

    def run(self, arguments: argparse.Namespace) -> None:
        reader = PairReader(Language.from_params(Params({"type": arguments.language})))
        records = failures = 0
        for example in reader.examples(reader.records(arguments.file)):
            records += 1
            if error := example.error or round_trip_error(example, reader.language):
                failures += 1
                print(f"{example.record.location}: {error}")
        print(f"{records - failures:,} of {records:,} records are fine")
        if failures:
            raise SystemExit(1)


def round_trip_error(example: Example, language: Language) -> str | None:
    """What goes wrong on the way from the program to its actions, and back to text."""
    utterance, program = example.pair
    literals = utterance.literals
    try:
        actions = tree_to_actions(
            language.grammar, program.tree, lambda v: split_value(v, literals)
        )
        text = language.unparse(actions_to_tree(language.grammar, actions))
        same = language.parse(text) == language.parse(example.record.program or "")
    except (ProgramError, RecursionError) as error:
        return f"the program does not come back from its actions: {error}"
    return None if same else f"the program comes back as another: {text}"
