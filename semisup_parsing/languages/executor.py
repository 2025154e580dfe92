"""Running programs."""

from operator import attrgetter
from threading import RLock
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from allennlp.common import Registrable
from cachetools import LRUCache

from semisup_parsing.errors import InputError

if TYPE_CHECKING:
    from semisup_parsing.languages.language import Program

_CACHED_CHARACTERS = 50_000_000


class ExecutorError(InputError):
    """A program cannot be run now, through no fault of its own, as when a database is locked."""


class Outcome(NamedTuple):
    runs: bool
    result: Any
    size: int
    """Roughly how many characters it takes to keep, with its program."""


class Executor(Registrable):
    """
    A subclass gives `run`, which one thread calls at a time. The same program must always give the
    same result.
    """

    _lock: RLock
    _cache: LRUCache[str, Outcome]

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        # Not in `__init__`, which neither a subclass nor a copy need call.
        self = super().__new__(cls)
        self._lock = RLock()
        self._cache = LRUCache(_CACHED_CHARACTERS, getsizeof=attrgetter("size"))
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("_lock", "_cache")}

    def run(self, program: Program) -> Any:
        """The result, as JSON values. Any exception but `ExecutorError` is the program's fault."""
        raise NotImplementedError

    def result(self, program: Program) -> Any:
        """As `run`, for any thread."""
        with self._lock:
            return self.run(program)

    def outcome(self, program: Program) -> Outcome:
        with self._lock:
            if (known := self._cache.get(program.text)) is not None:
                return known
            try:
                runs, result = True, self.run(program)
            except ExecutorError:
                raise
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
