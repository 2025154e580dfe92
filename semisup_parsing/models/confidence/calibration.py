"""Turns signs into a probability, by weights that start from a prior and are fitted on dev."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

import numpy
from allennlp.data import Vocabulary
from numpy.typing import NDArray

from semisup_parsing.data import lexicon
from semisup_parsing.models.confidence.experience import Experience
from semisup_parsing.models.confidence.logistic import Weights, chances, fitted
from semisup_parsing.models.confidence.prior import Prior, prior_for
from semisup_parsing.models.confidence.signs import Signs, signs_of
from semisup_parsing.models.prediction import Answer


@dataclass(frozen=True)
class Calibration:
    """The chance that an utterance is on the labels' subject, times that its program is right."""

    experience: Experience
    on_topic: Weights
    right: Weights

    @classmethod
    def fit(
        cls,
        experience: Experience,
        signs: Sequence[Signs],
        is_right: Sequence[bool],
        prior: Prior | None = None,
    ) -> Self:
        """To predictions for labels that the parser has not learnt. All of those are on topic."""
        prior = prior or prior_for(experience)
        ceilings = chances(prior.on_topic, signs)
        right = fitted(prior.right, prior.deviations, signs, is_right, ceilings)
        return cls(experience, prior.on_topic, right)

    def __call__(self, answers: Sequence[Answer]) -> NDArray[numpy.float64]:
        return self.of_signs(signs_of(self.experience, answers))

    def of_signs(self, signs: Sequence[Signs]) -> NDArray[numpy.float64]:
        return chances(self.on_topic, signs) * chances(self.right, signs)

    @classmethod
    def stored_in(cls, vocab: Vocabulary) -> Self | None:
        stored = lexicon.tokens_in(vocab, lexicon.CALIBRATION)
        return cls.from_json(stored[0]) if stored else None

    @classmethod
    def from_json(cls, text: str) -> Self:
        parts = json.loads(text)
        return cls(**{**parts, "experience": Experience(**parts["experience"])})

    def to_json(self) -> str:
        return json.dumps(asdict(self), separators=(",", ":"))
