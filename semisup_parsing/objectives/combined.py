from collections.abc import Iterator, Sequence
from itertools import tee
from typing import Any

from torch import Tensor, nn

from semisup_parsing.data.examples import Example
from semisup_parsing.languages.language import Language, Program, Utterance
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser
from semisup_parsing.objectives.objective import Objective


@Objective.register("combined")
class Combined(Objective):
    """The sum of several objectives, each with its own `weight`."""

    def __init__(self, objectives: list[Objective]) -> None:
        super().__init__()
        self._objectives: Any = nn.ModuleList(each for each in objectives if each.trains)
        self.trains = tuple(dict.fromkeys(part for each in objectives for part in each.trains))
        self.consults = tuple(part for each in objectives for part in each.consults)
        self.sources = tuple(name for each in objectives if each.trains for name in each.sources)

    def check(self, language: Language) -> None:
        for objective in self._objectives:
            objective.check(language)

    def prepare(
        self,
        model: SemiSupervisedParser,
        labelled: Sequence[Example],
        programs: Sequence[Program],
        batches: Iterator[Sequence[Utterance]],
    ) -> None:
        copies = tee(batches, len(self._objectives))
        for objective, own_batches in zip(self._objectives, copies, strict=True):
            objective.prepare(model, labelled, programs, own_batches)

    def forward(self, model: SemiSupervisedParser, utterances: Sequence[Utterance]) -> Tensor:
        return sum((each(model, utterances) for each in self._objectives), self.no_loss(model))
