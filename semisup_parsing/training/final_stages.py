"""The stages that learn the held-out labels too, once those have judged the others."""

import random
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn

from semisup_parsing.data.examples import Example
from semisup_parsing.data.loader import SemiSupervisedLoader
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser
from semisup_parsing.objectives.distillation import Distillation
from semisup_parsing.training.joint import Joint
from semisup_parsing.training.labelled_batches import LabelledBatches
from semisup_parsing.training.stage import Stage


class _OnAllLabels(Stage):
    keeps_start_unless_beaten = is_after_validation = True
    can_be_taken_over = False

    def __init__(self, model: SemiSupervisedParser, data: SemiSupervisedLoader) -> None:
        self._model, self._data = model, data

    def _train_parser(self, distillation: Distillation | None) -> None:
        parser = self.judged = self._model.parser
        self.trained = nn.ModuleDict({"parser": parser})
        self._pairs = LabelledBatches(parser, self._data.all_labels, self._data, distillation)

    def begin(self, rng: random.Random) -> None:
        """It goes on from the stage before."""

    def batches(self, rng: random.Random, recombine: float = 0.0) -> list[list[Example]]:
        return self._pairs(rng, recombine)

    def loss(self, batch: list[Example]) -> Tensor:
        return self.judged(batch)["loss"]

    def resume(self, outcome: dict[str, Any]) -> None:
        """The confidence keeps its weights, and compares with the labels as they are read now."""
        super().resume(outcome)
        parser = self._model.parser
        if parser.calibration:
            experience = parser.experience_of(self._data.all_labels)
            parser.calibration = replace(parser.calibration, experience=experience)


class Final(_OnAllLabels):
    """
    Grows the parser's language to the held-out labels, and learns from all the labels. No clean
    dev set is left to judge an objective by, so it runs none.
    """

    name = "final"
    file = "all_labels"  # what release 0.1 saved as `final` had run the objective unchecked

    def __init__(
        self, model: SemiSupervisedParser, data: SemiSupervisedLoader, joint: Joint | None
    ) -> None:
        super().__init__(model, data)
        self._joint = joint

    def enter(self) -> None:
        if self._joint:
            self._joint.undo_trial()
        model, pairs = self._model, [example.pair for example in self._data.all_labels]
        earlier = model.parser
        torch.manual_seed(self._data.seed)  # for the new symbols
        model.grow(earlier.fit(model.vocab, earlier.language, pairs, earlier.manifest))
        self._train_parser(None)


class FinalJoint(_OnAllLabels):
    """Learns the guesses from all the labels, if guesses have done no harm in the joint stage."""

    name = "final_joint"

    def __init__(
        self,
        model: SemiSupervisedParser,
        objective: Distillation,
        data: SemiSupervisedLoader,
        joint: Joint,
    ) -> None:
        super().__init__(model, data)
        self._objective, self.follows_up = objective, joint

    def enter(self) -> None:
        self._train_parser(self._objective)

    def resume(self, outcome: dict[str, Any]) -> None:
        super().resume(outcome)
        self.metrics = {"guesses_learnt_after_validation": len(self._objective.guesses)}
