"""
What the trainer keeps in a run's folder:

    stages/NAME.th             a finished stage: its best weights and its progress
    stages/NAME.checkpoint.th  the stage under way, as of its last finished epoch
    provenance.json            digests of the data, which recovery is held to
    first_manifest.json        the parser's, before the final stage grew it
    history.json               the metrics of every epoch, by stage
    log/                       the same, for TensorBoard
"""

import json
import shutil
from pathlib import Path
from typing import Any

import torch
from allennlp.data import Vocabulary
from tensorboardX import SummaryWriter

from semisup_parsing.files import replacing
from semisup_parsing.models.manifest import FIRST_MANIFEST, Manifest
from semisup_parsing.training import processes

type History = list[dict[str, float]]


class RunFolder:
    def __init__(self, path: Path, writes: bool = False) -> None:
        self.path = path
        self._writes = writes
        self._histories: dict[str, History] = {}
        self._tensorboard: Any = None
        for leftover in path.rglob("*.partial") if writes else ():  # of a run that was killed
            leftover.unlink()

    def finished_stage(self, name: str) -> dict[str, Any] | None:
        return self._load(f"stages/{name}.th")

    def save_finished_stage(self, name: str, result: dict[str, Any]) -> None:
        self.save(f"stages/{name}.th", result)
        if self._writes:
            (self.path / f"stages/{name}.checkpoint.th").unlink(missing_ok=True)

    def checkpoint(self, name: str) -> dict[str, Any] | None:
        return self._load(f"stages/{name}.checkpoint.th")

    def save_checkpoint(self, name: str, state: dict[str, Any]) -> None:
        self.save(f"stages/{name}.checkpoint.th", state)

    def save(self, name: str, content: dict[str, Any]) -> None:
        if self._writes:
            with replacing(self.path / name) as temporary:
                torch.save(content, temporary)

    def _load(self, name: str) -> dict[str, Any] | None:
        path = self.path / name
        content = torch.load(path, map_location="cpu") if path.exists() else None
        # No process may go on to write this file before all have looked for it.
        processes.wait_for_all()
        return content

    def save_first_manifest(self, manifest: Manifest) -> None:
        if self._writes:
            with replacing(self.path / FIRST_MANIFEST) as temporary:
                temporary.write_text(manifest.to_json(), encoding="utf-8")

    def save_vocabulary(self, vocab: Vocabulary) -> None:
        """As it is now, without the files of namespaces that it has lost."""
        if self._writes:
            shutil.rmtree(self.path / "vocabulary", ignore_errors=True)
            vocab.save_to_files(self.path / "vocabulary")

    def record_history(self, name: str, history: History) -> None:
        self._histories[name] = history
        if self._writes:
            with replacing(self.path / "history.json") as temporary:
                temporary.write_text(json.dumps(self._histories, indent=1), encoding="utf-8")

    def log(self, name: str, history: History) -> None:
        """Records the history of a stage that has just finished an epoch."""
        self.record_history(name, history)
        if self._writes:
            self._tensorboard = self._tensorboard or SummaryWriter(str(self.path / "log"))
            step = sum(row["steps"] for rows in self._histories.values() for row in rows)
            for metric, value in history[-1].items():
                self._tensorboard.add_scalar(f"{name}/{metric}", value, step)

    def close(self) -> None:
        if self._tensorboard:
            self._tensorboard.close()
