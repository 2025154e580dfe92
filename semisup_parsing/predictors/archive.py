"""The one loader of trained models. To it, an archive is data, whoever made it."""

import json
import shutil
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from pickle import UnpicklingError
from tempfile import TemporaryDirectory
from typing import Any

import torch
from allennlp.common.checks import check_for_gpu
from allennlp.data import DatasetReader, Vocabulary
from allennlp.models import Model
from allennlp.models.archival import get_weights_path

from semisup_parsing.data.readers import ExampleReader
from semisup_parsing.errors import InputError
from semisup_parsing.hardware import working_device
from semisup_parsing.models.manifest import Manifest
from semisup_parsing.objectives.objective import Objective
from semisup_parsing.predictors.overrides import overridden
from semisup_parsing.predictors.parts import build, check_parts, with_type
from semisup_parsing.predictors.unpacking import unpacked

_FOR_TRAINING_ONLY = ("initializer", "regularizer", "ddp_accelerator", "start")


@dataclass
class Archive:
    model: Model
    """Ready to predict."""
    reader: ExampleReader
    """Of labelled pairs. It shares the model's language."""
    config: dict[str, Any]

    def objective(self) -> Objective:
        """Untrained. It is built only on demand, as a user's own may not have been imported."""
        check_parts(Objective, self.config["trainer"].get("objective"), "trainer.objective")
        return Objective.of_config(self.config)


def open_archive(
    archive: str | PathLike[str], cuda_device: int = -1, overrides: Mapping[str, Any] = {}
) -> Archive:
    """From `model.tar.gz`, or from the folder of a finished run."""
    path = Path(archive)
    with unpacked(path) as folder:
        if not (Path(get_weights_path(folder)).is_file() and (folder / "config.json").is_file()):
            raise InputError(
                f"{path} is neither a model's archive nor the folder of a finished run"
            )
        try:
            return _opened(folder, cuda_device, overrides)
        except InputError as error:
            raise type(error)(f"{path}: {error}") from None
        except Exception as error:  # files and settings that do not fit can fail in any way
            reason = " ".join(str(error).split())[:400]
            raise InputError(f"{path} cannot be loaded: {reason}") from error


def _opened(folder: Path, cuda_device: int, overrides: Mapping[str, Any]) -> Archive:
    check_for_gpu(cuda_device := working_device(cuda_device))
    # As JSON and not as Jsonnet, which can read other files and the environment.
    config = overridden(json.loads((folder / "config.json").read_bytes()), overrides)
    vocab = _vocabulary(folder, config.get("vocabulary") or {})
    _check_encoder(config["model"], vocab)
    stored = {"model": _without_training_keys(config["model"])}
    model = build(Model, stored, "model", vocab=vocab, serialization_dir=str(folder))
    _load_weights(model, Path(get_weights_path(folder)))
    model.to(cuda_device if cuda_device >= 0 else "cpu").eval()

    key = "validation_dataset_reader" if "validation_dataset_reader" in config else "dataset_reader"
    settings = {name: value for name, value in with_type(config[key]).items() if name != "language"}
    language = getattr(model, "parser", model).language
    return Archive(model, build(DatasetReader, {key: settings}, key, language=language), config)


def _vocabulary(folder: Path, settings: Mapping[str, Any]) -> Vocabulary:
    """From a copy, since AllenNLP writes a lock file beside what it reads."""
    with TemporaryDirectory() as copy:
        for file in filter(Path.is_file, (folder / "vocabulary").glob("*.txt")):
            shutil.copyfile(file, Path(copy, file.name))
        return Vocabulary.from_files(copy, settings.get("padding_token"), settings.get("oov_token"))


def _check_encoder(settings: Mapping[str, Any], vocab: Vocabulary) -> None:
    """transformers would fetch an encoder that is not stored, and kernels that settings name."""
    manifest = Manifest.stored_in(vocab)
    stored = manifest.encoder if manifest else []
    if not stored and any(_values_of(settings, "pretrained_encoder")):
        raise InputError("`pretrained_encoder` is refused: the archive does not hold one")
    if stored and any(_values_of(json.loads(stored[0]), "implementation")):
        raise InputError("the encoder is refused: its settings name code to compute with")


def _values_of(settings: object, ending: str) -> list[object]:
    """Of the keys with that `ending`, at any depth."""
    if not isinstance(settings, dict):
        return []
    own = [value for key, value in settings.items() if key.endswith(ending)]
    return own + [found for value in settings.values() for found in _values_of(value, ending)]


def _without_training_keys(settings: Any) -> Any:
    if not isinstance(settings, dict):
        return settings
    kept = {key: value for key, value in settings.items() if key not in _FOR_TRAINING_ONLY}
    return {key: _without_training_keys(value) for key, value in kept.items()}


def _load_weights(model: Model, path: Path) -> None:
    """An override may have left a part out, whose weights are then not needed."""
    with zipfile.ZipFile(path) as file:  # torch does not compare the checksums that it writes
        if file.testzip():
            raise InputError("the weights are damaged")
    try:
        weights = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
    except UnpicklingError:
        raise InputError("the weights are refused: they hold more than tensors") from None
    for name in list(weights):
        if getattr(model, name.partition(".")[0], model) is None:
            del weights[name]
    model.load_state_dict(weights)
