from collections.abc import Sequence
from functools import cached_property
from random import Random

from semisup_parsing.data.examples import Example
from semisup_parsing.data.loader import SemiSupervisedLoader
from semisup_parsing.data.records import Record
from semisup_parsing.errors import InputError
from semisup_parsing.models.parser import Parser
from semisup_parsing.models.transition_parser import TransitionParser
from semisup_parsing.values.recombination import Recombiner


class LabelledBatches:
    """Passes over labelled pairs, in which variants may stand in for some."""

    def __init__(
        self, parser: Parser, examples: Sequence[Example], data: SemiSupervisedLoader
    ) -> None:
        self._parser, self._examples, self._data = parser, examples, data

    def __call__(self, rng: Random, recombine: float) -> list[list[Example]]:
        examples = list(self._examples)
        for number in range(len(examples)) if recombine else ():
            if rng.random() < recombine and (pair := self._recombiner(number, rng)):
                variant = Example(Record("recombined"), *pair)
                (examples[number],) = self._parser.derivable([variant]) or [examples[number]]
        return self._data.batches(examples, self._data.batch_size, rng)

    @cached_property
    def _recombiner(self) -> Recombiner:
        if not isinstance(self._parser, TransitionParser):
            raise InputError("`recombine` needs the transition_parser")
        return self._parser.recombiner([example.pair for example in self._examples])
