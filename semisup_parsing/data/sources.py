"""The data that a config names, and digests by which a change to it is noticed."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from allennlp.common import Params
from allennlp.data import DatasetReader

from semisup_parsing.data.built_in import for_domain
from semisup_parsing.data.readers import ExampleReader, ProgramReader, UtteranceReader
from semisup_parsing.errors import InputError

type Config = dict[str, Any]

_TRAINING_ROLES = ("labelled", "unlabelled", "programs")
_FILES_OF_A_MODEL = ("names", "database", "start")


@dataclass(frozen=True)
class Source:
    path: str
    digest: str


type Sources = dict[str, Source]
"""By role, such as `labelled` or `dev`."""


def training_paths(data_path: Any, domain: str | None) -> dict[str, Any]:
    """`train_data_path`, by role: each a path or a list of them."""
    paths = dict(data_path) if hasattr(data_path, "keys") else {"labelled": data_path}
    if not paths.get("labelled") or paths.keys() - set(_TRAINING_ROLES):
        raise InputError(
            "`train_data_path` needs `labelled`; it may have `unlabelled` and `programs`"
        )
    return {role: for_domain(path, domain) for role, path in paths.items() if path}


def sources_of(config: Config) -> Sources:
    """Records are digested as they are read, so a file may be saved anew or get other columns."""
    pairs = _reader(config["dataset_reader"])
    own_settings = config.get("validation_dataset_reader")
    judged = _reader(own_settings) if own_settings else pairs
    readers = {
        "labelled": pairs,
        "unlabelled": UtteranceReader(pairs.language, pairs.columns),
        "programs": ProgramReader(pairs.language, pairs.columns),
        "dev": judged,
        "test": judged,
    }
    paths = {
        **training_paths(config["train_data_path"], config["data_loader"].get("domain")),
        "dev": config.get("validation_data_path"),
        "test": config.get("test_data_path"),
    }
    sources = {
        role: Source(
            " or ".join(path) if isinstance(path, list) else path,
            digest((each.utterance, each.program) for each in readers[role].records(path)),
        )
        for role, path in paths.items()
        if path
    }
    return sources | dict(_files_of_model(config))


def changed_path(before: Sources, now: Sources) -> str | None:
    """That of the first source that differs, or that only one of the two has."""
    for role, source in (before | now).items():
        if not (role in before and role in now and before[role].digest == now[role].digest):
            return source.path
    return None


def sources_from_json(stored: Mapping[str, Mapping[str, str]]) -> Sources:
    return {role: Source(**source) for role, source in stored.items()}


def digest(values: Iterable[object]) -> str:
    """Of values that JSON can hold, in their order."""
    total = hashlib.sha256()
    for value in values:
        total.update(json.dumps(value, sort_keys=True).encode() + b"\n")
    return total.hexdigest()


def _reader(settings: Config) -> ExampleReader:
    return DatasetReader.from_params(Params(settings).duplicate())


def _files_of_model(config: Config) -> Iterator[tuple[str, Source]]:
    parts = Params({part: config[part] for part in ("dataset_reader", "model")})
    for key, value in parts.as_flat_dict().items():
        role = key.rpartition(".")[2]
        if role in _FILES_OF_A_MODEL and isinstance(value, str) and Path(value).is_file():
            # SQLite may keep the latest rows in a log beside the database.
            files = [Path(value), Path(f"{value}-wal")]
            filled = (file for file in files if file.is_file() and file.stat().st_size)
            yield role, Source(value, digest(map(_file_digest, filled)))


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
