"""A trained parser that a run goes on from. `init --from` saves it beside the config."""

import hashlib
from pathlib import Path
from typing import NamedTuple, Self

import torch
from torch import Tensor

from semisup_parsing.data.batching import wording


class Start(NamedTuple):
    manifest: str
    weights: dict[str, Tensor]
    symbols: dict[str, list[str]]
    """For each weight that has a row for each symbol, their names."""
    learnt: list[str]
    """The `fingerprint` of each label's utterance. These cannot be held out to measure it."""

    @classmethod
    def load(cls, path: str | Path) -> Self:
        return cls(**torch.load(path, map_location="cpu", weights_only=True, mmap=True))

    def save(self, path: Path) -> None:
        with path.open("wb") as file:  # so that the file's name is no part of its content
            torch.save(self._asdict(), file)


def fingerprint(utterance: str) -> str:
    return hashlib.blake2b(wording(utterance).encode(errors="replace"), digest_size=6).hexdigest()
