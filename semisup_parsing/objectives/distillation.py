"""A larger parser teaches the small one, through the unlabelled utterances."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Optional

from allennlp.common import Lazy
from allennlp.models import Model
from more_itertools import map_reduce
from torch import Tensor

from semisup_parsing.data.examples import Example
from semisup_parsing.data.records import Record
from semisup_parsing.languages.language import Language, Program, Utterance
from semisup_parsing.models.confidence.experience import Experience
from semisup_parsing.models.confidence.logistic import chances
from semisup_parsing.models.confidence.prior import prior_for
from semisup_parsing.models.confidence.signs import signs_of
from semisup_parsing.models.parser import Parser
from semisup_parsing.models.prediction import Answer, Candidate, answer_of
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser
from semisup_parsing.objectives.objective import Objective

type Opinion = list[tuple[str, float]]
"""The programs of a beam that run, with their probabilities."""


@Objective.register("distillation")
class Distillation(Objective):
    """
    The supervised parser and a `teacher`, which is trained on the same labels, vote on up to
    `most_utterances`. The surest `share` of the guesses for each form are learnt as labelled pairs
    are, tags and recombination included, `per_label` of them for each label.

    The guesses never follow the learner, so it cannot drift to what it finds easy.
    """

    def __init__(
        self,
        teacher: Optional[Lazy[Model]] = None,
        teacher_weight: float = 0.5,
        most_utterances: int = 6_000,
        samples: int = 3,
        share: float = 0.85,
        threshold: float = 0.3,
        per_label: float = 3.0,
        least_relevance: float = 0.1,
    ) -> None:
        super().__init__()
        self.teacher, self.most_utterances, self.samples = teacher, most_utterances, samples
        self.share, self.threshold, self.per_label = share, threshold, per_label
        self.least_relevance = least_relevance
        self._teacher_weight = teacher_weight
        self.guesses: list[Example] = []

    def votes(
        self, voters: Sequence[Parser], utterances: Sequence[Utterance], labels: Experience
    ) -> list[tuple[str, list[Opinion]]]:
        """On those that the first voter does not find to be off the labels' subject."""
        first, *others = voters
        examples = [Example(Record("unlabelled"), each, None) for each in utterances]
        answers = map(answer_of, examples, first.parse(utterances, self.samples), strict=True)
        found = [each for each in answers if isinstance(each, Answer)]
        relevance = chances(prior_for(labels).on_topic, signs_of(labels, found))
        kept = list(compress(found, relevance >= self.least_relevance))
        utterances = [each.utterance for each in kept]
        beams = [[each.runnable for each in kept]]
        beams += [voter.parse(utterances, self.samples) for voter in others]
        return [
            (utterance.text, list(map(_opinion, own)))
            for utterance, *own in zip(utterances, *beams, strict=True)
        ]

    def choose(self, parser: Parser, votes: Iterable[tuple[str, Sequence[Opinion]]]) -> None:
        """Sets `guesses`. An utterance has the supervised parser's opinion, then any teacher's."""
        language, candidates = parser.language, []
        for text, opinions in votes:
            program, probability = self._winner(language, opinions)
            if program and probability >= self.threshold:
                example = Example(Record("unlabelled"), language.utterance(text), program)
                candidates.append((probability, example))
        candidates.sort(key=lambda each: -each[0])
        # Form by form, or the rare ones, which the parsers are less sure of, would be left out.
        forms = map_reduce((example for _, example in candidates), _form).values()
        kept = [each for own in forms for each in own[: round(self.share * len(own))]]
        self.guesses = parser.derivable(kept)

    def _winner(
        self, language: Language, opinions: Sequence[Opinion]
    ) -> tuple[Program | None, float]:
        programs, totals = list[Program](), defaultdict[int, float](float)
        weights = (1 - self._teacher_weight, self._teacher_weight) if len(opinions) > 1 else (1.0,)
        for weight, opinion in zip(weights, opinions, strict=True):
            for text, probability in opinion:
                programs.append(program := Program(text, language))
                first = next(n for n, each in enumerate(programs) if language.same(each, program))
                totals[first] += weight * probability
        best = max(totals, key=totals.__getitem__, default=None)
        return (None, 0.0) if best is None else (programs[best], totals[best])

    def forward(self, model: SemiSupervisedParser, utterances: Sequence[Utterance]) -> Tensor:
        """The guesses come in the labelled batches, so that a step makes one pass."""
        return self.no_loss(model)


def _opinion(beam: Sequence[Candidate]) -> Opinion:
    running = (each for each in beam if each.program.language.runs(each.program))
    return [(each.program.text, math.exp(each.score)) for each in running]


def _form(example: Example) -> frozenset[str]:
    return frozenset(each.constructor for each in example.required_program.tree.subtrees())
