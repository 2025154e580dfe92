import random
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import nn

from semisup_parsing.data.examples import Example
from semisup_parsing.models.confidence.calibration import Calibration
from semisup_parsing.models.confidence.signs import Signs, signs_of
from semisup_parsing.models.errors_by_kind import forms_of, weakest
from semisup_parsing.models.prediction import Answer, answer_of
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser
from semisup_parsing.training import processes
from semisup_parsing.training.stage import Stage

_FORMS_NAMED = 3


class Calibrating(Stage):
    """Fits the confidence on dev, before any stage learns that. It takes no epochs."""

    name = "confidence"
    can_be_taken_over = False

    def __init__(
        self, model: SemiSupervisedParser, labels: Sequence[Example], dev: Iterable[dict[str, Any]]
    ) -> None:
        self._model, self._labels, self._dev = model, labels, dev
        self.judged, self.trained = None, nn.ModuleDict()

    def begin(self, rng: random.Random) -> None:
        """It has no weights."""

    @torch.no_grad()
    def outcome(self) -> dict[str, Any]:
        experience, own = self._model.parser.experience_of(self._labels), []
        # The reader's language is not fitted, and may lack the executor that accuracy is judged by.
        language = self._model.parser.language
        for examples in ([x for x in batch["examples"] if not x.error] for batch in self._dev):
            beams = self._model.parse([example.utterance for example in examples])
            for example, beam in zip(examples, beams, strict=True):
                found = [answer] if isinstance(answer := answer_of(example, beam), Answer) else []
                gold = example.required_program
                is_right = any(language.is_correct(x.runnable[0].program, gold) for x in found)
                signs = list(map(list, signs_of(experience, found)))
                own.append((signs, is_right, forms_of(gold, language)))
        cases = [case for share in processes.gathered(own) for case in share]
        rows = [(row, is_right) for signs, is_right, _ in cases for row in signs]
        calibration = Calibration.fit(
            experience, [Signs(*row) for row, _ in rows], [is_right for _, is_right in rows]
        )
        forms = weakest((forms, is_right) for _, is_right, forms in cases)[:_FORMS_NAMED]
        return {
            "calibration": calibration.to_json(),
            "cases": rows,
            "weakest_forms": {name: [wrong, total] for name, wrong, total in forms if wrong},
        }

    def resume(self, outcome: dict[str, Any]) -> None:
        self._model.parser.calibration = Calibration.from_json(outcome["calibration"])
        self.metrics = {"weakest_forms": outcome["weakest_forms"]}
