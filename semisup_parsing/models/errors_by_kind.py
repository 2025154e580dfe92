"""Which kinds of program a parser gets wrong."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from semisup_parsing.languages.language import Language, Program


class Tally(NamedTuple):
    name: str
    wrong: int
    total: int


def forms_of(program: Program, language: Language) -> list[str]:
    """The names of its constructors."""
    nodes = language.specialised(program.tree).subtrees()
    return sorted({language.name_of(node.constructor) for node in nodes})


def weakest(cases: Iterable[tuple[Iterable[str], bool]]) -> list[Tally]:
    """A case has its kinds, and whether it was right. First come those with errors to spare."""
    wrong, total, outcomes = Counter[str](), Counter[str](), []
    for kinds, is_right in cases:
        total.update(own := set(kinds))
        wrong.update(() if is_right else own)
        outcomes.append(is_right)
    usual = outcomes.count(False) / max(len(outcomes), 1)
    tallies = (Tally(name, wrong[name], count) for name, count in sorted(total.items()))
    return sorted(tallies, key=lambda each: usual * each.total - each.wrong)
