import argparse
import shlex
from pathlib import Path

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
from semisup_parsing.data.examples import usable
from semisup_parsing.data.readers import UtteranceReader
from semisup_parsing.errors import InputError
from semisup_parsing.files import replacing
from semisup_parsing.starter.config import config_text
from semisup_parsing.starter.sizing import Sizing

_SOURCES = {
    "labelled": "utterances with their programs",
    "unlabelled": "utterances alone",
    "dev": "pairs to measure accuracy on; by default, some of the labelled ones",
    "programs": "programs alone",
}
_SAMPLE = {"labelled": "sample:train", "unlabelled": "sample:unlabelled", "dev": "sample:dev"}
_OBJECTIVES = {"unlabelled": "distillation", "programs": "back_translation"}
_FEWEST_LABELS = 10
DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_TEACHER = "FacebookAI/roberta-base"


@Subcommand.register("init")
class Init(Command):
    """Write a config for your data, or with no data flags, for the bundled sample."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="where to write config.jsonnet")
        for source, description in _SOURCES.items():
            parser.add_argument(f"--{source}", metavar="FILE", help=description)
        add_data_flags(parser, required=False)
        parser.add_argument(
            "--encoder",
            metavar="NAME",
            default=DEFAULT_ENCODER,
            help="a pretrained one: a Hugging Face model, a folder, or none (default: %(default)s)",
        )
        parser.add_argument(
            "--teacher",
            metavar="NAME",
            help="a larger encoder, whose parser labels the unlabelled utterances, or none "
            f"(default: {DEFAULT_TEACHER} with the default encoder, else none)",
        )
        parser.add_argument("--skip-bad-lines", action="store_true", help="log them, and go on")
        parser.add_argument("--force", action="store_true", help="replace what an init has written")

    def run(self, arguments: argparse.Namespace) -> None:
        if not any(getattr(arguments, flag) for flag in ("language", *_SOURCES)):
            vars(arguments).update(_SAMPLE, language="python")
        if not (arguments.language and arguments.labelled):
            raise InputError("for your own data, give both --language and --labelled")
        paths = {source: _from_anywhere(getattr(arguments, source)) for source in _SOURCES}

        reader, skip = reader_of(arguments), arguments.skip_bad_lines
        language, remedy = reader.language, "add --skip-bad-lines"
        labelled = list(usable(reader.examples(reader.records(arguments.labelled)), skip, remedy))
        if len(labelled) < _FEWEST_LABELS:
            raise InputError(
                f"{arguments.labelled} has {len(labelled)} usable pair(s); "
                f"at least {_FEWEST_LABELS} are needed"
            )
        language = fitted(language, labelled)  # which opens the database and the names
        unlabelled = 0
        if arguments.unlabelled:
            lines = UtteranceReader(language, reader.columns)
            examples = lines.examples(lines.records(arguments.unlabelled))
            unlabelled = sum(1 for _ in usable(examples, skip, remedy))
        if not unlabelled:
            paths["unlabelled"] = None
        if arguments.dev:
            next(reader.records(arguments.dev))
        encoder = _encoder(arguments.encoder)
        usual_teacher = DEFAULT_TEACHER if encoder == DEFAULT_ENCODER else "none"
        teacher = _encoder(arguments.teacher or usual_teacher)

        size = Sizing(len(labelled), unlabelled, bool(arguments.dev), bool(encoder))
        settings = language_settings(arguments)
        files = {"grammar.lark": settings["grammar"]} if arguments.grammar else {}
        files["config.jsonnet"] = config_text(
            settings, reader.columns, paths, size, encoder, teacher, skip
        )
        _write(arguments.folder, files, arguments.force)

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


def _from_anywhere(data_path: str | None) -> str | None:
    if data_path and (pair := aligned_files(data_path)):
        return "+".join(str(path.resolve()) for path in pair)
    return data_path and absolute(data_path)


def _write(folder: Path, files: dict[str, str], force: bool) -> None:
    changed = {
        path: text
        for name, text in files.items()
        if not (path := folder / name).exists() or path.read_text("utf-8-sig", "replace") != text
    }
    if not force and (existing := [path for path in changed if path.exists()]):
        raise InputError(f"{existing[0]} exists and would change; add --force to replace it")
    for path, text in changed.items():
        with replacing(path) as temporary:
            temporary.write_text(text, encoding="utf-8")
