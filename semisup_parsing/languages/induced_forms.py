"""From what labelled S-expressions show of their heads, to a grammar that knows their forms."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from semisup_parsing.grammar import Child, Tree

_OTHER_RULES = """
expr = atom | compound
compound = a_string | an_application | a_list | an_empty_list
a_string = String(string text)
an_application = Apply(head name, expr* arguments)
a_list = List(compound first, expr* rest)
an_empty_list = Empty
"""
_TYPES = {"String": "a_string", "List": "a_list", "Empty": "an_empty_list", "Atom": "atom"}

_MOST_FORMS = 200
"""The grammar's tables grow with the square of this. Rarer heads are tokens of `Apply`."""
_ENOUGH_USES = 10
"""To believe that a head never has no arguments, or always has as many forms."""
_OPEN_SHARE = 0.02
"""Where more of a field's forms were seen there only once, others are likely to come (Turing)."""
_ROOT = ""


class Form(NamedTuple):
    constructor: str
    arity: int | None
    """Its number of arguments, if that is fixed."""


def form_observations(program: Tree) -> Iterator[str]:
    """`ARITY HEAD` for each application, and `[head, place, kind]` for each of its arguments."""
    yield json.dumps([_ROOT, 0, _kind(program)])
    for tree in program.subtrees():
        if tree.constructor == "Apply":
            head, arguments = tree.children
            yield f"{len(arguments)} {head}"
            yield from (json.dumps([head, n, _kind(each)]) for n, each in enumerate(arguments))


def _kind(child: Child) -> str:
    if isinstance(child, str):
        return "Atom"
    return f"({child.children[0]}" if child.constructor == "Apply" else child.constructor


class InducedForms:
    """Observations with no arguments among them, as in format 1, give only the arities."""

    def __init__(
        self, observations: Mapping[str, int], is_unordered: Callable[[str], bool]
    ) -> None:
        self._arities = arities = defaultdict[str, Counter[int]](Counter)
        self._seen = defaultdict[str, defaultdict[int, Counter[str]]](lambda: defaultdict(Counter))
        """The kinds of argument, by head and place."""
        for observation, count in observations.items():
            if observation.startswith("["):
                head, place, kind = json.loads(observation)
                self._seen[head][place][kind] += count
            else:
                arity, head = observation.split(" ", 1)
                arities[head][int(arity)] += count

        self.forms = {
            head: Form(f"Form{number}", self._arity(head, counts, is_unordered(head)))
            for number, (head, counts) in enumerate(islice(arities.items(), _MOST_FORMS))
        }
        self._fields = {head: self._kinds_by_field(head) for head in self.forms}
        self.asdl = "\n".join([self._root_rule(), _OTHER_RULES, *self._form_rules()])

    def _arity(self, head: str, counts: Counter[int], is_unordered: bool) -> int | None:
        arity, *others = counts
        kinds = [kind for own in self._seen[head].values() for kind in own]
        takes_forms = kinds and all(kind.startswith("(") for kind in kinds)
        is_unsure = counts.total() < _ENOUGH_USES or (is_unordered and arity > 1)
        return None if others or (takes_forms and is_unsure) else arity

    def _kinds_by_field(self, head: str) -> list[Counter[str]]:
        places, arity = self._seen[head], self.forms[head].arity
        return (
            [sum(places.values(), Counter())]
            if arity is None
            else [places[n] for n in range(arity)]
        )

    def _root_rule(self) -> str:
        types = self._types(self._seen[_ROOT][0]) or ["compound"]
        return "root = " + " | ".join("Atom(atom value)" if x == "atom" else x for x in types)

    def _form_rules(self) -> Iterator[str]:
        for head, (name, arity) in self.forms.items():
            fields, counts = [], self._arities[head]
            mark = "+" if not counts[0] and counts.total() >= _ENOUGH_USES else "*"
            for place, kinds in enumerate(self._fields[head]):
                own = f"{name.lower()}_{place}"
                yield f"{own} = {' | '.join(self._types(self._widened(kinds))) or 'expr'}"
                fields.append(
                    f"{own}{mark} arguments" if arity is None else f"{own} argument{place}"
                )
            yield f"{name.lower()} = {name}" + (f"({', '.join(fields)})" if fields else "")
            yield f"compound = {name.lower()}"

    def _widened(self, kinds: Counter[str]) -> Counter[str]:
        """An open field also takes the forms that go with its own in other fields."""
        forms = {kind for kind in kinds if kind.startswith("(")}
        if sum(kinds[each] == 1 for each in forms) <= _OPEN_SHARE * kinds.total():
            return kinds
        alike = (own for fields in self._fields.values() for own in fields if forms & own.keys())
        return kinds + Counter(kind for own in alike for kind in own if kind.startswith("("))

    def _types(self, kinds: Counter[str]) -> list[str]:
        return sorted(set(map(self._type, kinds)))

    def _type(self, kind: str) -> str:
        form = self.forms.get(kind[1:])
        return _TYPES.get(kind) or (form.constructor.lower() if form else "an_application")
