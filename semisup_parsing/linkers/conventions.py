"""Linkers that read and write values as the labels do."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any, Protocol, Self

from semisup_parsing.linkers.linker import Label, Linker
from semisup_parsing.linkers.locales import locales_of

_MOST_LABELS = 400


class Conventions(Protocol):
    """A `NamedTuple` of JSON values."""

    @property
    def locales(self) -> tuple[str, ...]: ...

    def _asdict(self) -> dict[str, Any]: ...

    def _replace(self, **changes: Any) -> Self: ...


class ConventionalLinker[C: Conventions](Linker):
    """Settles each convention in turn, for the choice that gives most of the labels' values."""

    conventions: C

    def usual(self, locales: tuple[str, ...]) -> C:
        """What holds in these human languages where the labels show nothing else."""
        raise NotImplementedError

    def choices(self) -> Iterable[Sequence[dict[str, object]]]:
        """For each open question, the changes to the conventions that would answer it."""
        raise NotImplementedError

    def observe(self, labels: Sequence[Label]) -> dict[str, Any]:
        best = self.usual(locales_of(labels))
        telling = [each for each in labels if any(map(str.isdigit, "".join(each.values)))]
        telling = telling[:: len(telling) // _MOST_LABELS + 1]
        telling = [each for each in telling if any(self._with(best).mentions(each.utterance))]
        for changes in self.choices():
            rivals = [best, *(best._replace(**change) for change in changes)]
            best = max(rivals, key=lambda rival: self._with(rival)._values_given(telling))
        return best._asdict() | {"locales": list(best.locales)}

    def knowing(self, observed: dict[str, Any]) -> Self:
        locales = tuple(observed["locales"])
        return self._with(self.conventions._replace(**observed | {"locales": locales}))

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
