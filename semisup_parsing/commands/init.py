import argparse
import filecmp
import shlex
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from allennlp.commands import Subcommand

from semisup_parsing.commands.base import Command
from semisup_parsing.commands.data_flags import (
    absolute,
    add_data_flags,
    fitted,
    language_settings,
    reader_of,
)
from semisup_parsing.data.aligned import aligned_files
from semisup_parsing.data.examples import Example, usable
from semisup_parsing.data.readers import PairReader, UtteranceReader
from semisup_parsing.errors import InputError
from semisup_parsing.files import replacing
from semisup_parsing.starter.config import config_text, usual_parser
from semisup_parsing.starter.continuation import Continuation
from semisup_parsing.starter.sizing import Sizing

_SOURCES = {
    "labelled": "utterances with their programs; may be repeated",
    "unlabelled": "utterances alone",
    "dev": "pairs to measure accuracy on; by default, some of the labelled ones",
    "programs": "programs alone",
}
_SAMPLE = {"labelled": ["sample:train"], "unlabelled": "sample:unlabelled", "dev": "sample:dev"}
_OBJECTIVES = {"unlabelled": "distillation", "programs": "back_translation"}
_FEWEST_LABELS = 10
_REMEDY = "add --skip-bad-lines"
_START = "start.th"
DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_TEACHER = "FacebookAI/roberta-base"


@Subcommand.register("init")
class Init(Command):
    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="where to write config.jsonnet")
        for source, description in _SOURCES.items():
            action = "append" if source == "labelled" else "store"
            parser.add_argument(f"--{source}", metavar="FILE", action=action, help=description)
        parser.add_argument(
            "--from", dest="earlier", metavar="ARCHIVE", help="a trained parser to go on from"
        )
        add_data_flags(parser, required=False)
        parser.add_argument(
            "--encoder",
            metavar="NAME",
            help=f"a pretrained one: a Hugging Face model, a folder, or none ({DEFAULT_ENCODER})",
        )
        parser.add_argument(
            "--teacher",
            metavar="NAME",
            help="a larger encoder, whose parser labels the unlabelled utterances, or none "
            f"({DEFAULT_TEACHER}; none with --encoder or --from)",
        )
        parser.add_argument("--skip-bad-lines", action="store_true", help="log them, and go on")
        parser.add_argument("--force", action="store_true", help="replace what an init has written")

    def run(self, arguments: argparse.Namespace) -> None:
        if not any(getattr(arguments, flag) for flag in ("language", "earlier", *_SOURCES)):
            vars(arguments).update(_SAMPLE, language="python")
        if not ((arguments.language or arguments.earlier) and arguments.labelled):
            raise InputError("for your own data, give both --language and --labelled")
        if arguments.earlier and arguments.encoder:
            raise InputError("--from keeps the parser's encoder; leave out --encoder")
        earlier = Continuation.of(arguments.earlier) if arguments.earlier else None
        language = language_settings(arguments, earlier.language if earlier else {})
        reader = reader_of(arguments, language, earlier.columns if earlier else {})
        labelled, unlabelled = _checked_data(arguments, reader)
        paths = {source: _from_anywhere(getattr(arguments, source)) for source in _SOURCES}
        if not unlabelled:
            paths["unlabelled"] = None

        encoder = _encoder(arguments.encoder or DEFAULT_ENCODER)
        usual_teacher = DEFAULT_TEACHER if encoder == DEFAULT_ENCODER and not earlier else "none"
        teacher = _encoder(arguments.teacher or usual_teacher)
        has_dev = bool(arguments.dev)
        has_encoder = bool(earlier.parser.get("pretrained_encoder") if earlier else encoder)
        new = earlier.count_new(labelled, has_dev) if earlier else None
        size = Sizing(len(labelled), unlabelled, has_dev, has_encoder, new)
        parser = earlier.parser if earlier else usual_parser(encoder, size)
        start = str(arguments.folder.resolve() / _START) if earlier else None
        texts = {"grammar.lark": language["grammar"]} if "grammar" in language else {}
        texts["config.jsonnet"] = config_text(
            language, reader.columns, paths, size, parser, teacher, arguments.skip_bad_lines, start
        )
        with TemporaryDirectory() as scratch:
            if earlier:
                earlier.start.save(Path(scratch, _START))
            for name, text in texts.items():
                Path(scratch, name).write_text(text, encoding="utf-8")
            _copy(Path(scratch), arguments.folder, arguments.force)

        config, run = (shlex.quote(str(arguments.folder / x)) for x in ("config.jsonnet", "run"))
        packages = "".join(f" --include-package {each}" for each in arguments.include_package)
        objectives = [name for source, name in _OBJECTIVES.items() if paths[source]]
        objective = " with ".join(objectives) or "supervised"
        print(
            f"{size.labelled:,} labelled and {size.unlabelled:,} unlabelled utterances; the "
            f"objective is {objective}. To train:\n"
            f"    semisup-parsing train {config} -s {run}{packages}"
        )


def _encoder(name: str) -> str | None:
    if name.lower() == "none":
        return None
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def _checked_data(arguments: argparse.Namespace, reader: PairReader) -> tuple[list[Example], int]:
    """The labels, and the number of unlabelled utterances."""
    skip = arguments.skip_bad_lines
    labelled = list(usable(reader.examples(reader.records(arguments.labelled)), skip, _REMEDY))
    if len(labelled) < _FEWEST_LABELS:
        raise InputError(
            f"{' with '.join(arguments.labelled)} has {len(labelled)} usable pair(s); "
            f"at least {_FEWEST_LABELS} are needed"
        )
    language = fitted(reader.language, labelled)  # which opens the database and the names
    if arguments.dev:
        next(reader.records(arguments.dev))
    if not arguments.unlabelled:
        return labelled, 0
    lines = UtteranceReader(language, reader.columns)
    examples = lines.examples(lines.records(arguments.unlabelled))
    return labelled, sum(1 for _ in usable(examples, skip, _REMEDY))


def _from_anywhere(data_path: Any) -> Any:
    if isinstance(data_path, list):
        paths = list(map(_from_anywhere, data_path))
        return paths if len(paths) > 1 else paths[0]
    if data_path and (pair := aligned_files(data_path)):
        return "+".join(str(path.resolve()) for path in pair)
    return data_path and absolute(data_path)


def _copy(source: Path, folder: Path, force: bool) -> None:
    changed = [
        file
        for file in sorted(source.iterdir())
        if not (old := folder / file.name).exists() or not filecmp.cmp(file, old, shallow=False)
    ]
    if not force and (existing := [file.name for file in changed if (folder / file.name).exists()]):
        raise InputError(
            f"{folder / existing[0]} exists and would change; add --force to replace it"
        )
    for file in changed:
        with replacing(folder / file.name) as temporary:
            shutil.copyfile(file, temporary)
