"""Times the commands that users type, each in a process of its own."""

import json
import random
from collections.abc import Iterator, Sequence
from itertools import accumulate, cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.figure import Figure
from benchmarks.processes import Usage, script
from semisup_parsing.sweep.grid import objective_name


class CommandLine:
    def __init__(self, run: Path, config: dict[str, Any], precision: str, scratch: Path) -> None:
        self.run, self.config, self.scratch = run, config, scratch
        self.archive = run / "model.tar.gz"
        self.settings = {"model.precision": precision}
        if not config["model"]["parser"].get("beam_margin"):
            self.settings["model.parser.beam_size"] = 5  # as tranX is timed

    def prediction(self, utterances: Sequence[str], count: int) -> Iterator[Figure]:
        """The rate leaves out the start-up, which is timed on a file of one line."""
        one, many = (self._predict(islice(cycle(utterances), size)) for size in (1, count))
        yield one.named("predict, one line")
        rate = count / (many.seconds - one.seconds)
        yield Figure(f"predict, {count:,} lines", rate, "/s", megabytes=many.megabytes)

    def _predict(self, utterances: Iterator[str]) -> Usage:
        path = self.scratch / "input.jsonl"
        with open(path, "w") as file:
            file.writelines(json.dumps({"utterance": text}) + "\n" for text in utterances)
        flags = ["--output-file", self.scratch / "output.jsonl", "--batch-size", 256, "--silent"]
        return script("predict", self.archive, path, *flags, "-o", self.settings)

    def evaluation(self) -> Iterator[Figure]:
        usage = script("evaluate", self.archive, self.config["test_data_path"], "-o", self.settings)
        yield usage.named("evaluate on test")

    def training(self) -> Iterator[Figure]:
        """Rates are those of the median epoch, without its validation."""
        usage, history = self._train(_supervised({"max_epochs": 5}))
        rate = _steps_per_second(history["supervised"]) * self.config["data_loader"]["batch_size"]
        yield Figure("train, supervised, batch 10", rate, "/s", megabytes=usage.megabytes)

        settings = {"trainer.pretrained": str(self.run), "trainer.stages.joint.max_epochs": 3}
        usage, history = self._train(settings)
        size = self.config["data_loader"]["unlabelled_batch_size"]
        rate = _steps_per_second(history["joint"]) * size
        yield Figure("train, StructVAE, 25 x 5 samples", rate, "/s", megabytes=usage.megabytes)

    def whole_run(self) -> Iterator[Figure]:
        yield self._train({})[0].named("train, start to end")

    def two_cores(self, steps: int) -> Iterator[Figure]:
        settings: dict[str, Any] = {
            f"trainer.stages.{stage}.{key}": value
            for stage in self.config["trainer"]["stages"]
            for key, value in {"max_epochs": 1, "steps": steps}.items()
        }
        if objective_name(self.config) == "distillation":
            settings["trainer.objective.most_utterances"] = 10 * steps
        one, two = (self._train(settings, threads)[1] for threads in (1, 2))
        for stage in filter(one.get, one):
            gain = _steps_per_second(two[stage]) / _steps_per_second(one[stage])
            yield Figure(f"the {stage} stage on two cores, against one", gain, "times")

    def time_to_accuracy(self, target: float) -> Iterator[Figure]:
        schedule = {"max_epochs": 14, "learning_rate": 3e-3}
        _, history = self._train({**_supervised(schedule), "data_loader.batch_size": 32})
        epochs = history["supervised"]
        totals = zip(accumulate(row["training_seconds"] for row in epochs), epochs, strict=True)
        reached = (total for total, row in totals if row["validation_accuracy"] >= target)
        yield Figure(f"train to {target:.1%} on dev, batch 32", next(reached, float("inf")), "s")

    def many_unlabelled(self, utterances: Sequence[str], count: int) -> Iterator[Figure]:
        rng, path = random.Random(0), self.scratch / "unlabelled.txt"
        with open(path, "w", encoding="utf-8") as file:
            file.writelines(f"{rng.choice(utterances)} name_{n}\n" for n in range(count))
        stages = {
            f"trainer.stages.{name}.max_epochs": 1 for name in self.config["trainer"]["stages"]
        }
        usage, _ = self._train({**stages, "train_data_path.unlabelled": str(path)})
        yield usage.named(f"train, an epoch of each stage, {count:,} unlabelled")

    def _train(self, settings: dict[str, Any], threads: int = 1) -> tuple[Usage, dict[str, Any]]:
        folder, settings = (
            self.scratch / "run",
            {**self.settings, "evaluate_on_test": False, **settings},
        )
        flags = "-s", folder, "--force", "-o", settings
        usage = script("train", self.run / "config.json", *flags, threads=threads)
        return usage, json.loads((folder / "history.json").read_text())


def _supervised(schedule: dict[str, Any]) -> dict[str, Any]:
    return {
        "trainer.objective": "supervised",
        "trainer.pretrained": None,
        "trainer.stages.supervised": schedule,
        "train_data_path.programs": None,
    }


def _steps_per_second(epochs: Sequence[dict[str, float]]) -> float:
    return median(row["steps"] / row["training_seconds"] for row in epochs)
