"""
Times each linker on one thread, and the database's on a million made-up values.

    python -m benchmarks.linkers [VALUES]
"""

import sqlite3
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from semisup_parsing.linkers.database import Database
from semisup_parsing.linkers.dates import Dates
from semisup_parsing.linkers.linker import Linker
from semisup_parsing.linkers.numbers import Numbers
from semisup_parsing.linkers.quoted import Quoted
from semisup_parsing.linkers.spelling import as_typed
from semisup_parsing.linkers.times import Times

_SYLLABLES = [first + second for first in "bdfghklmnprstvz" for second in "aeiou"]
_QUESTION = "Which of the 25 largest orders from {} were sent to the wrong address?"
_QUESTIONS = 2_000


def _names(count: int, rng: Random) -> list[str]:
    """As with people's names, each word is in many of them."""

    def word() -> str:
        return "".join(rng.choices(_SYLLABLES, k=rng.randint(2, 4))).title()

    given, family = [word() for _ in range(2_000)], [word() for _ in range(20_000)]
    names: dict[str, None] = {}
    while len(names) < count:
        names[f"{rng.choice(given)} {rng.choice(family)}"] = None
    return list(names)


def _microseconds(linker: Linker, texts: Sequence[str]) -> str:
    list(linker.mentions(texts[0]))
    start = time.process_time()
    for text in texts:
        list(linker.mentions(text))
    return f"{(time.process_time() - start) / len(texts) * 1e6:.0f} µs"


def rows(count: int, folder: Path) -> Iterator[tuple[str, str]]:
    rng = Random(1)
    names = _names(count, rng)
    asked = rng.choices(names, k=_QUESTIONS)
    texts = [_QUESTION.format(as_typed(name, rng)) for name in asked]
    yield "`quoted`", _microseconds(Quoted(), texts)
    yield "`numbers`", _microseconds(Numbers(), texts)
    yield "`dates`, with no date", _microseconds(Dates(), texts)
    yield "`dates`, with one", _microseconds(Dates(), [f"{text} 3 May 2020" for text in texts])
    yield "`times`", _microseconds(Times(), [f"{text} 3pm" for text in texts])

    with closing(sqlite3.connect(folder / "orders.db")) as connection, connection:
        connection.execute("CREATE TABLE orders (customer TEXT)")
        connection.executemany("INSERT INTO orders VALUES (?)", zip(names))
    database, start = Database(folder / "orders.db"), time.process_time()
    list(database.mentions(""))
    yield f"`database`: indexing {count:,} values", f"{time.process_time() - start:.1f} s"
    yield "`database`", _microseconds(database, texts)
    given = ({mention.value for mention in database.mentions(text)} for text in texts)
    hits = sum(name in values for name, values in zip(asked, given, strict=True))
    yield "`database`: values found", f"{hits / len(texts):.1%}"


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for row in rows(int(sys.argv[1]) if sys.argv[1:] else 1_000_000, Path(folder)):
            print("| {} | {} |".format(*row), flush=True)
