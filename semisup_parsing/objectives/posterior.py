"""Noisy self-training, on the programs that all the parts of the model agree on."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy

import torch
from torch import Tensor

from semisup_parsing.data.examples import Example
from semisup_parsing.languages.language import Program, Utterance
from semisup_parsing.models.prediction import Candidate
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser
from semisup_parsing.objectives.objective import Objective
from semisup_parsing.objectives.samples import Samples


@Objective.register("posterior")
class Posterior(Objective):
    """
    Among the programs of a beam that run, the posterior of z is in proportion to

        q(z|x) * p(x|z) ** reconstruction_weight * p(z) ** prior_weight

    all without dropout. If that of the best reaches `threshold`, it is learnt as a label.

    Where any span can be a value, the supervised parser alone marks out the values. The
    reconstructor would make one of each word, and the learner would spread its own slips.
    """

    trains = ("parser", "reconstructor")
    consults = ("prior",)

    def __init__(
        self,
        weight: float = 1.0,
        samples: int = 8,
        reconstruction_weight: float = 0.5,
        prior_weight: float = 0.1,
        threshold: float = 0.0,
    ) -> None:
        super().__init__()
        self.weight, self.samples, self.threshold = weight, samples, threshold
        self._exponents = (1.0, reconstruction_weight, prior_weight, 0.0)
        self._frozen_parse: Callable[..., list[list[Candidate]]] | None = None

    def prepare(
        self,
        model: SemiSupervisedParser,
        labelled: Sequence[Example],
        programs: Sequence[Program],
        batches: Iterator[Sequence[Utterance]],
    ) -> None:
        if model.parser.manifest.routes:
            self._frozen_parse = deepcopy(model.parser).eval().parse

    def forward(self, model: SemiSupervisedParser, utterances: Sequence[Utterance]) -> Tensor:
        runs, parse = model.parser.language.runs, self._frozen_parse or model.parser.parse
        beams = [
            [each for each in beam if runs(each.program)]
            for beam in parse(utterances, self.samples)
        ]
        if model.parser.manifest.routes:
            beams = list(map(_copying_as_the_best, beams))
        labels = []
        for beam, features in zip(beams, model.features(utterances, beams), strict=True):
            posterior = torch.softmax(features @ features.new_tensor(self._exponents), 0)
            sure = beam and posterior.max() >= self.threshold
            labels.append([beam[int(posterior.argmax())]] if sure else [])
        if not (samples := Samples(model, utterances, labels)):
            return self.no_loss(model)
        scores = samples.parser_scores + samples.reconstruction_scores
        return -self.weight * scores.sum() / len(utterances)


def _copying_as_the_best(beam: list[Candidate]) -> list[Candidate]:
    taken = [(own.used, own.values) for own in (each.ground() for each in beam)]
    return [each for each, own in zip(beam, taken, strict=True) if own == taken[0]]
