"""The stages of a run, and which of them it needs."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import torch
from allennlp.models import Model
from torch import Tensor, nn

from semisup_parsing.data.batching import draw
from semisup_parsing.data.examples import Example
from semisup_parsing.data.loader import SemiSupervisedLoader
from semisup_parsing.data.start import Start
from semisup_parsing.errors import InputError
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser
from semisup_parsing.objectives.distillation import Distillation
from semisup_parsing.objectives.objective import Objective
from semisup_parsing.training import processes
from semisup_parsing.training.calibrating import Calibrating
from semisup_parsing.training.final_stages import Final, FinalJoint
from semisup_parsing.training.joint import Joint
from semisup_parsing.training.labelled_batches import LabelledBatches
from semisup_parsing.training.stage import Stage
from semisup_parsing.training.teaching import Guessing, Teaching

STAGE_NAMES = (
    "prior",
    "utterance_model",
    "supervised",
    "reconstructor",
    "teacher",
    "joint",
    "reranker",
    "final",
    "final_joint",
)

_NEW_SYMBOL_SPREAD = 0.3
_LANGUAGE_MODEL_BATCH_SIZE = 64
_LANGUAGE_MODEL_EPOCH_SIZE = 50_000
"""So that an epoch of a language model takes seconds, however much text there is."""


class Pretraining(Stage):
    """Trains one part from scratch, on the likelihood of its examples."""

    def __init__(
        self, name: str, part: Model, batches: Callable[[random.Random, float], list[list[Example]]]
    ) -> None:
        self.name, self.judged, self._batches = name, part, batches
        self.trained = nn.ModuleDict({"part": part})

    def begin(self, rng: random.Random) -> None:
        # Afresh, so that the weights depend on the run's seed and not on the other parts.
        self.judged.apply(lambda module: getattr(module, "reset_parameters", lambda: None)())

    def batches(self, rng: random.Random, recombine: float = 0.0) -> list[list[Example]]:
        return self._batches(rng, recombine)

    def loss(self, batch: list[Example]) -> Tensor:
        return self.judged(batch)["loss"]


class Continuing(Pretraining):
    """Trains the parser from the weights of its `start`."""

    def __init__(self, parser: Model, start: Start, batches: LabelledBatches) -> None:
        super().__init__("supervised", parser, batches)
        self._start = start

    def begin(self, rng: random.Random) -> None:
        for module in self.judged.modules():  # for the new symbols
            if isinstance(module, nn.Embedding) and module.weight.requires_grad:
                nn.init.normal_(module.weight, std=_NEW_SYMBOL_SPREAD)
        self.judged.take_over(self._start)


class Counting(Stage):
    """Fits a part that has no parameters, such as an n-gram model. It takes no epochs."""

    def __init__(self, name: str, part: Model, examples: Sequence[Example]) -> None:
        self.name, self.judged, self._examples = name, part, examples
        self.trained = nn.ModuleDict({"part": part})

    def begin(self, rng: random.Random) -> None:
        self.judged.fit(self._examples)


class Reranking(Stage):
    """Fits the reranker's few weights on dev. It takes no epochs."""

    name = "reranker"
    can_be_taken_over = False

    def __init__(self, model: SemiSupervisedParser, dev: Iterable[dict[str, Any]]) -> None:
        self.judged, self._dev = model, dev
        self.trained = nn.ModuleDict({"part": self.judged.reranker})

    def begin(self, rng: random.Random) -> None:
        own = [beam for batch in self._dev for beam in self._judged_beams(batch["examples"])]
        self.judged.reranker.fit([beam for share in processes.gathered(own) for beam in share])

    def _judged_beams(self, examples: Sequence[Example]) -> Iterator[tuple[Tensor, Tensor]]:
        model, language = self.judged, self.judged.parser.language
        examples = [example for example in examples if not example.error]
        utterances = [example.required_utterance for example in examples]
        beams = [
            [each for each in beam if language.runs(each.program)]
            for beam in model.parser.parse(utterances)
        ]
        for example, beam, rows in zip(
            examples, beams, model.features(utterances, beams), strict=True
        ):
            right = [language.is_correct(each.program, example.program) for each in beam]
            yield rows.cpu(), torch.tensor(right, dtype=torch.bool)


def plan_stages(
    model: SemiSupervisedParser,
    objective: Objective,
    data: SemiSupervisedLoader,
    dev: Iterable[dict[str, Any]] = (),
) -> Iterator[Stage]:
    """The stages that `objective` needs, in order."""
    objective.check(model.parser.language)
    needed = objective.needs | ({"reconstructor", "prior"} if model.reranker else set())
    if missing := sorted(name for name in needed if getattr(model, name) is None):
        raise InputError(f"this objective needs `model.{missing[0]}`")
    if objective.trains and (missing := [s for s in objective.sources if not getattr(data, s)]):
        raise InputError(
            f"this objective needs `train_data_path.{missing[0]}`; "
            'with labelled data only, set `trainer.objective` to "supervised"'
        )

    pairs = LabelledBatches(model.parser, data.labelled, data)

    def text_batches(examples: list[Example], rng: random.Random) -> list[list[Example]]:
        # Large batches are faster, but a small corpus needs its steps.
        size = min(max(len(examples) // 100, data.batch_size), _LANGUAGE_MODEL_BATCH_SIZE)
        return data.batches(examples, size, rng)

    def programs(rng: random.Random, recombine: float) -> list[list[Example]]:
        return text_batches(_one_epoch(corpus, rng), rng)

    def utterances(rng: random.Random, recombine: float) -> list[list[Example]]:
        return text_batches(list(map(data.example_of, _one_epoch(data.unlabelled, rng))), rng)

    corpus = [*data.programs, *data.labelled]
    if "prior" in needed and hasattr(model.prior, "fit"):
        yield Counting("prior", model.prior, corpus)
    elif "prior" in needed:
        yield Pretraining("prior", model.prior, programs)
    if "utterance_model" in needed:
        yield Pretraining("utterance_model", model.utterance_model, utterances)
    if model.start:
        yield Continuing(model.parser, model.start, pairs)
    else:
        yield Pretraining("supervised", model.parser, pairs)
    if "reconstructor" in needed:
        yield Pretraining("reconstructor", model.reconstructor, pairs)
    distillation = next((x for x in objective.modules() if isinstance(x, Distillation)), None)
    if distillation:
        yield (Guessing if data.learnt_last else Teaching)(model, distillation, data)
    if joint := Joint(model, objective, data, distillation) if objective.trains else None:
        yield joint
    if model.reranker:
        yield Reranking(model, dev)
    yield Calibrating(model, data.labelled, dev)
    if data.learnt_last:
        yield Final(model, data, joint)
        if distillation and joint:
            yield Teaching(model, distillation, data, joint)
            yield FinalJoint(model, distillation, data, joint)


def _one_epoch(items: Sequence[Any], rng: random.Random) -> list[Any]:
    return draw(items, min(len(items), _LANGUAGE_MODEL_EPOCH_SIZE), rng)
