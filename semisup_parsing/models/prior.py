from collections.abc import Sequence
from typing import Any

from allennlp.data import Vocabulary
from torch import Tensor

from semisup_parsing.data import lexicon
from semisup_parsing.data.examples import Example
from semisup_parsing.languages.language import Program
from semisup_parsing.languages.tokens import Shape
from semisup_parsing.models.base import LikelihoodModel

_STAND_INS = {
    Shape.LOWER: "something",
    Shape.SNAKE: "some_name",
    Shape.DUNDER: "__special__",
    Shape.CAPITALISED: "Something",
    Shape.CAMEL: "SomeName",
    Shape.UPPER: "SOME_NAME",
    Shape.INTEGER: "42",
    Shape.DECIMAL: "4.2",
    Shape.QUOTED: "'some text'",
    Shape.SYMBOL: "?",
}


class Prior(LikelihoodModel):
    """
    p(z): a language model over the tokens of a printed program. A token outside the vocabulary is
    known by its shape, and in a sample, a stand-in of that shape takes its place.
    """

    def __init__(self, vocab: Vocabulary, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        known = lexicon.tokens_in(vocab, lexicon.PROGRAM_TOKENS)
        self.tokens = [*(_STAND_INS[shape] for shape in Shape), *known]
        self._ids = {token: index for index, token in enumerate(known, start=len(Shape))}

    def score_ids(self, sequences: Sequence[Sequence[int]]) -> Tensor:
        raise NotImplementedError

    def sample_ids(self, count: int, max_length: int) -> list[list[int]]:
        raise NotImplementedError

    def ids_of(self, program: Program) -> list[int]:
        return [self._ids.get(token.text, token.shape) for token in program.tokens]

    def log_likelihoods(self, examples: Sequence[Example]) -> Tensor:
        return self.score([example.required_program for example in examples])

    def score(self, programs: Sequence[Program]) -> Tensor:
        return self.score_ids(list(map(self.ids_of, programs)))

    def sample(self, count: int, max_length: int = 300) -> list[list[str]]:
        """Sequences of tokens, which need not be programs."""
        return [[self.tokens[index] for index in ids] for ids in self.sample_ids(count, max_length)]
