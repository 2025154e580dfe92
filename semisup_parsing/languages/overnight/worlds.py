"""Generates a domain's database, draw for draw as the reference executor (SEMPRE) does."""

from semisup_parsing.languages.overnight.domains import Domain
from semisup_parsing.languages.overnight.values import TRUE, Value

type Triple = tuple[str, str, Value]


class JavaRandom:
    """The stream of `java.util.Random`."""

    _MULTIPLIER = 0x5DEECE66D

    def __init__(self, seed: int) -> None:
        self._state = seed ^ self._MULTIPLIER

    def _bits(self, count: int) -> int:
        self._state = (self._state * self._MULTIPLIER + 11) % 2**48
        return self._state >> (48 - count)

    def integer(self, start: int, stop: int) -> int:
        size = stop - start
        if size.bit_count() == 1:
            return start + (size * self._bits(31) >> 31)
        while (bits := self._bits(31)) - bits % size + size > 2**31:
            pass
        return start + bits % size

    def coin(self) -> bool:
        """Whether the next double is below a half, which its high bits decide."""
        high, _ = self._bits(26), self._bits(27)
        return high < 2**25


def generate(domain: Domain) -> list[Triple]:
    entities = {
        kind: [f"{kind}.{name}" for name in [*names.split(), *range(len(names.split()), size)]]
        for kind, (size, names) in domain.entities.items()
    }
    rng = JavaRandom(1)
    facts = [
        (subject, name, value)
        for kind, rows in domain.facts.items()
        for subject in entities[kind]
        for names, times, objects in rows
        for name in names.split()
        for _ in range(_draw_times(times, rng))
        for value in _draw_objects(objects, entities, rng)
    ]
    # The reference's order, which a few programs can see.
    *kinds, last = entities
    typed = [(each, "type", kind) for kind in [*sorted(kinds), last] for each in entities[kind]]
    rank = {entity: place for place, (entity, _, _) in enumerate(typed)}
    return [*typed, *sorted(facts, key=lambda fact: (rank[fact[0]], fact[1]))]


def _draw_times(rule: str, rng: JavaRandom) -> int:
    match rule.split():
        case ["coin"]:
            return int(rng.coin())
        case ["int", start, stop]:
            return rng.integer(int(start), int(stop))
    return int(rule)


def _draw_objects(rule: str, entities: dict[str, list[str]], rng: JavaRandom) -> list[Value]:
    def between(start: str, stop: str) -> int:
        return rng.integer(int(start), int(stop))

    match rule.split():
        case ["favour", kind] if rng.coin():
            return entities[kind][:1]
        case ["pick" | "favour", kind]:
            return [entities[kind][rng.integer(0, len(entities[kind]))]]
        case ["subset", kind]:
            return [entity for entity in entities[kind] if rng.coin()]
        case ["number", start, stop, unit]:
            return [("number", float(between(start, stop)), unit)]
        case ["either", usual, start, stop, unit]:
            choices = (usual, between(start, stop))
            return [("number", float(choices[rng.integer(0, 2)]), unit)]
        case ["year", start, stop]:
            return [("date", between(start, stop), -1, -1)]
        case ["day", start, stop]:
            return [("date", 2015, 1, between(start, stop))]
        case ["hour", start, stop]:
            return [("time", between(start, stop), 0)]
    return [TRUE]
