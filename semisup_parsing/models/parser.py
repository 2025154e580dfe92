"""What objectives, the trainer and the predictor know of a parser q(z|x)."""

from collections.abc import Callable, Sequence
from typing import Any

from allennlp.data import Vocabulary
from torch import Tensor

from semisup_parsing.data import lexicon
from semisup_parsing.data.examples import Example
from semisup_parsing.languages.language import Language, Program, Utterance
from semisup_parsing.models.base import LikelihoodModel
from semisup_parsing.models.confidence.calibration import Calibration
from semisup_parsing.models.metrics import ParsingMetrics
from semisup_parsing.models.prediction import Answer, Candidate, Prediction, answer_of
from semisup_parsing.nn.forest import Derivation


class Parser(LikelihoodModel):
    """A subclass gives `derive`, `score` and `parse`, and the likelihoods of labelled examples."""

    default_predictor = "semantic_parser"

    def __init__(self, vocab: Vocabulary, language: Language, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        self.language = language
        self._metrics = ParsingMetrics(language)
        self._calibration = Calibration.stored_in(vocab)

    @property
    def calibration(self) -> Calibration | None:
        """Without it, predictions have no confidence. It is kept in the vocabulary."""
        return self._calibration

    @calibration.setter
    def calibration(self, calibration: Calibration | None) -> None:
        self._calibration = calibration
        lexicon.remove(self.vocab, lexicon.CALIBRATION)
        if calibration:
            lexicon.add(self.vocab, lexicon.CALIBRATION, [calibration.to_json()])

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

    def likely(
        self, utterances: Sequence[Utterance], beam_size: int, least_score: float
    ) -> list[list[Candidate]]:
        """Of the beams of `parse`, the programs that reach `least_score`, which takes less time."""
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
            output["predictions"] = predictions = self.predictions(examples, beams)
            for example, beam, prediction in zip(examples, beams, predictions, strict=True):
                self._metrics(example, [each.program for each in beam], prediction.confidence)
        return output

    def predictions(
        self, examples: Sequence[Example], beams: Sequence[Sequence[Candidate]]
    ) -> list[Prediction]:
        answers = list(map(answer_of, examples, beams, strict=True))
        confidences: list[float | None] = [None] * len(answers)
        if self.calibration:
            found = iter(self.calibration([x for x in answers if isinstance(x, Answer)]).tolist())
            confidences = [next(found) if isinstance(x, Answer) else 0.0 for x in answers]
        return list(map(Prediction.of, examples, answers, confidences, strict=True))

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return self._metrics.get(reset)
