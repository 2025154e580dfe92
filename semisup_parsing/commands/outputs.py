"""Where a command writes: never over one of its inputs, and never half a file."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

from semisup_parsing.data.aligned import aligned_files
from semisup_parsing.data.records import STANDARD_INPUT
from semisup_parsing.errors import InputError
from semisup_parsing.files import replacing

_KEPT_BY_A_RUN = (
    *("config.json", "meta.json", "metrics.json", "history.json", "results.jsonl"),
    *("provenance.json", "model.tar.gz", "*.th", "vocabulary/*", "stages/*"),
)
_open = partial(open, mode="w", encoding="utf-8", errors="backslashreplace")


@contextmanager
def writing(output: str | Path | None, inputs: Iterable[Path]) -> Iterator[TextIO]:
    """Standard output, if there is no `output`. A failure leaves an existing file as it was."""
    if not output:
        yield sys.stdout
        return
    path = Path(output)
    if path.is_file() and any(each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{path} is an input, and would be overwritten; name another output")
    if path.exists() and (not path.is_file() or path.absolute().is_relative_to("/dev")):
        with _open(path) as file:  # a pipe or a device cannot be replaced
            yield file
        return
    nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
    if not os.access(nearest, os.W_OK) or (nearest != path and not nearest.is_dir()):
        raise InputError(f"{path} cannot be written")
    with replacing(path.resolve()) as temporary, _open(temporary) as file:
        yield file


def files_of_data(data_path: str | None) -> list[Path]:
    if not data_path:
        return []
    if Path(data_path) == STANDARD_INPUT:
        return [Path("/dev/stdin")]
    return list(aligned_files(data_path) or [Path(data_path)])


def files_of_run(path: str | Path) -> list[Path]:
    """An archive, or what the folder of a run or of a sweep keeps."""
    return [Path(path), *(file for pattern in _KEPT_BY_A_RUN for file in Path(path).glob(pattern))]


def named_files(settings: object) -> Iterator[Path]:
    """The files and folders that a config names, such as the labels and a database."""
    match settings:
        case dict():
            yield from named_files([value for key, value in settings.items() if key != "type"])
        case list():
            for value in settings:
                yield from named_files(value)
        case str():
            yield from filter(os.path.exists, files_of_data(settings))
