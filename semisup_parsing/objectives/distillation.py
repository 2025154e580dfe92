"""A larger parser teaches the small one, through the unlabelled utterances."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Optional

from allennlp.common import Lazy
from allennlp.models import Model
from more_itertools import map_reduce
from torch import Tensor

from semisup_parsing.data.examples import Example
from semisup_parsing.data.records import Record
from semisup_parsing.languages.language import Language, Program, Utterance
from semisup_parsing.models.parser import Parser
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
    ) -> None:
        super().__init__()
        self.teacher, self.most_utterances, self.samples = teacher, most_utterances, samples
        self.share, self.threshold, self.per_label = share, threshold, per_label
        self._weights = (1 - teacher_weight, teacher_weight) if teacher else (1.0,)
        self.guesses: list[Example] = []

    def opinions(self, parser: Parser, utterances: Sequence[Utterance]) -> list[Opinion]:
        runs = parser.language.runs
        return [
            [(each.program.text, math.exp(each.score)) for each in beam if runs(each.program)]
            for beam in parser.parse(utterances, self.samples)
        ]

    def choose(self, parser: Parser, votes: Iterable[tuple[str, Sequence[Opinion]]]) -> None:
        """Sets `guesses`. An utterance has the supervised parser's opinion, then the teacher's."""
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
        for weight, opinion in zip(self._weights, opinions, strict=True):
            for text, probability in opinion:
                programs.append(program := Program(text, language))
                first = next(n for n, each in enumerate(programs) if language.same(each, program))
                totals[first] += weight * probability
        best = max(totals, key=totals.__getitem__, default=None)
        return (None, 0.0) if best is None else (programs[best], totals[best])

    def forward(self, model: SemiSupervisedParser, utterances: Sequence[Utterance]) -> Tensor:
        """The guesses come in the labelled batches, so that a step makes one pass."""
        return self.no_loss(model)


def _form(example: Example) -> frozenset[str]:
    return frozenset(each.constructor for each in example.required_program.tree.subtrees())
