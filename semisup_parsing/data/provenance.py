"""What a run was trained on. Its stages are only ever continued or reused on the same."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from allennlp.data import Vocabulary

from semisup_parsing.data import lexicon
from semisup_parsing.data.examples import Example
from semisup_parsing.data.sources import Sources, changed_path, sources_from_json
from semisup_parsing.errors import InputError
from semisup_parsing.files import replacing

_FILE = "provenance.json"
_FINGERPRINTED = (lexicon.WORDS, lexicon.PROGRAM_TOKENS, lexicon.PRIMITIVES, "grammar")


class ChangedDataError(InputError):
    def __init__(self, path: str, run: Path) -> None:
        super().__init__(
            f"{path} is not the data that {run} began with; restore it, or train in a new folder"
        )


@dataclass
class Provenance:
    sources: Sources
    draw: str
    """A digest of the seed, and of the records that it drew to train on."""
    keeps_copies_together: bool
    """In the held-out split. Release 0.1 did not, and its runs go on with the split they have."""

    @classmethod
    def of_run(cls, run: Path) -> Provenance | None:
        if not (run / _FILE).exists():
            return None
        stored = json.loads((run / _FILE).read_text("utf-8"))
        return cls(**stored | {"sources": sources_from_json(stored["sources"])})

    def save(self, run: Path) -> None:
        with replacing(run / _FILE) as temporary:
            temporary.write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")

    def require(self, sources: Sources, run: Path) -> None:
        """Refuses other data. The test set may differ, since no stage reads it."""
        before, now = (
            {role: source for role, source in each.items() if role != "test"}
            for each in (self.sources, sources)
        )
        if path := changed_path(before, now):
            raise ChangedDataError(path, run)


def has_stages(run: Path) -> bool:
    return (run / "stages").is_dir()


def keeps_copies_together(run: Path) -> bool:
    provenance = Provenance.of_run(run)
    return provenance.keeps_copies_together if provenance else not has_stages(run)


def vocabulary_of(run: Path) -> Vocabulary:
    return Vocabulary.from_files(run / "vocabulary")


def fingerprints_match(run: Path, seed: int, labelled: Sequence[Example]) -> bool:
    """A run of release 0.1 has no provenance, only a fingerprint in each finished stage."""
    saved = vocabulary_of(run)
    tokens = [lexicon.tokens_in(saved, namespace) for namespace in _FINGERPRINTED]
    pairs = [
        {"utterance": each.record.utterance, "program": each.record.program} for each in labelled
    ]
    expected = hashlib.sha256(json.dumps([seed, tokens, pairs]).encode()).hexdigest()
    stages = (torch.load(path, "cpu", mmap=True) for path in run.glob("stages/*.th"))
    return all(stage.get("fingerprint", expected) == expected for stage in stages)
