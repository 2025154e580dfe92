"""Linkers that read and write values as the labels do."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from semisup_parsing.linkers.linker import Label, Linker
from semisup_parsing.linkers.locales import ENGLISH, locales_of

_MOST_LABELS = 400

type Change = dict[str, Any]
"""New values for some of the conventions."""


@dataclass(frozen=True)
class Conventions:
    """Its fields are kept in an archive, as JSON values."""

    locales: tuple[str, ...] = ENGLISH


class ConventionalLinker[C: Conventions](Linker):
    """Settles each convention in turn, for the choice that gives most of the labels' values."""

    conventions: C

    def usual(self, locales: tuple[str, ...]) -> C:
        """What holds in these human languages where the labels show nothing else."""
        raise NotImplementedError

    def choices(self) -> Iterable[Sequence[Change]]:
        """For each open question, the changes to the conventions that would answer it."""
        raise NotImplementedError

    def observe(self, labels: Sequence[Label]) -> dict[str, Any]:
        best = self.usual(locales_of(labels))
        telling = [each for each in labels if any(map(str.isdigit, "".join(each.values)))]
        telling = telling[:: len(telling) // _MOST_LABELS + 1]
        telling = [each for each in telling if any(self._with(best).mentions(each.utterance))]
        for changes in self.choices():
            rivals = [best, *(replace(best, **change) for change in changes)]
            best = max(rivals, key=lambda rival: self._with(rival)._values_given(telling))
        return asdict(best) | {"locales": list(best.locales)}

    def knowing(self, observed: dict[str, Any]) -> Self:
        locales = tuple(observed["locales"])
        return self._with(replace(self.conventions, **observed | {"locales": locales}))

    def as_usual_in(self, locales: Sequence[str]) -> Self:
        return self._with(self.usual(tuple(locales)))

    def _with(self, conventions: C) -> Self:
        linker = copy(self)
        linker.conventions = conventions
        return linker

    def _values_given(self, labels: Sequence[Label]) -> tuple[int, int]:
        """How many in all, and how many by an exact mention."""
        given = [
            (place, mention.value, mention.is_exact)
            for place, (utterance, values) in enumerate(labels)
            for mention in self.mentions(utterance)
            if mention.value in values
        ]
        return len({each[:2] for each in given}), len({each for each in given if each[2]})
