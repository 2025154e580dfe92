"""
What `suggest` and `init --from` gain, with a set's own programs in place of a person:

    python -m benchmarks.labelling weather runs/labelling --seed 1
"""

import argparse
import csv
import json
import random
import time
from pathlib import Path

from benchmarks.accuracy import POOL_SIZE, command, judged, records, task_of, written
from semisup_parsing.data.batching import wording
from semisup_parsing.data.built_in import BuiltInSet
from semisup_parsing.data.cells import TEXT_MARK
from semisup_parsing.data.records import Record
from semisup_parsing.hardware import working_device

_FLAGS = {"weather": ["--unordered"], "atis": ["--unordered", "and", "or"]}


class Trial:
    def __init__(self, name: str, folder: Path, seed: int, split: str) -> None:
        self._name, self._folder, self._seed = name, folder, seed
        self._judged_on = task_of(name, folder, seed).judged_on[split]
        if name == "weather":
            pairs = list(BuiltInSet.by_name("topv2/weather")().pairs("unlabelled"))
            random.Random(0).shuffle(pairs)
        else:
            pairs = records("atis:train")
        self.pairs = random.Random(seed).sample(pairs[:POOL_SIZE], min(len(pairs), POOL_SIZE))
        self._pool = written(folder / "pool.jsonl", self.pairs, with_programs=False)

    def train(self, title: str, labels: list[Record], earlier: Path | None = None) -> Path:
        folder = self._folder / title
        folder.mkdir(exist_ok=True)
        fresh = ["--language", "sexpression", *_FLAGS[self._name]]
        flags = ["--labelled", written(folder / "labels.jsonl", labels), "--force"]
        command("init", folder, *flags, *(["--from", earlier] if earlier else fresh))
        run, seed = folder / "run", json.dumps({"data_loader.seed": self._seed})
        started = time.process_time()
        command("train", folder / "config.jsonnet", "-s", run, "--force", "-o", seed)
        self._seconds = time.process_time() - started
        return run

    def judge(self, run: Path) -> None:
        """Of the last run."""
        metrics = judged(self._name, run, self._judged_on, run.parent)
        accuracy = metrics.get("topv2_accuracy", metrics["accuracy"])
        row = {"run": run.parent.name, "accuracy": accuracy, "cpu_seconds": self._seconds}
        print(json.dumps(row), flush=True)

    def more_labels(self, run: Path, labels: list[Record], count: int) -> list[Record]:
        table, known = self._folder / "next.csv", written(self._folder / "known.jsonl", labels)
        flags = ["-n", count, "--labelled", known, "--cuda-device", working_device(None)]
        command("suggest", run, self._pool, *flags, "--output-file", table)
        answers = {wording(each.utterance): each for each in self.pairs}
        rows = csv.DictReader(table.read_text("utf-8-sig").splitlines())
        return labels + [answers[wording(row["utterance"].lstrip(TEXT_MARK))] for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=_FLAGS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--random", action="store_true", help="train on 500 random labels instead")
    parser.add_argument("--fresh", action="store_true", help="also learn the last labels afresh")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    trial = Trial(arguments.set, arguments.folder.resolve(), arguments.seed, arguments.split)
    if arguments.random:
        trial.judge(trial.train("500 random", trial.pairs[:500]))
        return

    run = trial.train("100", labels := trial.pairs[:100])
    for count in (175, 250, 350):
        labels = trial.more_labels(run, labels, count - len(labels))
        run = trial.train(f"{count}, going on", labels, run)
        if count >= 250:
            trial.judge(run)
    if arguments.fresh:
        trial.judge(trial.train("350, afresh", labels))


if __name__ == "__main__":
    main()
