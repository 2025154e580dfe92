"""A world's facts, indexed both ways, with the type checks of the reference executor."""

from collections.abc import Iterable, Sequence

from semisup_parsing.languages.overnight.values import ExecutionError, Value, printed, type_of
from semisup_parsing.languages.overnight.worlds import Triple


class Database:
    def __init__(self, triples: Iterable[Triple]) -> None:
        self._objects: dict[str, dict[Value, list[Value]]] = {}
        self._signatures: dict[str, tuple[str, str]] = {}
        self._known: set[Value] = set()
        for subject, name, value in triples:
            for key, first, second in ((name, subject, value), (f"!{name}", value, subject)):
                self._objects.setdefault(key, {}).setdefault(first, []).append(second)
                self._signatures[key] = (type_of(first), type_of(second))
                self._known.add(first)

    def signature(self, name: str) -> tuple[str, str]:
        """The types of the property's subjects and objects."""
        if name not in self._signatures:
            raise ExecutionError(f"there is no property {name}")
        return self._signatures[name]

    def check_objects(self, values: Sequence[Value], name: str) -> None:
        if values:
            _check(values, self.signature(name)[1], name)

    def look_up(self, subjects: Sequence[Value], name: str) -> list[list[Value]]:
        """The objects of each subject, which must be known and of the property's subject type."""
        if not subjects:
            return []
        _check(subjects, self.signature(name)[0], name)
        if not self._known.issuperset(subjects):
            raise ExecutionError(f"a subject of {name} is not in the database")
        objects = self._objects[name]
        return [objects.get(subject, []) for subject in subjects]


def _check(values: Sequence[Value], expected: str, name: str) -> None:
    if set(map(type_of, values)) != {expected}:
        wrong = next(value for value in values if type_of(value) != expected)
        raise ExecutionError(f"{name} takes a {expected} there, not {printed(wrong)}")
