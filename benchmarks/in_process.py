"""Times the Python interface, and counts the arithmetic of decoding and of training steps."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from allennlp.common import Params
from allennlp.data import DataLoader
from allennlp.models import load_archive
from allennlp.predictors import Predictor

import semisup_parsing.plugin  # noqa: F401
from benchmarks.arithmetic import operations, product_rate, seconds
from benchmarks.figure import Figure
from semisup_parsing.objectives.objective import Objective
from semisup_parsing.training.run_folder import RunFolder
from semisup_parsing.training.schedule import Schedule
from semisup_parsing.training.stage_loop import StageLoop
from semisup_parsing.training.stages import plan_stages


class InProcess:
    def __init__(self, run: Path, config: dict[str, Any], precision: str) -> None:
        archive = load_archive(run / "model.tar.gz", overrides={"model.precision": precision})
        self.run, self.config = run, config
        self.model, self.reader = archive.model, archive.dataset_reader
        self.parse = Predictor.from_archive(archive).parse
        self.utterances = [each.utterance for each in self.reader.records(config["test_data_path"])]
        self.dtype = self.model.parser.search.decoder.product_dtype
        self.product_rate = product_rate(self.dtype)

    def _rate(self, name: str, work: Callable[[], object], items: int) -> Figure:
        taken = median(seconds(work) for _ in range(3))
        return Figure(name, items / taken, "/s", operations(work) / taken / self.product_rate)

    def parsing(self) -> Iterator[Figure]:
        """With the model's own beam."""
        texts = self.utterances
        taken = median(seconds(lambda: self.parse(texts)) for _ in range(3))
        yield Figure("parse", len(texts) / taken, "/s")
        times = [seconds(lambda text=text: self.parse([text])) for text in texts[:300]]
        yield Figure("parse, one utterance, median", 1e3 * median(times), "ms")

    def decoding(self) -> Iterator[Figure]:
        texts = self.utterances
        yield Figure(f"matrix products, {self.dtype}", self.product_rate / 1e9, "GFLOP/s")
        yield Figure(
            "parse, beam 5, first call", len(texts) / seconds(lambda: self.parse(texts, 5)), "/s"
        )
        yield self._rate("parse, beam 5", lambda: self.parse(texts, 5), len(texts))
        yield self._rate("parse, beam 15", lambda: self.parse(texts, 15), len(texts))

        times = [seconds(lambda text=text: self.parse([text], 5)) for text in texts[::4]]
        yield Figure("parse, one at a time, beam 5", len(times) / sum(times), "/s")
        yield Figure("its median latency", 1e3 * median(times), "ms")
        yield Figure("its 99th percentile", 1e3 * quantiles(times, n=100)[-1], "ms")

        batch = texts[:255]
        long = " ".join(" ".join(texts).split()[:400])
        usual, slowed = (
            min(seconds(lambda each=each: self.parse(each, 5)) for _ in range(3))
            for each in (batch, [*batch, long])
        )
        yield Figure("a batch of 256 with one of 400 words, against none", slowed / usual, "times")

    def reading(self) -> Iterator[Figure]:
        paths = [self.config[f"{name}_data_path"] for name in ("validation", "test")]
        paths.append(self.config["train_data_path"]["labelled"])

        def read() -> None:
            for instance in (each for path in paths for each in self.reader.read(path)):
                self.model.parser.derive(*instance["examples"].example.pair)

        yield Figure("reading all the pairs and deriving their actions", seconds(read), "s")

    def training_steps(self) -> Iterator[Figure]:
        """This changes the weights in memory, so it comes last."""
        paths = {**self.config["train_data_path"], "programs": None}
        settings = Params(dict(self.config["data_loader"]))
        data = DataLoader.from_params(settings, reader=self.reader, data_path=paths)
        stages = {
            s.name: s for s in plan_stages(self.model, Objective.of_config(self.config), data)
        }
        for name, steps in (("joint", 12), ("supervised", 50)):
            loop = StageLoop(stages[name], Schedule(), data, RunFolder(self.run), data.seed)
            loop.begin()
            batches = stages[name].batches(random.Random(0))[:steps]

            def train(loop: StageLoop = loop, batches: Any = batches) -> None:
                for batch in batches:
                    loop.step(batch)

            yield self._rate(f"steps of the {name} stage", train, len(batches))
