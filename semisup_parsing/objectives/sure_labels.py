"""Noisy self-training, on the answers that the supervised parser is sure of."""

import math
from collections.abc import Iterator, Sequence
from copy import deepcopy

from torch import Tensor

from semisup_parsing.data.examples import Example
from semisup_parsing.data.records import Record
from semisup_parsing.languages.language import Program, Utterance
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser
from semisup_parsing.objectives.objective import Objective


@Objective.register("sure_labels")
class SureLabels(Objective):
    """
    A frozen copy of the supervised parser labels each utterance with its best program that runs.
    If that has a probability of `threshold`, it is learnt as a labelled pair is, tags included.
    The labels never follow the learner, so it cannot drift to what it finds easy.
    """

    def __init__(self, weight: float = 1.0, samples: int = 3, threshold: float = 0.7) -> None:
        super().__init__()
        self.weight, self.samples, self.threshold = weight, samples, threshold

    def prepare(
        self,
        model: SemiSupervisedParser,
        labelled: Sequence[Example],
        programs: Sequence[Program],
        batches: Iterator[Sequence[Utterance]],
    ) -> None:
        # Only its method is kept, so that it is no submodule of this one and is not trained.
        self._label = deepcopy(model.parser).eval().parse

    def forward(self, model: SemiSupervisedParser, utterances: Sequence[Utterance]) -> Tensor:
        parser, examples = model.parser, []
        for utterance, beam in zip(utterances, self._label(utterances, self.samples), strict=True):
            best = next((each for each in beam if parser.language.runs(each.program)), None)
            if best and math.exp(best.score) >= self.threshold:
                examples.append(Example(Record("unlabelled"), utterance, best.program))
        if not (examples := parser.derivable(examples)):
            return self.no_loss(model)
        return self.weight * parser(examples)["loss"] * len(examples) / len(utterances)
