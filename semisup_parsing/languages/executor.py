"""Running programs."""

from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from allennlp.common import Registrable
from cachetools import LRUCache

if TYPE_CHECKING:
    from semisup_parsing.languages.language import Program

_CACHED_CHARACTERS = 50_000_000


class Outcome(NamedTuple):
    runs: bool
    result: Any
    size: int
    """Roughly how many characters it takes to keep, with its program."""


class Executor(Registrable):
    """A subclass gives `run`. The same program must always give the same result."""

    def run(self, program: Program) -> Any:
        """The result, as JSON values. Any exception means that the program does not run."""
        raise NotImplementedError

    def outcome(self, program: Program) -> Outcome:
        if (known := self._cache.get(program.text)) is not None:
            return known
        try:
            runs, result = True, self.run(program)
        except Exception:
            runs, result = False, None
        outcome = Outcome(runs, result, 200 + len(program.text) + len(str(result)))
        if outcome.size <= self._cache.maxsize:
            self._cache[program.text] = outcome
        return outcome

    def agree(self, predicted: Program, gold: Program) -> bool:
        """Whether both run, to the same result."""
        first, second = self.outcome(predicted), self.outcome(gold)
        return first.runs and second.runs and first.result == second.result

    @cached_property
    def _cache(self) -> LRUCache[str, Outcome]:
        return LRUCache(_CACHED_CHARACTERS, getsizeof=attrgetter("size"))
