"""Learning from programs that have no utterance."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress

import torch
from torch import Tensor

from semisup_parsing.data.examples import Example
from semisup_parsing.data.records import Record
from semisup_parsing.errors import InputError
from semisup_parsing.languages.language import Program, Utterance
from semisup_parsing.languages.recombination import Recombiner
from semisup_parsing.models.base import without_dropout
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser
from semisup_parsing.objectives.objective import Objective

_MOST_WORDS = 50
_LENGTH_QUANTILE = 0.98
"""Longer programs than this share of the labelled ones are too hard to put into words."""


@Objective.register("back_translation")
class BackTranslation(Objective):
    """
    In each step, the reconstructor writes an utterance for each of `batch_size` programs, and the
    parser learns those pairs. The programs are those of `train_data_path.programs`, or without
    that, the labelled ones with parts exchanged.
    """

    consults = ("reconstructor",)

    def __init__(self, weight: float = 0.5, batch_size: int = 15) -> None:
        super().__init__()
        self.weight, self.batch_size = weight, batch_size

    def prepare(
        self,
        model: SemiSupervisedParser,
        labelled: Sequence[Example],
        programs: Sequence[Program],
        batches: Iterator[Sequence[Utterance]],
    ) -> None:
        known = [example.required_program for example in labelled]
        longest = sorted(len(each.tokens) for each in known)[int(len(known) * _LENGTH_QUANTILE)]
        self._corpus = [each for each in programs if len(each.tokens) <= longest]
        self._recombiner = Recombiner(known)

    def forward(self, model: SemiSupervisedParser, utterances: Sequence[Utterance]) -> Tensor:
        rng = random.Random(int(torch.randint(1 << 32, ())))  # the trainer seeds torch alone
        if self._corpus:
            programs = rng.choices(self._corpus, k=self.batch_size)
        else:
            programs = self._recombiner.draw(self.batch_size, rng)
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
