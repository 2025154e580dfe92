"""What the parser returns."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from semisup_parsing.data.examples import Example
from semisup_parsing.languages.executor import ExecutorError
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
    """Distinct, best first. With an executor, only those that run."""
    error: str | None = None
    """Why there are no hypotheses."""
    result: Any = None
    """What the program gives, in a language with an executor."""

    @classmethod
    def of(cls, example: Example, beam: Sequence[Candidate]) -> Prediction:
        text = example.record.utterance
        hypotheses: list[Hypothesis] = []
        result = None
        for program, score, _ in beam:
            executor = program.language.executor
            try:
                outcome = executor and executor.outcome(program)
            except ExecutorError as error:
                if hypotheses:
                    continue
                return cls(text, error=str(error))  # a worse program is no answer in its place
            if not outcome or outcome.runs:
                result = result if hypotheses else outcome and deepcopy(outcome.result)
                hypotheses.append(Hypothesis(program.text, score))
        if not hypotheses:
            problem = "no program in the beam runs" if beam else "no program was found"
            return cls(text, error=problem if example.utterance else example.error)
        return cls(text, hypotheses, result=result)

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
            **({} if self.result is None else {"result": self.result}),
            **({"error": self.error} if self.error else {}),
        }
