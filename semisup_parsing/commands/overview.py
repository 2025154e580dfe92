"""What the script says of itself. It imports no library, so that `--help` answers at once."""

import argparse
from collections.abc import Sequence

from semisup_parsing import __version__

PROGRAM = "semisup-parsing"
SUMMARIES = {
    "init": "Write a config for your data, or with no data flags, for the bundled sample.",
    "train": "Train a parser from a config.",
    "predict": "Parse each utterance of a file, and write a line of JSON for it.",
    "evaluate": "Measure a model on labelled pairs.",
    "suggest": "Choose the utterances of a file that are most worth labelling, as a table.",
    "label": "Correct the parser's drafts on a local page, which saves each answer to your table.",
    "serve": "Answer POST /parse over HTTP.",
    "check": "Convert every program of a file to actions and back, run it, and list each failure.",
    "sweep": "Train and test every combination of settings. Run it again to resume.",
    "report": "Write one self-contained HTML page on a run or a sweep.",
    "sample": "Draw programs from the prior, and an utterance for each from the reconstructor.",
}
OF_ALLENNLP = ("build-vocab", "count-instances", "find-lr", "print-results")


def exit_if_asked(words: Sequence[str]) -> None:
    """If `words` ask for the list of commands or for the version, prints it and exits."""
    if words and words[0] not in ("-h", "--help", "--version"):
        return
    parser = argparse.ArgumentParser(
        PROGRAM,
        description="Semantic parsers from few labels.",
        epilog=f"AllenNLP's own: {', '.join(OF_ALLENNLP)}. Each command has its --help.",
    )
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in SUMMARIES.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(words[:1] or ["--help"])
