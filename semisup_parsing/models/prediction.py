"""What the parser returns."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy import logaddexp

from semisup_parsing.data.examples import Example
from semisup_parsing.languages.executor import ExecutorError
from semisup_parsing.languages.language import Program


class Value(NamedTuple):
    """A value of a program, and the characters of the utterance that it is taken from."""

    value: str
    start: int
    end: int


class Candidate(NamedTuple):
    """A program of the beam, as training needs it."""

    program: Program
    score: float
    derivation: Sequence[int]
    find_values: Callable[[], list[Value]] = list


def shared_out(beam: Sequence[Candidate], logits: Sequence[float]) -> list[Candidate]:
    """The beam's probability, shared out anew by the softmax of `logits`. The best comes first."""
    shift = (
        logaddexp.reduce([each.score for each in beam]) - logaddexp.reduce(logits) if beam else 0
    )
    rescored = (
        c._replace(score=min(float(x + shift), 0.0)) for c, x in zip(beam, logits, strict=True)
    )
    return sorted(rescored, key=lambda each: -each.score)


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
    values: list[Value] = field(default_factory=list)

    @classmethod
    def of(cls, example: Example, beam: Sequence[Candidate]) -> Prediction:
        text = example.record.utterance
        runnable: list[Candidate] = []
        result = None
        for candidate in beam:
            executor = candidate.program.language.executor
            try:
                outcome = executor and executor.outcome(candidate.program)
            except ExecutorError as error:
                if runnable:
                    continue
                return cls(text, error=str(error))  # a worse program is no answer in its place
            if not outcome or outcome.runs:
                result = result if runnable else outcome and deepcopy(outcome.result)
                runnable.append(candidate)
        if not runnable:
            problem = "no program in the beam runs" if beam else "no program was found"
            return cls(text, error=problem if example.utterance else example.error)
        hypotheses = [Hypothesis(each.program.text, each.score) for each in runnable]
        return cls(text, hypotheses, result=result, values=runnable[0].find_values())

    @property
    def program(self) -> str | None:
        return self.hypotheses[0].program if self.hypotheses else None

    @property
    def score(self) -> float | None:
        return self.hypotheses[0].score if self.hypotheses else None

    def is_correct(self, example: Example) -> bool:
        if not (self.program and (gold := example.program)):
            return False
        return gold.language.is_correct(Program(self.program, gold.language), gold)

    def to_json(self) -> dict[str, Any]:
        return {
            "utterance": self.utterance,
            "program": self.program,
            "score": self.score,
            "values": [each._asdict() for each in self.values],
            "hypotheses": [{"program": text, "score": score} for text, score in self.hypotheses],
            **({} if self.result is None else {"result": self.result}),
            **({"error": self.error} if self.error else {}),
        }
