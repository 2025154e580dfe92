"""What tells whether the best program of a beam is right."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from semisup_parsing.languages.executor import ExecutorError
from semisup_parsing.models.confidence.experience import Experience, words_in
from semisup_parsing.models.prediction import Answer

_SUREST = 1e-4
_SLIGHT = 0.01
"""A hypothesis with less of the probability is not compared with the best one."""


class Signs(NamedTuple):
    sureness: float
    """Minus the log of what it, and programs that mean the same, leave to others that run."""
    tagging: float
    """How far its values are from those that the tagger sees."""
    origins: float
    is_new: float
    """Whether no label has its skeleton."""
    is_empty: float
    """Whether it runs, and gives nothing."""
    unknown: float
    """The share of the words that are in no label and no value."""
    strangeness: float
    shortness: float
    novelty: float


def signs_of(experience: Experience, answers: Sequence[Answer]) -> list[Signs]:
    if not answers:
        return []
    gists = [answer.reading.gist for answer in answers]
    strangeness = experience.strangeness(gists).tolist()
    novelty = experience.subject.novelty(gists).tolist()
    return [_signs(experience, *each) for each in zip(answers, strangeness, novelty, strict=True)]


def _signs(experience: Experience, answer: Answer, strangeness: float, novelty: float) -> Signs:
    utterance, grounding, reading = answer.utterance, answer.grounding, answer.reading
    words = len(words_in(utterance))
    is_value = reading.is_value[: len(utterance.tokens)].tolist()
    tagging = sum(abs(p - (place in grounding.used)) for place, p in enumerate(is_value))
    return Signs(
        sureness=-math.log(max(1 - _chance(answer), _SUREST)),
        tagging=math.log1p(tagging),
        origins=experience.surprise_at_origins(grounding),
        is_new=float(not experience.has_skeleton(grounding)),
        is_empty=float(answer.result in ([], {}, "", [[None]])),
        unknown=experience.unknown_words(utterance, grounding.used) / max(words, 1),
        strangeness=strangeness,
        shortness=max(math.log((experience.shortest + 0.1) / (words + 0.1)), 0.0),
        novelty=novelty,
    )


def _chance(answer: Answer) -> float:
    best, *others = answer.runnable
    language, total = best.program.language, math.exp(best.score)
    for other in others:
        with suppress(ExecutorError):
            if math.exp(other.score) > _SLIGHT and language.is_correct(other.program, best.program):
                total += math.exp(other.score)
    return total / max(1 - answer.failing, total, _SUREST)
