"""Learning from programs that have no utterance."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import torch
from torch import Tensor

from semisup_parsing.data.examples import Example
from semisup_parsing.data.records import Record
from semisup_parsing.errors import InputError
from semisup_parsing.languages.language import Program, Utterance
from semisup_parsing.models.base import without_dropout
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser
from semisup_parsing.objectives.objective import Objective

_MOST_WORDS = 50
_LENGTH_QUANTILE = 0.98
"""Longer programs than this share of the labelled ones are too hard to put into words."""


@Objective.register("back_translation")
class BackTranslation(Objective):
    """
    In each step, the reconstructor writes an utterance for each of `batch_size` programs of the
    corpus, and the parser learns those pairs.
    """

    consults = ("reconstructor",)
    sources = ("programs",)

    def __init__(self, weight: float = 0.5, batch_size: int = 25) -> None:
        super().__init__()
        self.weight, self.batch_size = weight, batch_size

    def prepare(
        self,
        model: SemiSupervisedParser,
        labelled: Sequence[Example],
        programs: Sequence[Program],
        batches: Iterator[Sequence[Utterance]],
    ) -> None:
        lengths = sorted(len(example.required_program.tokens) for example in labelled)
        longest = lengths[int(len(lengths) * _LENGTH_QUANTILE)]
        self._corpus = [each for each in programs if len(each.tokens) <= longest] or programs

    def forward(self, model: SemiSupervisedParser, utterances: Sequence[Utterance]) -> Tensor:
        places = torch.randint(len(self._corpus), (self.batch_size,)).tolist()
        programs = [self._corpus[place] for place in places]
        with without_dropout(model.reconstructor):
            texts = model.reconstructor.sample(programs, _MOST_WORDS)
        examples = []
        for text, program in zip(texts, programs, strict=True):
            with suppress(InputError):  # copies of long strings can pass the limits
                utterance = model.parser.language.utterance(text)
                examples.append(Example(Record("back-translated"), utterance, program))
        if not (examples := model.parser.derivable(examples)):
            return self.no_loss(model)
        return self.weight * model.parser(examples)["loss"]
