"""Training on the parser's own best programs."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import partial
from typing import Any, Optional

from torch import Tensor

from semisup_parsing.data.examples import Example
from semisup_parsing.errors import InputError
from semisup_parsing.languages.language import Language, Program, Utterance
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser
from semisup_parsing.nn import mml
from semisup_parsing.objectives.executions import ExecutionObjective
from semisup_parsing.objectives.objective import Objective


@Objective.register("self_training")
class SelfTraining(ExecutionObjective):
    """
    Labels each utterance outside the labelled set with the best program that runs. `relabel` is
    `"never"`, to keep the supervised parser's labels, or `"batch"`, to use the current parser's.
    What is not set follows the second paper if there is an executor, and the first otherwise.
    """

    target = staticmethod(mml.best)
    margin = 0.0

    def __init__(
        self,
        relabel: Optional[str] = None,
        weight: Optional[float] = None,
        samples: Optional[int] = None,
    ) -> None:
        super().__init__()
        if relabel not in (None, "never", "batch"):
            raise InputError(f"`relabel` is 'never' or 'batch', not {relabel!r}")
        self._given = (relabel, weight, samples)

    def check(self, language: Language) -> None:
        """Without an executor, every program counts as running."""

    def prepare(
        self,
        model: SemiSupervisedParser,
        labelled: Sequence[Example],
        programs: Sequence[Program],
        batches: Iterator[Sequence[Utterance]],
    ) -> None:
        usual = ("batch", 0.3, 16) if model.parser.language.executor else ("never", 1.0, 5)
        settings: list[Any] = [
            b if a is None else a for a, b in zip(self._given, usual, strict=True)
        ]
        relabel, self.weight, self.samples = settings
        # A frozen copy gives an utterance the same label every time, with nothing to store. Only
        # a function holds it, so that it is no submodule of this one and is not trained.
        teacher = model.parser if relabel == "batch" else deepcopy(model.parser).eval()
        self._label = partial(self.beams, teacher)
        self._labelled = {example.required_utterance.text for example in labelled}

    def forward(self, model: SemiSupervisedParser, utterances: Sequence[Utterance]) -> Tensor:
        utterances = [each for each in utterances if each.text not in self._labelled]
        return self.loss(model, utterances, self._label(utterances))
