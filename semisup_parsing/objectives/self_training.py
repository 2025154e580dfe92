"""Training on the parser's own best programs."""

from collections.abc import Iterator, Sequence
from copy import deepcopy

from torch import Tensor

from semisup_parsing.data.examples import Example
from semisup_parsing.languages.language import Utterance
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser
from semisup_parsing.objectives.objective import Objective
from semisup_parsing.objectives.samples import Samples


@Objective.register("self_training")
class SelfTraining(Objective):
    """Labels the utterances outside the labelled set with the supervised parser, and fine-tunes."""

    def __init__(self, weight: float = 1.0, samples: int = 5) -> None:
        super().__init__()
        self.weight = weight
        self.samples = samples

    def prepare(
        self,
        model: SemiSupervisedParser,
        labelled: Sequence[Example],
        batches: Iterator[Sequence[Utterance]],
    ) -> None:
        # A frozen copy gives an utterance the same label every time, with nothing to store. Only
        # its method is kept, so that it is no submodule of this one and is not trained.
        self._label = deepcopy(model.parser).eval().parse
        self._labelled = {example.required_utterance.text for example in labelled}

    def forward(self, model: SemiSupervisedParser, utterances: Sequence[Utterance]) -> Tensor:
        utterances = [each for each in utterances if each.text not in self._labelled]
        beams = [beam[:1] for beam in self._label(utterances, self.samples)]
        samples = Samples(model, utterances, beams)
        return -self.weight * samples.parser_scores.mean() if samples else self.no_loss(model)
