import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any, Optional

from allennlp.data import DataLoader
from allennlp.models import Model
from allennlp.training import Trainer
from torch.optim.optimizer import register_optimizer_step_post_hook

from semisup_parsing.data import lexicon, provenance
from semisup_parsing.data.loader import SemiSupervisedLoader
from semisup_parsing.errors import InputError
from semisup_parsing.hardware import fitting_threads, working_device
from semisup_parsing.models.manifest import Manifest
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser
from semisup_parsing.objectives.objective import Objective
from semisup_parsing.training import processes
from semisup_parsing.training.run_folder import RunFolder
from semisup_parsing.training.schedule import Schedule
from semisup_parsing.training.stage import Stage
from semisup_parsing.training.stage_loop import StageLoop
from semisup_parsing.training.stages import STAGE_NAMES, plan_stages

logger = logging.getLogger(__name__)

_WEIGHTS = "best.th"
"""Where AllenNLP looks for the weights to archive."""


@Trainer.register("semi_supervised")
class SemiSupervisedTrainer(Trainer):
    """
    Runs every stage that `objective` needs. `stages` has a schedule for any of them, by name.
    `pretrained` is the folder of an earlier run on the same data, whose stages before the joint
    one are taken over and not trained again.
    """

    def __init__(
        self,
        model: Model,
        data_loader: DataLoader,
        serialization_dir: str,
        objective: Objective,
        validation_data_loader: Optional[DataLoader] = None,
        stages: Optional[dict[str, Schedule]] = None,
        pretrained: Optional[str] = None,
        cuda_device: Optional[int] = None,
        distributed: bool = False,
        local_rank: int = 0,
        world_size: int = 1,
    ) -> None:
        if not distributed:  # whose processes have already joined over their devices
            cuda_device = working_device(cuda_device)
        super().__init__(serialization_dir, cuda_device, distributed, local_rank, world_size)
        if not isinstance(model, SemiSupervisedParser):
            raise InputError("the semi_supervised trainer needs the `semi_supervised_parser` model")
        if not isinstance(data_loader, SemiSupervisedLoader):
            raise InputError("the semi_supervised trainer needs the `semi_supervised` data loader")
        if (validation_data_loader is None) != bool(data_loader.held_out):
            raise InputError("set one of `validation_data_path` and `data_loader.held_out`")
        self._schedules = stages or {}
        if unknown := self._schedules.keys() - set(STAGE_NAMES):
            raise InputError(f"there is no stage {min(unknown)!r}, only {', '.join(STAGE_NAMES)}")

        self.model = model.to(self.cuda_device)
        model.parser.calibration = None  # that of any earlier weights
        self._data = data_loader
        self._dev: Any = (
            data_loader.held_out_batches() if data_loader.held_out else validation_data_loader
        )
        objective = objective.to(self.cuda_device)
        self._stages = list(plan_stages(model, objective, data_loader, self._dev or ()))
        self._folder = RunFolder(Path(serialization_dir), writes=self._primary)
        self._pretrained = RunFolder(Path(pretrained)) if pretrained else None
        self._loop: StageLoop | None = None
        self._has_parser = False

    def train(self) -> dict[str, Any]:
        if self._primary:
            self._data.provenance.save(self._folder.path)
        self._folder.save_first_manifest(self.model.parser.manifest)
        with fitting_threads() as fit, register_optimizer_step_post_hook(lambda *_: fit()):
            return self._train()

    def _train(self) -> dict[str, Any]:
        dev = (example for batch in self._dev for example in batch["examples"])
        metrics: dict[str, Any] = {
            "labelled": len(self._data.labelled) + len(self._data.held_out),
            "unlabelled": len(self._data.unlabelled),
            "validation_copies": sum(processes.gathered(self._data.count_copies(dev))),
            "seconds": 0.0,
        }
        try:
            for stage in self._stages:
                if stage.follows_up and stage.follows_up.was_rejected:
                    continue
                progress = self._complete(stage)
                metrics[f"{stage.name}_epochs"] = progress["epoch"]
                metrics["seconds"] += sum(row["seconds"] for row in progress["history"])
                metrics.update(stage.metrics)
                if stage.name in ("joint", "final_joint"):
                    metrics[f"{stage.name}_rejected"] = stage.was_rejected
                if stage.is_after_validation:
                    metrics["labels_learnt_after_validation"] = len(self._data.learnt_last)
                    continue
                for name, value in progress["best_metrics"].items():
                    metrics[f"{stage.name}_validation_{name}"] = value
                    if stage.judged in (self.model, self.model.parser):
                        metrics[f"best_validation_{name}"] = value
        finally:
            self._folder.close()
        self._save_model()
        return metrics

    def _save_model(self) -> None:
        lexicon.remove(self.model.vocab, lexicon.LEARNT)
        lexicon.add(self.model.vocab, lexicon.LEARNT, [" ".join(self._data.fingerprints())])
        self._folder.save(_WEIGHTS, self.model.state_dict())
        self._folder.save_vocabulary(self.model.vocab)

    def _complete(self, stage: Stage) -> dict[str, Any]:
        """Gives the stage's parts their best weights, by training or from a file."""
        self.model.eval()  # the parts that the stage does not train stay frozen
        stage.enter()
        result = self._folder.finished_stage(stage.file)
        if not result and self._pretrained and stage.can_be_taken_over:
            result = self._take_over(stage, self._pretrained)
        if not result:
            schedule = self._schedules.get(stage.name, Schedule())
            self._loop = StageLoop(stage, schedule, self._dev, self._folder, self._data.seed)
            progress = asdict(self._loop.run())
            self._loop = None
            result = {"weights": stage.outcome(), "progress": progress}
        stage.resume(result["weights"])
        stage.was_rejected = result["progress"].get("kept_start", False)
        self._folder.save_finished_stage(stage.file, result)
        if stage.name in STAGE_NAMES:
            self._folder.record_history(stage.name, result["progress"]["history"])
        self._has_parser |= stage.judged is self.model.parser
        return result["progress"]

    def _require_fit(self, pretrained: Path) -> None:
        if not provenance.has_stages(pretrained):
            raise InputError(f"`pretrained` is {pretrained}, which is not the folder of a run")
        self._data.require_data_of(pretrained)
        theirs, ours = provenance.vocabulary_of(pretrained), self.model.vocab
        manifest = Manifest.first_of(pretrained)
        if not manifest or manifest.symbols != self.model.parser.manifest.symbols:
            raise InputError(
                f"{pretrained} was trained with another vocabulary or grammar; to use its own, set "
                f"`vocabulary` to {{type: 'from_files', directory: '{pretrained}/vocabulary'}}"
            )
        for namespace in (lexicon.WORDS, lexicon.PROGRAM_TOKENS):
            if lexicon.tokens_in(theirs, namespace) != lexicon.tokens_in(ours, namespace):
                raise InputError(f"{pretrained} was trained with another vocabulary of {namespace}")

    def _take_over(self, stage: Stage, earlier: RunFolder) -> dict[str, Any] | None:
        self._require_fit(earlier.path)
        result = earlier.finished_stage(stage.file)
        logger.info("%s: %s %s", stage.name, "taken from" if result else "not in", earlier.path)
        return result

    def get_best_weights_path(self) -> Optional[str]:
        """After an interruption, AllenNLP archives these: the best so far, if any can parse."""
        loop = self._loop
        if loop and loop.best:
            loop.finish()
        if not (
            self._has_parser or (loop and loop.stage.name == "supervised" and loop.progress.epoch)
        ):
            return None
        self._save_model()
        return str((self._folder.path / _WEIGHTS).resolve())
