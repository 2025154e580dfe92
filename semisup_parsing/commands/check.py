import argparse

from allennlp.commands import Subcommand

from semisup_parsing.data.examples import Example
from semisup_parsing.data.readers import PairReader
from semisup_parsing.errors import InputError, ProgramError
from semisup_parsing.grammar import actions_to_tree, tree_to_actions
from semisup_parsing.languages.language import Language
from semisup_parsing.languages.tokens import split_value


@Subcommand.register("check")
class Check(Subcommand):
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser = parser.add_parser(
            self.name,
            help="Check a file of labelled pairs.",
            description="Converts every program to actions and back, and lists each failure.",
        )
        subparser.add_argument("file", help="a file of labelled pairs, or a built-in data set")
        subparser.add_argument("--language", required=True, help="the language of the programs")
        subparser.set_defaults(func=_check)
        return subparser


def _check(arguments: argparse.Namespace) -> None:
    if arguments.language not in (known := Language.list_available()):
        raise SystemExit(f"there is no language {arguments.language!r}, only {', '.join(known)}")
    reader = PairReader(Language.by_name(arguments.language)())
    records = failures = 0
    try:
        for example in reader.examples(reader.records(arguments.file)):
            records += 1
            if error := example.error or round_trip_error(example, reader.language):
                failures += 1
                print(f"{example.record.location}: {error}")
    except InputError as problem:
        raise SystemExit(str(problem)) from None
    print(f"{records - failures:,} of {records:,} records are fine")
    if failures:
        raise SystemExit(1)


def round_trip_error(example: Example, language: Language) -> str | None:
    """What goes wrong on the way from the program's tree to actions, to text and to a tree again."""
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
