import random
from copy import deepcopy
from typing import Any

from torch import Tensor, nn

from semisup_parsing.data.examples import Example
from semisup_parsing.data.loader import SemiSupervisedLoader
from semisup_parsing.languages.language import Utterance
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser
from semisup_parsing.objectives.distillation import Distillation
from semisup_parsing.objectives.objective import Objective
from semisup_parsing.training import processes
from semisup_parsing.training.labelled_batches import LabelledBatches
from semisup_parsing.training.stage import Stage


class Joint(Stage):
    """
    Goes on with the labelled loss, and adds the objective's loss on unlabelled utterances. Where
    all that it learns will be guessed again from more labels, it is only a trial.
    """

    name = "joint"
    keeps_start_unless_beaten = True
    can_be_taken_over = False

    def __init__(
        self,
        model: SemiSupervisedParser,
        objective: Objective,
        data: SemiSupervisedLoader,
        distillation: Distillation | None = None,
    ) -> None:
        self._model, self._objective, self._data = model, objective, data
        self._pairs = LabelledBatches(model.parser, data.labelled, data, distillation)
        self._only_guesses = objective is distillation
        self._parts = {part: getattr(model, part) for part in objective.trains}
        self.trained = nn.ModuleDict({**self._parts, "objective": objective})
        self.judged = model.parser
        self._before_trial: dict[str, Any] | None = None

    def enter(self) -> None:
        if self._only_guesses and self._data.learnt_last:
            self._before_trial = deepcopy(self.judged.state_dict())

    def undo_trial(self) -> None:
        """Or the parser would vote for the guesses that it has learnt."""
        if self._before_trial:
            self.judged.load_state_dict(self._before_trial)
            self._before_trial = None

    def begin(self, rng: random.Random) -> None:
        batches = (self._utterances(texts) for _, texts in self.batches(rng))
        programs = [example.required_program for example in self._data.programs]
        self._objective.prepare(self._model, self._data.labelled, programs, batches)

    def batches(
        self, rng: random.Random, recombine: float = 0.0
    ) -> list[tuple[list[Example], list[str]]]:
        data, labelled = self._data, self._pairs(rng, recombine)
        if "unlabelled" not in self._objective.sources or self._only_guesses:
            return [(batch, []) for batch in labelled]
        count = len(labelled) * processes.count()
        unlabelled = data.unlabelled_batches(count, rng)
        return list(zip(labelled, unlabelled, strict=True))

    def loss(self, batch: tuple[list[Example], list[str]]) -> Tensor:
        examples, texts = batch
        loss = self._objective(self._model, self._utterances(texts))
        return sum((part(examples)["loss"] for part in self._parts.values()), start=loss)

    def _utterances(self, texts: list[str]) -> list[Utterance]:
        return [self._model.parser.language.utterance(text) for text in texts]
