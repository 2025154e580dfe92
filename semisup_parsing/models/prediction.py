"""What the parser returns."""

import math
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from numpy import logaddexp

from semisup_parsing.data.examples import Example
from semisup_parsing.languages.executor import ExecutorError
from semisup_parsing.languages.language import Program, Utterance
from semisup_parsing.nn.reading import Reading
from semisup_parsing.values.grounding import Grounding, Value


class Candidate(NamedTuple):
    """A program of the beam, as training needs it."""

    program: Program
    score: float
    derivation: Sequence[int]
    reading: Reading
    ground: Callable[[], Grounding]


def shared_out(beam: Sequence[Candidate], logits: Sequence[float]) -> list[Candidate]:
    """The beam's probability, shared out anew by the softmax of `logits`. The best comes first."""
    shift = (
        logaddexp.reduce([each.score for each in beam]) - logaddexp.reduce(logits) if beam else 0
    )
    rescored = (
        c._replace(score=min(float(x + shift), 0.0)) for c, x in zip(beam, logits, strict=True)
    )
    return sorted(rescored, key=lambda each: -each.score)


class Answer(NamedTuple):
    """What is left of a beam once its programs have been run."""

    utterance: Utterance
    runnable: list[Candidate]
    """At least one. The other fields are of the first."""
    result: Any
    grounding: Grounding
    reading: Reading
    failing: float
    """The probability of the programs that do not run."""


def answer_of(example: Example, beam: Sequence[Candidate]) -> Answer | str:
    """Or else why there is none."""
    runnable: list[Candidate] = []
    result, failing = None, 0.0
    for candidate in beam:
        executor = candidate.program.language.executor
        try:
            outcome = executor and executor.outcome(candidate.program)
        except ExecutorError as error:
            if runnable:
                continue
            return str(error)  # a worse program is no answer in its place
        if not outcome or outcome.runs:
            result = result if runnable else outcome and deepcopy(outcome.result)
            runnable.append(candidate)
        else:
            failing += math.exp(candidate.score)
    if not example.utterance:
        return example.error or "there is no utterance"
    if not runnable:
        return "no program in the beam runs" if beam else "no program was found"
    best = runnable[0]
    return Answer(example.utterance, runnable, result, best.ground(), best.reading, failing)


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
    """Why there is no program."""
    result: Any = None
    """What the program gives, in a language with an executor."""
    values: list[Value] = field(default_factory=list)
    confidence: float | None = None
    """The chance that the first hypothesis is right, if the model has been calibrated."""

    @classmethod
    def of(cls, example: Example, answer: Answer | str, confidence: float | None) -> Prediction:
        text = example.record.utterance
        if isinstance(answer, str):
            return cls(text, error=answer, confidence=confidence)
        hypotheses = [Hypothesis(each.program.text, each.score) for each in answer.runnable]
        return cls(text, hypotheses, None, answer.result, answer.grounding.values, confidence)

    def held_to(self, min_confidence: float) -> Prediction:
        """Below that, it keeps only its hypotheses."""
        if self.error or self.confidence is None or self.confidence >= min_confidence:
            return self
        error = f"the confidence, {self.confidence:.3g}, is under {min_confidence:g}"
        return replace(self, error=error, result=None, values=[])

    @property
    def program(self) -> str | None:
        return self.hypotheses[0].program if self.hypotheses and not self.error else None

    @property
    def score(self) -> float | None:
        return self.hypotheses[0].score if self.hypotheses and not self.error else None

    def is_correct(self, example: Example) -> bool:
        if not (self.program and (gold := example.program)):
            return False
        return gold.language.is_correct(Program(self.program, gold.language), gold)

    def to_json(self) -> dict[str, Any]:
        return {
            "utterance": self.utterance,
            "program": self.program,
            "confidence": self.confidence,
            "score": self.score,
            "values": [each._asdict() for each in self.values],
            "hypotheses": [{"program": text, "score": score} for text, score in self.hypotheses],
            **({} if self.result is None else {"result": self.result}),
            **({"error": self.error} if self.error else {}),
        }
