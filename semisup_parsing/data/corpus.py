"""Source files, in a folder or an archive, that hold programs without utterances."""

import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from semisup_parsing.errors import InputError

ARCHIVE_SUFFIXES = (".zip", ".whl", ".tar", ".gz", ".tgz", ".bz2", ".xz")


class SourceFile(NamedTuple):
    name: str
    """Its path inside the folder or archive."""
    content: bytes


def source_files(path: Path, suffix: str) -> Iterator[SourceFile]:
    """The files whose names end in `suffix`. An archive is read in place, never unpacked."""
    try:
        if path.is_dir():
            for file in sorted(filter(Path.is_file, path.rglob(f"*{suffix}"))):
                yield SourceFile(file.relative_to(path).as_posix(), file.read_bytes())
        elif path.name.endswith(suffix):
            yield SourceFile(path.name, path.read_bytes())
        elif zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                for name in sorted(archive.namelist()):
                    if name.endswith(suffix):
                        yield SourceFile(name, archive.read(name))
        else:
            with tarfile.open(path) as tar:
                for member in tar:
                    if member.isfile() and member.name.endswith(suffix):
                        yield SourceFile(member.name, tar.extractfile(member).read())  # type: ignore[union-attr]
    except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{path}: cannot be read as a folder or an archive: {reason}") from None
