"""The built-in set `pizza`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from semisup_parsing.data.built_in import BuiltInSet
from semisup_parsing.data.records import Record, numbered_lines
from semisup_parsing.downloads import RemoteFile
from semisup_parsing.errors import InputError

_FOLDER = (
    "https://raw.githubusercontent.com/amazon-science/pizza-semantic-parsing-dataset/"
    "814d6d0f0e26e9ba5c45be281fd432dc4d069b05"
)


def _files(prefix: str) -> Iterator[Path]:
    for line in Path(__file__).with_suffix(".sha256").read_text(encoding="utf-8").splitlines():
        sha256, name = line.split()
        if name.startswith(prefix):
            yield RemoteFile(f"pizza/{name}", f"{_FOLDER}/{name}", sha256).path()


@BuiltInSet.register("pizza")
class Pizza(BuiltInSet):
    """
    Food orders that people wrote (Arkoudas et al., 2022; CC BY-NC 4.0). The published training set
    is synthetic, so `train` is the published dev set.
    """

    splits = ("train", "test", "names")

    def records(self, split: str) -> Iterator[Record]:
        if split == "names":
            raise InputError("pizza:names has no utterances; give it as --names")
        name = "dev" if split == "train" else split
        (path,) = _files(f"data/PIZZA_{name}")
        for number, line in numbered_lines(path):
            order = json.loads(line)
            yield Record(f"{path}:{number}", order[f"{name}.SRC"], order[f"{name}.EXR"])

    def names(self) -> Iterator[tuple[str, str, str]]:
        """From the catalogues, whose lines are such as `1 liter TAB volume(1,LITER)`."""
        for path in _files("utils/catalogs/"):
            for _, line in numbered_lines(path):
                if entry := re.fullmatch(r"(.+)\t(\w+)\((.+)\)\s*", line):
                    phrase, kind, values = entry.groups()
                    for place, value in enumerate(values.split(",")):
                        yield phrase.strip(), value.strip(), f"{kind} {place}" if place else kind
