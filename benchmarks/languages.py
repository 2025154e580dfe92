"""Times each language on one thread: reading programs, printing trees, and running programs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from allennlp.common import Params

import semisup_parsing.plugin  # noqa: F401
from benchmarks.arithmetic import seconds
from semisup_parsing.commands.data_flags import fitted
from semisup_parsing.data.readers import PairReader
from semisup_parsing.languages.executor import Executor
from semisup_parsing.languages.language import Language, Program
from semisup_parsing.languages.overnight.domains import DOMAINS

_FORMS = Path(__file__).parent.parent / "fixtures" / "lark" / "logical_forms.lark"
CASES: dict[str, tuple[dict[str, str], list[str]]] = {
    "python": ({}, ["django:test"]),
    "lambda_calculus": ({}, ["atis:train"]),
    "sexpression": ({}, ["atis:train"]),
    "lark": ({"grammar": _FORMS.read_text("utf-8")}, ["atis:train"]),
    "overnight": ({}, [f"overnight/{domain}:train" for domain in DOMAINS]),
    "sql": ({"database": "geography"}, ["geography:train"]),
}


def _timed(work: Callable[[Any], object], items: Sequence[Any]) -> float:
    def each() -> None:
        for item in items:
            work(item)

    return seconds(each)


def _run(executor: Executor, program: Program) -> None:
    with suppress(Exception):  # two of Geography's gold programs do not run
        executor.run(program)


def measures(settings: dict[str, str], data_path: str) -> Iterator[float]:
    """The number of distinct programs, and the seconds to read, print and run them, uncached."""
    reader, language = (Language.from_params(Params(dict(settings))) for _ in range(2))
    records = {each.program: each for each in PairReader(reader).records(data_path)}
    examples = list(PairReader(reader).examples(records.values()))
    language = fitted(language, examples)
    programs = [example.program for example in examples if example.program]
    yield len(programs)
    yield _timed(Language.from_params(Params(dict(settings))).program, list(records))
    yield _timed(language.unparse, [language.specialised(each.tree) for each in programs])
    yield _timed(partial(_run, language.executor), programs) if language.executor else 0.0


def main() -> None:
    print("| Programs a second | Read | Printed | Run |\n| --- | ---: | ---: | ---: |")
    for name, (settings, paths) in CASES.items():
        rows = [list(measures({"type": name, **settings}, path)) for path in paths]
        count, *totals = map(sum, zip(*rows, strict=True))
        rates = [f"{count / total:,.0f}" if total else "" for total in totals]
        print(f"| `{name}` | {' | '.join(rates)} |", flush=True)


if __name__ == "__main__":
    main()
