"""
Values that act as keywords, such as the predicate in `"(" NAME argument* ")"`.

Each gets a constructor of its own, as if the grammar had spelled it out. The parser then chooses it
at once and knows it in every argument, which it learns much sooner.
"""

import json
from collections.abc import Container, Iterable, Iterator
from itertools import islice

from semisup_parsing.grammar import Child, Grammar, Tree

_MARK = "keyword "
_MOST_KEYWORDS = 200
"""The grammar's tables grow with the square of this."""


def keyword_observations(tree: Tree, literals: Container[str]) -> Iterator[str]:
    """The tokens that open a constructor, and that the utterance does not have."""
    for each in tree.subtrees():
        first, *others = each.children or [None]
        if others and isinstance(first, str) and first not in literals:
            yield _MARK + json.dumps([each.constructor, first])


def is_keyword_observation(observation: str) -> bool:
    return observation.startswith(_MARK)


class Keywords:
    def __init__(self, observations: Iterable[str] = ()) -> None:
        seen = islice(observations, _MOST_KEYWORDS)
        self._meanings = {
            f"Keyword{number}": tuple(json.loads(observation.removeprefix(_MARK)))
            for number, observation in enumerate(seen)
        }
        self._names = {meaning: name for name, meaning in self._meanings.items()}

    def rules(self, grammar: Grammar) -> Iterator[str]:
        """Lines of ASDL. Each constructor of `grammar` has a type named like it, in lower case."""
        for name, (constructor, _) in self._meanings.items():
            fields = grammar.constructors[constructor].fields[1:]
            listed = ", ".join(f"{f.type}{f.cardinality.value} {f.name}" for f in fields)
            yield f"{constructor.lower()} = {name}({listed})"

    def specialised(self, tree: Tree) -> Tree:
        first = tree.children[0] if tree.children else None
        name = isinstance(first, str) and self._names.get((tree.constructor, first))
        return Tree(name, tree.children[1:]) if name else tree

    def general(self, tree: Child) -> Child:
        """The inverse of `specialised`."""
        if isinstance(tree, Tree) and tree.constructor in self._meanings:
            constructor, token = self._meanings[tree.constructor]
            return Tree(constructor, (token, *tree.children))
        return tree
