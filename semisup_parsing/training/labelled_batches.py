from collections.abc import Sequence
from functools import cached_property
from random import Random

from semisup_parsing.data.batching import draw
from semisup_parsing.data.examples import Example
from semisup_parsing.data.loader import SemiSupervisedLoader
from semisup_parsing.data.records import Record
from semisup_parsing.errors import InputError
from semisup_parsing.models.parser import Parser
from semisup_parsing.models.transition_parser import TransitionParser
from semisup_parsing.objectives.distillation import Distillation
from semisup_parsing.values.recombination import Recombiner


class LabelledBatches:
    """Passes over labelled pairs and some of any guesses. Variants may stand in for either."""

    def __init__(
        self,
        parser: Parser,
        examples: Sequence[Example],
        data: SemiSupervisedLoader,
        distillation: Distillation | None = None,
    ) -> None:
        self._parser, self._labels, self._data = parser, examples, data
        self._distillation = distillation

    def __call__(self, rng: Random, recombine: float) -> list[list[Example]]:
        numbers, size = list(range(len(self._labels))), self._data.batch_size
        if self._distillation and (guesses := range(len(numbers), len(self._examples))):
            count = min(round(self._distillation.per_label * len(numbers)), len(guesses))
            numbers, size = numbers + draw(guesses, count, rng), self._data.unlabelled_batch_size
        examples = [
            self._variant(each, rng)
            if recombine and rng.random() < recombine
            else self._examples[each]
            for each in numbers
        ]
        return self._data.batches(examples, size, rng)

    def _variant(self, number: int, rng: Random) -> Example:
        pair = self._recombiner(number, rng)
        variants = self._parser.derivable([Example(Record("recombined"), *pair)]) if pair else []
        return variants[0] if variants else self._examples[number]

    @cached_property
    def _examples(self) -> list[Example]:
        """On first use, by when the guesses have been made."""
        guesses = self._distillation.guesses if self._distillation else []
        return [*self._labels, *self._parser.derivable(guesses)]

    @cached_property
    def _recombiner(self) -> Recombiner:
        if not isinstance(self._parser, TransitionParser):
            raise InputError("`recombine` needs the transition_parser")
        return self._parser.recombiner([example.pair for example in self._examples])
