"""Runs one stage to its end, from wherever its checkpoint left off."""

import logging
import math
import random
import time
from collections.abc import Iterable
from contextlib import closing
from copy import deepcopy
from dataclasses import asdict
from typing import Any

import torch
from torch import nn

from semisup_parsing.errors import InputError
from semisup_parsing.models.pretrained import PretrainedEncoder
from semisup_parsing.training import processes
from semisup_parsing.training.averaging import WeightAverage
from semisup_parsing.training.progress_bar import StageBar
from semisup_parsing.training.run_folder import RunFolder
from semisup_parsing.training.schedule import Progress, Schedule, Verdict
from semisup_parsing.training.stage import Stage
from semisup_parsing.training.validation import validate

logger = logging.getLogger(__name__)

MAX_SKIPPED_STEPS_IN_A_ROW = 20


class StageLoop:
    def __init__(
        self,
        stage: Stage,
        schedule: Schedule,
        dev: Iterable[dict[str, Any]],
        folder: RunFolder,
        seed: int,
    ) -> None:
        self.stage, self.schedule, self.dev = stage, schedule, dev
        self.folder, self.seed = folder, seed
        self.progress = Progress()
        self.best: dict[str, Any] = {}
        """The weights and the optimizer's state at the best epoch."""
        self._start: tuple[dict[str, Any], dict[str, float]] | None = None

    def run(self) -> Progress:
        """Leaves the stage's parts with their best weights."""
        if not self.begin():
            self.progress.best_metrics = self._validate() if self.stage.judged else {}
            return self.progress

        if self.stage.keeps_start_unless_beaten:
            self._start = self.best, self._validate()
        if checkpoint := self.folder.checkpoint(self.stage.file):
            self.progress, self.best = Progress(**checkpoint["progress"]), checkpoint["best"]
            self._restore(checkpoint["current"])
            logger.info("%s: going on after epoch %d", self.stage.name, self.progress.epoch)

        schedule, progress = self.schedule, self.progress
        bar = StageBar(self.stage.name, progress.epoch, schedule.max_epochs, not schedule.anneal)
        with closing(bar):
            while not schedule.is_over(progress):
                self._epoch(bar)
                bar.show(progress.best_metrics)
                if not schedule.is_over(progress):
                    state = {"progress": asdict(progress), "best": self.best}
                    self.folder.save_checkpoint(self.stage.file, state | {"current": self._state()})
        self.finish()
        return self.progress

    def finish(self) -> None:
        """Restores the best weights so far."""
        if self._start and self.schedule.prefers_start(self._start[1], self.progress):
            logger.info("%s: no epoch beat the starting weights, so they are kept", self.stage.name)
            self.best, self.progress.best_metrics = self._start
            self.progress.kept_start = True
        self._restore(self.best)

    def begin(self) -> bool:
        """Sets the starting weights, and returns whether there are any to train."""
        self.stage.trained.train()
        self.stage.begin(self._seeded("start"))
        self._parameters = _learnt(self.stage.trained)
        if self._parameters:
            processes.share_weights(self.stage.trained)
            self._clipped = list(map(_learnt, self.stage.trained.values()))
            self._optimizer = torch.optim.Adam(self._groups(), fused=True)
            self._average = WeightAverage(self._parameters, self.schedule.average_steps)
            self.best = self._copy_of_state()
        return bool(self._parameters)

    def _groups(self) -> list[dict[str, Any]]:
        """The parameters that start from scratch, then those of any pretrained encoder."""
        modules = self.stage.trained.modules()
        slow = [p for each in modules if isinstance(each, PretrainedEncoder) for p in _learnt(each)]
        taken = set(slow)
        others = [each for each in self._parameters if each not in taken]
        return [{"params": group} for group in (others, slow) if group]

    def _epoch(self, bar: StageBar) -> None:
        started = time.perf_counter()
        rate = self.schedule.rate(self.progress, share_of_epoch=0.5)
        trained = self._train(self._seeded(self.progress.epoch), bar)
        with self._average.applied():
            metrics = self._validate()
            score = self.schedule.score(metrics, self.progress.epoch + 1)
            verdict = self.schedule.judge(self.progress, score)
            if verdict is Verdict.IMPROVED:
                self.best, self.progress.best_metrics = self._copy_of_state(), metrics
        if verdict is Verdict.RELOAD:
            self._restore(self.best)

        validated = {f"validation_{name}": value for name, value in metrics.items()}
        row = {"epoch": self.progress.epoch, "learning_rate": rate, **trained, **validated}
        row["seconds"] = time.perf_counter() - started
        self.progress.history.append(row)
        self.folder.log(self.stage.name, self.progress.history)
        logger.info("%s: %s", self.stage.name, ", ".join(f"{k} {v:.4g}" for k, v in row.items()))

    def _set_rate(self, rate: float) -> None:
        rates = (rate, rate * self.schedule.encoder_rate)
        for group, own_rate in zip(self._optimizer.param_groups, rates, strict=False):
            group["lr"] = own_rate

    def _validate(self) -> dict[str, float]:
        return validate(self.stage.judged, self.dev, self.schedule.beam_size)

    def _train(self, rng: random.Random, bar: StageBar) -> dict[str, float]:
        started = time.perf_counter()
        self.stage.trained.train()
        batches = self._batches(rng)
        losses, skipped_in_a_row = [], 0
        title = f"{self.stage.name}, epoch {self.progress.epoch + 1}"
        for number, batch in enumerate(batches, start=1):
            self._set_rate(self.schedule.rate(self.progress, (number - 0.5) / len(batches)))
            loss = self.step(batch)
            bar.move_to(self.progress.epoch + number / len(batches))
            step = self.progress.epoch * len(batches) + number
            self._average.update(step, is_last_of_epoch=number == len(batches))
            losses += [] if loss is None else [loss]
            skipped_in_a_row = skipped_in_a_row + 1 if loss is None else 0
            if skipped_in_a_row == min(MAX_SKIPPED_STEPS_IN_A_ROW, len(batches)):
                raise InputError(
                    f"{title}: the gradient was not finite in {skipped_in_a_row} steps in a row; "
                    "try a lower learning rate"
                )
        all_losses = [loss for share in processes.gathered(losses) for loss in share]
        return {
            "training_loss": sum(all_losses) / len(all_losses),
            "steps": len(batches),
            "skipped_steps": len(batches) - len(losses),
            "training_seconds": time.perf_counter() - started,
        }

    def _batches(self, rng: random.Random) -> list[Any]:
        """This process's share of an epoch."""
        batches = list(self.stage.batches(rng, self.schedule.recombine))
        count = math.ceil((self.schedule.steps or 0) / processes.count()) or len(batches)
        while len(batches) < count:
            batches += self.stage.batches(rng, self.schedule.recombine)
        return batches[:count]

    def step(self, batch: Any) -> float | None:
        """Returns the loss, or `None` if the gradient was not finite and so was not applied."""
        self._optimizer.zero_grad(set_to_none=True)
        loss = self.stage.loss(batch)
        loss.backward()
        processes.average_gradients(self._parameters)
        limit = self.schedule.gradient_norm
        norms = [float(nn.utils.clip_grad_norm_(part, limit)) for part in self._clipped if part]
        if not math.isfinite(sum(norms)):
            return None
        self._optimizer.step()
        return loss.item()

    def _seeded(self, moment: object) -> random.Random:
        """Seeds torch, and returns a generator for the data, as if nothing had run before."""
        rng = random.Random(f"{self.seed} {self.stage.name} {moment}")
        torch.manual_seed(rng.getrandbits(32) + processes.rank())
        return rng

    def _state(self) -> dict[str, Any]:
        return {
            "weights": self.stage.trained.state_dict(),
            "optimizer": self._optimizer.state_dict(),
            "average": self._average.values,
        }

    def _copy_of_state(self) -> dict[str, Any]:
        """An annealed stage never goes back to train on, so it needs only the weights."""
        state = self._state()
        return deepcopy({"weights": state["weights"]} if self.schedule.anneal else state)

    def _restore(self, state: dict[str, Any]) -> None:
        self.stage.trained.load_state_dict(state["weights"])
        if "optimizer" in state:
            self._optimizer.load_state_dict(deepcopy(state["optimizer"]))
            self._average.load(state["average"])


def _learnt(module: nn.Module) -> list[nn.Parameter]:
    return [each for each in module.parameters() if each.requires_grad]
