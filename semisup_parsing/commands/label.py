import argparse
import os
from pathlib import Path

from allennlp.commands import Subcommand

from semisup_parsing.commands.archive_flags import archive_of
from semisup_parsing.commands.base import Command
from semisup_parsing.commands.suggest import add_choice_flags, chosen
from semisup_parsing.data.aligned import aligned_files
from semisup_parsing.data.built_in import BuiltInSet
from semisup_parsing.errors import InputError
from semisup_parsing.labelling.label_file import LabelFile
from semisup_parsing.labelling.session import Session
from semisup_parsing.predictors.predictor import ParserPredictor

_BEAM_SIZE = 10


@Subcommand.register("label")
class Label(Command):
    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add_choice_flags(parser)
        parser.add_argument(
            "--labelled",
            metavar="FILE",
            action="append",
            required=True,
            help="pairs to leave out; may be repeated. Answers go in the last, which may be new",
        )
        parser.add_argument("--port", type=int, default=8000, help="0 is any that is free")

    def run(self, arguments: argparse.Namespace) -> None:
        # Here, so that no other command waits for FastAPI.
        from semisup_parsing.web import server
        from semisup_parsing.web.labelling import labelling_page

        *others, last = arguments.labelled
        _require_writable(last)
        with server.listening("127.0.0.1", arguments.port) as listener:
            archive = archive_of(arguments)
            file = LabelFile(Path(last), archive.reader.columns)
            drafts = chosen(arguments, archive, [*archive.reader.labels(others), *file.labels()])
            if not drafts:
                raise InputError(f"every utterance of {arguments.file} has a label")
            # With a whole beam, since the right program is often one that the parser rules out.
            texts = [each.utterance or "" for each in drafts]
            drafts = ParserPredictor(archive.model, archive.reader).parse(texts, _BEAM_SIZE)
            page = labelling_page(Session(drafts, archive.reader.language, file))
            server.run(page, listener, f"Answers are saved to {last}. Open")


def _require_writable(name: str) -> None:
    path = Path(name).resolve()
    if BuiltInSet.find(name) or aligned_files(name) or (path.exists() and not path.is_file()):
        raise InputError(f"answers cannot be saved to {name}; add --labelled with a new .csv")
    if not all(os.access(each, os.W_OK) for each in (path.parent, *[path] * path.exists())):
        raise InputError(f"{name} cannot be written")
