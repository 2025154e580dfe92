"""What objectives, the trainer and the predictor know of a parser q(z|x)."""

from collections.abc import Callable, Sequence
from typing import Any

from allennlp.data import Vocabulary
from torch import Tensor

from semisup_parsing.data.examples import Example
from semisup_parsing.languages.language import Language, Program, Utterance
from semisup_parsing.models.base import LikelihoodModel
from semisup_parsing.models.metrics import ParsingMetrics
from semisup_parsing.models.prediction import Candidate, Prediction
from semisup_parsing.nn.forest import Derivation


class Parser(LikelihoodModel):
    """A subclass gives `derive`, `score` and `parse`, and the likelihoods of labelled examples."""

    default_predictor = "semantic_parser"

    def __init__(self, vocab: Vocabulary, language: Language, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        self.language = language
        self._metrics = ParsingMetrics(language)

    def derive(self, utterance: Utterance, program: Program) -> Derivation:
        """The actions of `program`. Raises `ProgramError` if the grammar lacks a rule of it."""
        raise NotImplementedError

    def score(
        self, utterances: Sequence[Utterance], beams: Sequence[Sequence[Derivation]]
    ) -> Tensor:
        """log q(z|x) of each utterance's derivations, flattened."""
        raise NotImplementedError

    def parse(
        self, utterances: Sequence[Utterance | None], beam_size: int | None = None
    ) -> list[list[Candidate]]:
        """The best distinct programs of each utterance, found without dropout. `None` has none."""
        raise NotImplementedError

    def derivable(self, examples: Sequence[Example]) -> list[Example]:
        """An induced grammar may lack a rule of a gold program, which then has no likelihood."""
        raise NotImplementedError

    def forward(
        self, examples: Sequence[Example], parse: Callable[..., list[list[Candidate]]] | None = None
    ) -> dict[str, Any]:
        """Outside training, it also judges the beams of `parse`, which by default is its own."""
        output = super().forward(examples if self.training else self.derivable(examples))
        if not self.training:
            beams = (parse or self.parse)([example.utterance for example in examples])
            for example, beam in zip(examples, beams, strict=True):
                self._metrics(example, [candidate.program for candidate in beam])
            output["predictions"] = list(map(Prediction.of, examples, beams, strict=True))
        return output

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return self._metrics.get(reset)
