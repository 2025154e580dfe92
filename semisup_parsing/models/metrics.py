from collections import Counter
from collections.abc import Sequence

from semisup_parsing.languages.language import Language, Program

_RATES = ("accuracy", "exact_match", "oracle_accuracy")


class ParsingMetrics:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._counts: Counter[str] = Counter()

    def __call__(self, beam: Sequence[Program], gold: Program | None) -> None:
        """An example with no gold program, or with an empty beam, counts as wrong."""
        self._counts["examples"] += 1
        if gold and beam:
            correct = [self._language.is_correct(program, gold) for program in beam]
            self._counts["accuracy"] += correct[0]
            self._counts["exact_match"] += beam[0].text == gold.text
            self._counts["oracle_accuracy"] += any(correct)

    def get(self, reset: bool) -> dict[str, float]:
        counts, examples = self._counts, self._counts["examples"]
        if reset:
            self._counts = Counter()
        if not examples:
            return {}
        return {**{name: counts[name] / examples for name in _RATES}, "examples": examples}
