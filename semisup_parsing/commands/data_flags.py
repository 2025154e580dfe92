"""The flags by which `check` and `init` are told of a language and of columns."""

import argparse
from collections.abc import Iterable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from allennlp.common import Params

from semisup_parsing.data.examples import Example
from semisup_parsing.data.readers import PairReader
from semisup_parsing.data.records import numbered_lines
from semisup_parsing.errors import GrammarError, InputError
from semisup_parsing.grammar import GrammarTables
from semisup_parsing.languages.language import Language


def add_data_flags(parser: argparse.ArgumentParser, required: bool) -> None:
    parser.add_argument("--language", required=required, help="the language of the programs")
    parser.add_argument("--grammar", type=Path, help="for lark: the file of the grammar")
    parser.add_argument("--database", help="for sql: the SQLite file to run the queries on")
    parser.add_argument(
        "--names", metavar="FILE", help="a table of what people say for values: phrase, value, kind"
    )
    parser.add_argument(
        "--unordered",
        nargs="*",
        metavar="HEAD",
        help="for sexpression: the forms whose arguments have no order; with no head, all",
    )
    for role in ("utterance", "program"):
        parser.add_argument(f"--{role}-column", metavar="NAME", help=f"if it is not '{role}'")


def language_settings(
    arguments: argparse.Namespace, earlier: Mapping[str, Any] = {}
) -> dict[str, Any]:
    """The flags change the settings of an `earlier` language."""
    name, names = arguments.language or earlier["type"], Language.list_available()
    if name not in names:
        raise InputError(f"there is no language {name!r}, only {', '.join(sorted(names))}")
    if name != earlier.get("type", name):
        raise InputError(f"--language is {name}, but that of --from is {earlier['type']}")
    if (name == "lark") != bool(arguments.grammar or earlier.get("grammar")):
        raise InputError("--language lark needs --grammar, and no other language takes it")
    if arguments.database and name != "sql":
        raise InputError("--database is for sql")
    if arguments.unordered is not None and name != "sexpression":
        raise InputError("--unordered is for sexpression")
    settings = {**earlier, "type": name}
    if arguments.unordered is not None:
        settings["unordered"] = arguments.unordered or True
    if arguments.names:
        settings["names"] = absolute(arguments.names)
    if arguments.grammar:
        settings["grammar"] = "".join(line for _, line in numbered_lines(arguments.grammar))
    if arguments.database:
        settings["database"] = absolute(arguments.database)
    return settings


def reader_of(
    arguments: argparse.Namespace, earlier: Mapping[str, Any] = {}, columns: Mapping[str, str] = {}
) -> PairReader:
    try:
        language = Language.from_params(Params(deepcopy(language_settings(arguments, earlier))))
    except GrammarError as error:
        raise GrammarError(f"{arguments.grammar or arguments.language}: {error}") from None
    names = {"utterance": arguments.utterance_column, "program": arguments.program_column}
    return PairReader(language, {**columns, **{role: name for role, name in names.items() if name}})


def fitted(language: Language, examples: Iterable[Example]) -> Language:
    """As training would have it. Raises `InputError` for one that could not be trained with."""
    if pairs := [example.pair for example in examples if not example.error]:
        language = language.fit(pairs)
        GrammarTables(language.grammar)
    return language


def absolute(path: str) -> str:
    """A built-in name stays as it is."""
    return str(Path(path).resolve()) if Path(path).exists() else path
