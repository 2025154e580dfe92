"""The linker of a SQLite database's values and schema."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random

from semisup_parsing.linkers.database_swap import DatabaseSwap
from semisup_parsing.linkers.linker import Linker, Mention, Replacement
from semisup_parsing.linkers.live_catalogue import LiveCatalogue


@Linker.register("database")
class Database(Linker):
    """`name_token` gives the leaf that a program has for the name of a table or column."""

    def __init__(self, path: str | Path, name_token: Callable[[str], str] = str) -> None:
        self._path, self._name_token = Path(path), name_token
        self._catalogue = LiveCatalogue(self._path, name_token)

    def __reduce__(self) -> tuple[type, tuple[Path, Callable[[str], str]]]:
        return type(self), (self._path, self._name_token)

    def mentions(self, text: str) -> Iterator[Mention]:
        catalogue = self._catalogue.get()
        for mention in catalogue.matcher.mentions(text):
            yield mention
            if mention.kind[0] == "value":
                _, table, column = mention.kind
                kind = ("holder", table, column)
                yield mention._replace(value=catalogue.tokens[column], kind=kind, is_hint=True)

    def swap(self, used: Sequence[Mention], rng: Random) -> Mapping[Mention, Replacement]:
        return DatabaseSwap(self._catalogue.get(), used, rng).replacements()
