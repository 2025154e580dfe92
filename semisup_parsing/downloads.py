"""The files of built-in data sets: from the user's folder, or downloaded once and checked."""

import hashlib
import http.client
import logging
import os
import subprocess
import sys
import tempfile
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from semisup_parsing.errors import InputError
from semisup_parsing.files import replacing

logger = logging.getLogger(__name__)

DATA_VARIABLE = "SEMISUP_PARSING_DATA"


@dataclass(frozen=True)
class RemoteFile:
    name: str
    """Its path inside the data folder and the cache."""
    address: str
    sha256: str

    def path(self) -> Path:
        if (folder := os.environ.get(DATA_VARIABLE)) and (
            local := Path(folder, self.name)
        ).exists():
            if not self._matches(local.read_bytes()):
                logger.warning("%s differs from the published file (sha256 %s)", local, self.sha256)
            return local

        cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        cached = Path(cache, "semisup_parsing", self.name)
        if not (cached.exists() and self._matches(cached.read_bytes())):
            logger.info("Downloading %s", self.address)
            try:
                content = self._download()
            except (OSError, http.client.HTTPException) as error:
                raise self._unavailable(str(error)) from None
            if not self._matches(content):
                raise self._unavailable("its sha256 is not the published one")
            with replacing(cached) as temporary:
                temporary.write_bytes(content)
        return cached

    def _download(self) -> bytes:
        with urllib.request.urlopen(self.address, timeout=60) as response:
            return response.read()

    def _matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256

    def _unavailable(self, reason: str) -> InputError:
        return InputError(
            f"could not download {self.address}: {reason}. Try again with a working connection, "
            f"or set {DATA_VARIABLE} to a folder that holds {self.name}"
        )


class Wheel(RemoteFile):
    """Its address is a requirement. It is fetched from pip's index, and never installed."""

    def _download(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            options = ["--quiet", "--no-deps", "--only-binary", ":all:", "--dest", folder]
            command = [sys.executable, "-m", "pip", "download", *options, self.address]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
            if result.returncode:
                raise OSError(result.stderr.strip().rpartition("\n")[2])
            return next(Path(folder).iterdir()).read_bytes()
