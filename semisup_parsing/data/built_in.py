"""The data sets that have a name, such as `django:train`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from allennlp.common import Registrable

from semisup_parsing.data.corpus import SourceFile, source_files
from semisup_parsing.data.json_files import read_json_lines
from semisup_parsing.data.records import Record, numbered_lines
from semisup_parsing.data.tables import read_table
from semisup_parsing.downloads import RemoteFile, Wheel
from semisup_parsing.errors import InputError

PAIR_COLUMNS = {"utterance": "utterance", "program": "program"}


def for_domain(data_path: Any, domain: str | None) -> Any:
    """Of one path, or of a list of them."""
    if isinstance(data_path, list):
        return [for_domain(each, domain) for each in data_path]
    return data_path.replace("{domain}", domain) if domain else data_path


class BuiltInSet(Registrable):
    splits: tuple[str, ...] = ("train", "dev", "test")

    def records(self, split: str) -> Iterator[Record]:
        raise NotImplementedError

    def corpus(self) -> Iterator[SourceFile]:
        """The split called `programs`, in a set that has one."""
        raise NotImplementedError

    def names(self) -> Iterator[tuple[str, str, str]]:
        """The split called `names`, in a set that has one: a phrase, a value and a kind."""
        raise InputError("this data set has no names")

    @classmethod
    def find(cls, data_path: str) -> tuple[BuiltInSet, str] | None:
        """The set and the split that `data_path` names, or `None` if it is the path of a file."""
        match = re.fullmatch(r"(\w{2,}(?:/\w+)?):(\w+)", data_path)
        if not match or Path(data_path).exists():
            return None
        name, split = match.groups()
        if name not in cls.list_available():
            raise InputError(
                f"{data_path} is neither a file nor in a built-in data set "
                f"({', '.join(cls.list_available())})"
            )
        data_set = cls.by_name(name)()
        if split not in data_set.splits:
            raise InputError(f"{name} has no split '{split}', only {', '.join(data_set.splits)}")
        return data_set, split


@BuiltInSet.register("sample")
class Sample(BuiltInSet):
    """Model-written English and Python, shipped with the package for demonstration."""

    splits = ("train", "dev", "test", "unlabelled")
    folder = Path(__file__).parent / "sample"

    def records(self, split: str) -> Iterator[Record]:
        if split == "unlabelled":
            return read_table(self.folder / "unlabelled.txt", {"utterance": "utterance"})
        return read_json_lines(self.folder / f"{split}.jsonl", PAIR_COLUMNS)


@BuiltInSet.register("django")
class Django(BuiltInSet):
    """Lines of the Django framework with English descriptions (Oda et al., 2015; MIT licence)."""

    splits = ("train", "dev", "test", "programs")

    _FOLDER = (
        "https://raw.githubusercontent.com/odashi/ase15-django-dataset/"
        "c37fa281ced0de16aa7868415522905f8380686e/django"
    )
    utterances = RemoteFile(
        "django/all.anno",
        f"{_FOLDER}/all.anno",
        "86b38c7bf6ffe2882d4603f799e92f48ddaab8a7d9b2af41bba923e59b41800a",
    )
    programs = RemoteFile(
        "django/all.code",
        f"{_FOLDER}/all.code",
        "d20b345fd3cdcf8d54b9cd123b3de4078f8f9a3c6bfc9fed9cd215bc857f99db",
    )
    source = Wheel(
        "django/Django-1.7-py2.py3-none-any.whl",
        "Django==1.7",
        "009ddda445c5750c1a8392979fbd28f3e55de6e43310cd316199837065dff559",
    )
    lines = {"train": slice(0, 16_000), "dev": slice(16_000, 17_000), "test": slice(17_000, 18_805)}
    annotated_packages = ("core", "forms", "http", "template", "utils")

    def records(self, split: str) -> Iterator[Record]:
        if split == "programs":
            raise InputError("django:programs has no utterances")
        programs_path = self.programs.path()
        pairs = zip(
            self._read(self.utterances.path(), split), self._read(programs_path, split), strict=True
        )
        for (number, utterance), (_, program) in pairs:
            yield Record(f"{programs_path}:{number}", utterance.strip(), program.strip())

    def _read(self, path: Path, split: str) -> list[tuple[int, str]]:
        lines, expected = list(numbered_lines(path)), self.lines["test"].stop
        if len(lines) != expected:
            raise InputError(f"{path} has {len(lines):,} lines, but Django has {expected:,}")
        return lines[self.lines[split]]

    def corpus(self) -> Iterator[SourceFile]:
        """Django's source, without the packages that dev and test were taken from."""
        annotated = tuple(f"django/{package}/" for package in self.annotated_packages)
        files = source_files(self.source.path(), ".py")
        return (file for file in files if not file.name.startswith(annotated))


@BuiltInSet.register("atis")
class Atis(BuiltInSet):
    """
    Questions about flights (Hemphill et al., 1990; Dahl et al., 1994), with the logical forms of
    Zettlemoyer and Collins (2007), as preprocessed by Dong and Lapata (2016).
    """

    _FOLDER = (
        "https://raw.githubusercontent.com/thu-spmi/seq2seq-JAE/"
        "debbc213194af5b9e9d4c409d07d5326b6bc4ad8/data"
    )
    _SHA256 = {
        "train": "e61312648b6ab271a50e1b82005881ef2eacc0891d0e4c65f40f4970fc780ddf",
        "dev": "6c1f718eb09d93b30a516c3e553d6ff8a9fa1c6db3d790e0f5fd75837ae5323c",
        "test": "4bbd7dc0029d7cb75e2df65aca5358fcf8287473da6e843d7a5f1eec5aa5d9d4",
    }

    def records(self, split: str) -> Iterator[Record]:
        name = f"atis/{split}.txt"
        file = RemoteFile(name, f"{self._FOLDER}/{name}", self._SHA256[split])
        return read_table(file.path(), PAIR_COLUMNS)
