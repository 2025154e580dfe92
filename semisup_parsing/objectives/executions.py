"""Learning from Executions (Wang, Lapata and Titov, 2021): whether a program runs is the signal."""

import math
from collections.abc import Sequence

from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from semisup_parsing.errors import InputError
from semisup_parsing.languages.language import Language, Utterance
from semisup_parsing.models.parser import Parser
from semisup_parsing.models.prediction import Candidate
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser
from semisup_parsing.nn import mml
from semisup_parsing.objectives.objective import Objective
from semisup_parsing.objectives.samples import Samples

_LIKELY = -2.0
"""A log-probability."""


class ExecutionObjective(Objective):
    """The cross-entropy of the parser against a `target` over its own beam of `samples`."""

    target: mml.TargetFunction
    weighs_failures = False
    """
    Whether the target depends on the programs that fail, when others run. If not, it is made from
    the search's scores, so that the parser learns to give under dropout what it gives without.
    """
    margin = 10.0
    """Further below the best program that runs, one has under 1/20,000 of its weight, or none."""

    def __init__(self, weight: float = 0.3, samples: int = 16) -> None:
        super().__init__()
        self.weight = weight
        self.samples = samples

    def check(self, language: Language) -> None:
        if not language.executor:
            raise InputError("this objective needs a language with an executor")

    def forward(self, model: SemiSupervisedParser, utterances: Sequence[Utterance]) -> Tensor:
        return self.loss(model, utterances, self.beams(model.parser, utterances))

    def beams(self, parser: Parser, utterances: Sequence[Utterance]) -> list[list[Candidate]]:
        """With all that is `needed`. Where a likely program runs, the unlikely are not sought."""
        beams = parser.likely(utterances, self.samples, _LIKELY - self.margin)

        def is_enough(beam: Sequence[Candidate]) -> bool:
            likely = (each.program for each in beam if each.score >= _LIKELY)
            return len(beam) == self.samples or any(map(parser.language.runs, likely))

        doubtful = [place for place, beam in enumerate(beams) if not is_enough(beam)]
        whole = parser.parse([utterances[place] for place in doubtful], self.samples)
        for place, beam in zip(doubtful, whole, strict=True):
            beams[place] = beam
        return beams

    def loss(
        self,
        model: SemiSupervisedParser,
        utterances: Sequence[Utterance],
        beams: Sequence[Sequence[Candidate]],
    ) -> Tensor:
        language = model.parser.language
        samples = Samples(model, utterances, [self.needed(beam, language) for beam in beams])
        if not samples:
            return self.no_loss(model)
        sizes = [len(beam) for beam in samples.beams]

        def by_beam(values: Tensor, padding: float) -> Tensor:
            return pad_sequence(list(values.split(sizes)), batch_first=True, padding_value=padding)

        # Shape of each: (utterances, beam)
        log_p = by_beam(samples.parser_scores, -math.inf)
        runs = by_beam(log_p.new_tensor(list(map(language.runs, samples.programs))), 0).bool()
        teacher = None if self.weighs_failures else by_beam(samples.search_scores, -math.inf)
        losses = mml.cross_entropy(log_p, runs, self.target, teacher)
        return self.weight * losses.sum() / sum(map(bool, beams))

    def needed(self, beam: Sequence[Candidate], language: Language) -> Sequence[Candidate]:
        """The candidates whose scores the gradient depends on."""
        best = next((each for each in beam if language.runs(each.program)), None)
        if best is None:
            return beam
        near = [each for each in beam if each.score >= best.score - self.margin]
        if self.weighs_failures:
            return near
        return [each for each in near if each.score <= best.score and language.runs(each.program)]


@Objective.register("top_k_mml")
class TopKMml(ExecutionObjective):
    target = staticmethod(mml.top_k)


@Objective.register("repulsion_mml")
class RepulsionMml(ExecutionObjective):
    target = staticmethod(mml.repulsion)
    weighs_failures = True

    def needed(self, beam: Sequence[Candidate], language: Language) -> Sequence[Candidate]:
        return [each for each in super().needed(beam, language) if not language.runs(each.program)]


@Objective.register("gentle_mml")
class GentleMml(ExecutionObjective):
    target = staticmethod(mml.gentle)
    weighs_failures = True

    def needed(self, beam: Sequence[Candidate], language: Language) -> Sequence[Candidate]:
        near = super().needed(beam, language)
        return [] if all(language.runs(each.program) for each in near) else near


@Objective.register("sparse_mml")
class SparseMml(ExecutionObjective):
    target = staticmethod(mml.sparse)
    margin = 1.0
