"""What the page on one run shows."""

import json
from pathlib import Path
from typing import Any

from allennlp.data import DataLoader
from allennlp.models import Model
from torch import nn

from semisup_parsing.errors import InputError
from semisup_parsing.models.confidence.calibration import Calibration
from semisup_parsing.models.manifest import Manifest
from semisup_parsing.objectives.structvae import StructVae
from semisup_parsing.predictors.archive import open_archive
from semisup_parsing.predictors.parts import build
from semisup_parsing.report import plots
from semisup_parsing.report.errors import error_section
from semisup_parsing.report.signals import signal_section
from semisup_parsing.training.final_stages import Final
from semisup_parsing.training.run_folder import RunFolder

_CURVES = {
    "validation_accuracy": "dev accuracy",
    "validation_oracle_accuracy": "gold in the beam",
    "validation_executable_share": "share of the beam that runs",
    "validation_length_ratio": "program / utterance length",
}


def run_page(folder: Path, data_path: str | None) -> dict[str, Any]:
    """`data_path` has the labelled pairs to analyse. By default it is the run's dev set."""
    if not (folder / "history.json").exists():
        raise InputError(f"{folder} is the folder of neither a run nor a sweep")
    archive = open_archive(folder)
    model, reader = archive.model, archive.reader
    config = archive.config
    if data_path := data_path or config.get("validation_data_path"):
        examples = list(reader.examples(reader.records(data_path)))
    else:
        data_path, paths = "the held-out labels", config["train_data_path"]
        given = {"reader": reader, "data_path": paths, "serialization_dir": str(folder)}
        examples = build(DataLoader, config, "data_loader", **given).held_out
        _undo_final_stage(model, RunFolder(folder))

    objective, signals = archive.objective(), None
    vae = next((part for part in objective.modules() if isinstance(part, StructVae)), None)
    if vae and (joint := RunFolder(folder).finished_stage("joint")):
        own = {k: v for k, v in joint["weights"].items() if k.startswith("objective.")}
        objective.load_state_dict({k.removeprefix("objective."): v for k, v in own.items()})
        signals = signal_section(model, vae, examples)

    metrics = folder / "metrics.json"
    return {
        "title": folder.resolve().name,
        "data": data_path,
        "metrics": json.loads(metrics.read_text("utf-8")) if metrics.exists() else {},
        "examples": len(examples),
        **error_section(model, examples),
        "signals": signals,
        **_curves(json.loads((folder / "history.json").read_text("utf-8"))),
    }


def _undo_final_stage(model: Model, run: RunFolder) -> None:
    """That stage has learnt the held-out labels, so the parser before it is analysed."""
    if not any(map(run.finished_stage, (Final.name, Final.file))):
        return
    model.grow(Manifest.first_of(run.path))
    if joint := run.finished_stage("joint"):
        model.load_state_dict(joint["weights"], strict=False)
    elif supervised := run.finished_stage("supervised"):
        nn.ModuleDict({"part": model.parser}).load_state_dict(supervised["weights"])
    if confidence := run.finished_stage("confidence"):
        model.parser.calibration = Calibration.from_json(confidence["weights"]["calibration"])


def _curves(history: dict[str, list[dict[str, float]]]) -> dict[str, Any]:
    if "final" in history:  # the dev set of these is among their training data
        history = {k: v for k, v in history.items() if k not in ("final", "teacher", "final_joint")}

    def column(name: str) -> dict[str, list[float]]:
        stages = {
            stage: [row[name] for row in rows if name in row] for stage, rows in history.items()
        }
        return {stage: values for stage, values in stages.items() if values}

    training, dev = column("training_loss"), column("validation_loss")
    return {
        "curves": [
            (label, plots.across_stages(stages, label))
            for name, label in _CURVES.items()
            if (stages := column(name))
        ],
        "losses": [
            (stage, plots.by_epoch({"training": training[stage], "dev": dev[stage]}, "loss", stage))
            for stage in training
        ],
    }
