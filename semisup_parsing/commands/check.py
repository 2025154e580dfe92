import argparse

from allennlp.commands import Subcommand

from semisup_parsing.commands.base import Command
from semisup_parsing.commands.data_flags import add_data_flags, fitted, reader_of
from semisup_parsing.data.examples import Example
from semisup_parsing.errors import ProgramError
from semisup_parsing.grammar import actions_to_tree, tree_to_actions
from semisup_parsing.languages.language import Language, Program
from semisup_parsing.languages.tokens import split_value


@Subcommand.register("check")
class Check(Command):
    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("file", help="a file of labelled pairs, or a built-in data set")
        add_data_flags(parser, required=True)

    def run(self, arguments: argparse.Namespace) -> None:
        reader = reader_of(arguments)
        language, examples = reader.language, list(reader.examples(reader.records(arguments.file)))
        language = fitted(language, examples)
        records, failures = len(examples), 0
        for example in examples:
            error = example.error or round_trip_error(example, language)
            if error := error or _run_error(example.required_program):
                failures += 1
                print(f"{example.record.location}: {error}")
        print(f"{records - failures:,} of {records:,} records are fine")
        if failures:
            raise SystemExit(1)


def _run_error(program: Program) -> str | None:
    try:
        if program.language.executor:
            program.language.executor.result(program)
    except Exception as error:
        return f"the program does not run: {error}"
    return None


def round_trip_error(example: Example, language: Language) -> str | None:
    """What goes wrong on the way from the program to its actions, and back to text."""
    utterance, program = example.pair
    literals = utterance.literals
    try:
        actions = tree_to_actions(
            language.grammar, language.specialised(program.tree), lambda v: split_value(v, literals)
        )
        text = language.unparse(actions_to_tree(language.grammar, actions))
        same = language.parse(text) == language.parse(program.written)
    except (ProgramError, RecursionError) as error:
        return f"the program does not come back from its actions: {error}"
    return None if same else f"the program comes back as another: {text}"
