from collections import Counter
from collections.abc import Sequence

from semisup_parsing.data.examples import Example
from semisup_parsing.languages.language import Language, Program
from semisup_parsing.models.confidence.measures import calibration_error


class ParsingMetrics:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._totals: Counter[str] = Counter()
        self._confidences: list[tuple[float, bool]] = []
        """Each with whether its prediction was right."""

    def __call__(self, example: Example, beam: Sequence[Program], confidence: float | None) -> None:
        """An example with no gold program, or with no prediction, counts as wrong."""
        totals, gold = self._totals, example.program
        runnable = list(filter(self._language.runs, beam))
        totals["examples"] += 1
        totals["hypotheses"] += len(beam)
        totals["runnable"] += len(runnable)
        if runnable and self._language.executor:
            totals["program_tokens"] += len(runnable[0].tokens)
            totals["utterance_tokens"] += len(example.required_utterance.tokens)
        correct = [False]
        if runnable and gold:
            correct = [self._language.is_correct(program, gold) for program in runnable]
            totals["accuracy"] += correct[0]
            totals["exact_match"] += self._language.same(runnable[0], gold)
            totals["oracle_accuracy"] += any(correct)
        if confidence is not None:
            self._confidences.append((confidence, correct[0]))

    def get(self, reset: bool) -> dict[str, float]:
        totals, examples = self._totals, self._totals["examples"]
        confidences = self._confidences
        if reset:
            self._totals, self._confidences = Counter(), []
        if not examples:
            return {}
        names = ("accuracy", "exact_match", "oracle_accuracy")
        metrics = {name: totals[name] / examples for name in names}
        if confidences:
            metrics["calibration_error"] = calibration_error(*zip(*confidences, strict=True))
        if self._language.executor:
            metrics["executable_share"] = totals["runnable"] / max(totals["hypotheses"], 1)
            metrics["length_ratio"] = totals["program_tokens"] / max(totals["utterance_tokens"], 1)
        return {**metrics, "examples": examples}
