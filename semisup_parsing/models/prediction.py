"""What the parser returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from semisup_parsing.data.examples import Example
from semisup_parsing.languages.language import Program


class Candidate(NamedTuple):
    """A program of the beam, as training needs it."""

    program: Program
    score: float
    derivation: Sequence[int]


class Hypothesis(NamedTuple):
    """A program of the beam, as users get it."""

    program: str
    score: float
    """Its log-probability."""


@dataclass
class Prediction:
    utterance: str | None
    hypotheses: list[Hypothesis] = field(default_factory=list)
    """Distinct, best first."""
    error: str | None = None
    """Why there are no hypotheses."""

    @classmethod
    def of(cls, example: Example, beam: Sequence[Candidate]) -> "Prediction":
        hypotheses = [Hypothesis(each.program.text, each.score) for each in beam]
        error = "no program was found" if example.utterance else example.error
        return cls(example.record.utterance, hypotheses, None if beam else error)

    @property
    def program(self) -> str | None:
        return self.hypotheses[0].program if self.hypotheses else None

    @property
    def score(self) -> float | None:
        return self.hypotheses[0].score if self.hypotheses else None

    def to_json(self) -> dict[str, Any]:
        return {
            "utterance": self.utterance,
            "program": self.program,
            "score": self.score,
            "hypotheses": [{"program": text, "score": score} for text, score in self.hypotheses],
            **({"error": self.error} if self.error else {}),
        }
