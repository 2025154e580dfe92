"""The linker of times of day."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import time
from random import Random
from typing import Any

from babel.dates import format_time

from semisup_parsing.linkers.clock import read_times
from semisup_parsing.linkers.conventions import Change, ConventionalLinker, Conventions
from semisup_parsing.linkers.linker import Label, Linker, Mention, Replacement
from semisup_parsing.linkers.swapping import swap_values

_FORMATS = ["HH:mm", "HH:mm:ss", "H:mm", "HHmm", "Hmm", "h:mm a", "hh:mm a"]
_ENGLISH = ["h:mma", "h:mm a", "h.mma"]
_ENGLISH_HOURS = ["ha", "ha", "h a"]


@dataclass(frozen=True)
class TimeConventions(Conventions):
    format: str = _FORMATS[0]
    are_rewritten: bool = True
    """False where programs hold times as they were typed, which a swap would contradict."""


@Linker.register("times")
class Times(ConventionalLinker[TimeConventions]):
    conventions = TimeConventions()

    def usual(self, locales: tuple[str, ...]) -> TimeConventions:
        return TimeConventions(locales)

    def choices(self) -> Iterator[list[Change]]:
        yield [{"format": format} for format in _FORMATS]

    def observe(self, labels: Sequence[Label]) -> dict[str, Any]:
        observed = super().observe(labels)
        linker = self.knowing(observed)
        are_rewritten = any(
            each.is_exact and each.value in values and each.value.lower() not in utterance.lower()
            for utterance, values in labels
            for each in linker.mentions(utterance)
        )
        return observed | {"are_rewritten": are_rewritten}

    def mentions(self, text: str) -> list[Mention]:
        found = read_times(text) if self.conventions.are_rewritten else ()
        return [
            Mention(at.start, at.end, self._value(at.time), ("time", at.half), at.is_exact)
            for at in found
        ]

    def _value(self, at: time) -> str:
        return format_time(at, self.conventions.format, locale="en")

    def swap(self, used: Sequence[Mention], rng: Random) -> Mapping[Mention, Replacement]:
        """Not where one leans on another, as the first of "2 to 4pm" does."""
        are_exact = all(each.is_exact for each in used)
        return swap_values(used, rng, lambda _: self._another(rng)) if are_exact else {}

    def _another(self, rng: Random) -> Replacement:
        at = time(rng.randrange(6, 24), rng.choice((0, 0, 0, 30, 30, rng.randrange(0, 60, 5))))
        patterns = ["HH:mm"]
        if "en" in self.conventions.locales:
            patterns += _ENGLISH if at.minute else _ENGLISH_HOURS
        phrase = format_time(at, rng.choice(patterns), locale="en")
        return Replacement(phrase.lower() if rng.random() < 0.8 else phrase, self._value(at))
