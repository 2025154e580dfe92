"""Unpacks an archive that may be damaged, or made to do harm."""

import gzip
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from semisup_parsing.errors import InputError

MAX_BYTES = 20 << 30
MAX_MEMBERS = 10_000


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """A temporary folder with the archive's files; or `path`, if that is a folder."""
    if path.is_dir():
        yield path
        return
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    with TemporaryDirectory() as folder:
        try:
            _extract(path, folder)
        except (gzip.BadGzipFile, EOFError, zlib.error, tarfile.TarError) as error:
            raise InputError(f"{path} is damaged, or is not a model archive: {error}") from None
        except OSError as error:
            raise InputError(f"{path} cannot be unpacked: {error}") from None
        yield Path(folder)


def _extract(path: Path, folder: str) -> None:
    with gzip.open(path) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        size = 0
        for count, member in enumerate(archive, start=1):
            name = PureWindowsPath(member.name)  # which knows both separators, and drives
            if name.anchor or ".." in name.parts or not (member.isfile() or member.isdir()):
                raise InputError(
                    f"{path} is refused: {member.name!r} is not a plain file inside it"
                )
            size += member.size
            if size > MAX_BYTES or count > MAX_MEMBERS:
                raise InputError(
                    f"{path} is refused: the limit is {MAX_BYTES >> 30} GB in {MAX_MEMBERS:,} files"
                )
            archive.extract(member, folder, set_attrs=False, filter="data")
        while stream.read(1 << 20):  # gzip compares its checksum only at the end
            pass
