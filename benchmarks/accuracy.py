"""
The accuracy of the untouched config of `init`, through the commands that a user types:

    python -m benchmarks.accuracy weather runs/weather --seed 1 --pool
"""

import argparse
import json
import os
import random
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing, redirect_stdout
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from more_itertools import map_reduce

import semisup_parsing.plugin  # noqa: F401
from semisup_parsing.commands.command_line import run
from semisup_parsing.data.built_in import BuiltInSet
from semisup_parsing.data.readers import UtteranceReader
from semisup_parsing.data.records import Record
from semisup_parsing.hardware import working_device
from semisup_parsing.languages.language import Language
from semisup_parsing.languages.sexpressions import read_expression

POOL_SIZE = 8_000
SETS = (
    "weather",
    "reminder",
    "pizza",
    "lending",
    "geography",
    "atis",
    "django",
    "overnight/DOMAIN",
)
_TUNING_SIZE = 1_000
_OTHER_SUBJECTS = (
    "topv2/reminder:unlabelled",
    "atis:train",
    "django:train",
    "topv2/weather:unlabelled",
)


class Task(NamedTuple):
    flags: list[str]
    """For `init`."""
    pool: str
    judged_on: dict[str, str]
    """The pairs of `dev` and of `test`."""


def records(name: str) -> list[Record]:
    found = BuiltInSet.find(name)
    assert found
    return list(found[0].records(found[1]))


def written(path: Path, pairs: Sequence[Record], with_programs: bool = True) -> str:
    keys = ("utterance", "program") if with_programs else ("utterance",)
    lines = (json.dumps({key: getattr(each, key) for key in keys}) + "\n" for each in pairs)
    path.write_text("".join(lines), encoding="utf-8")
    return str(path)


def drawn(name: str, count: int, flags: str, folder: Path, seed: int) -> Task:
    """`count` of the set's training pairs are labelled, and the others are the pool."""
    pairs = records(f"{name}:train")
    random.Random(seed).shuffle(pairs)
    return Task(
        [*flags.split(), "--labelled", written(folder / "labelled.jsonl", pairs[:count])],
        written(folder / "pool.jsonl", pairs[count:][:POOL_SIZE], with_programs=False),
        {split: f"{name}:{split}" for split in ("dev", "test")},
    )


def topv2(name: str, folder: Path) -> Task:
    """Its dev file is too small to tune on, so `dev` is training pairs outside the pool."""
    name = f"topv2/{name}"
    pairs = list(BuiltInSet.by_name(name)().pairs("unlabelled"))
    random.Random(0).shuffle(pairs)
    return Task(
        f"--language sexpression --labelled {name}:labelled --dev {name}:dev --unordered".split(),
        written(folder / "pool.jsonl", pairs[:POOL_SIZE], with_programs=False),
        {"dev": written(folder / "dev.jsonl", pairs[-_TUNING_SIZE:]), "test": f"{name}:test"},
    )


def lending(folder: Path) -> Task:
    data, database = Path(os.environ["SEMISUP_PARSING_DATA"], "lending"), folder / "lending.db"
    database.unlink(missing_ok=True)
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript((data / "lending.sql").read_text("utf-8"))
    files = {"database": database, "labelled": data / "train.csv", "names": data / "names.csv"}
    return Task(
        ["--language=sql", *(f"--{flag}={path}" for flag, path in files.items())],
        str(data / "unlabelled.txt"),
        {split: str(data / f"{split}.jsonl") for split in ("dev", "test")},
    )


def task_of(name: str, folder: Path, seed: int) -> Task:
    match name.split("/"):
        case ["weather" | "reminder"]:
            return topv2(name, folder)
        case ["lending"]:
            return lending(folder)
        case ["pizza"]:
            flags = "--language sexpression --labelled pizza:train --names pizza:names --unordered"
            return Task(flags.split(), "", {"test": "pizza:test"})
        case ["geography"]:
            return drawn(name, 165, "--language sql --database geography", folder, seed)
        case ["atis"]:
            return drawn(name, 500, "--language sexpression --unordered and or", folder, seed)
        case ["django"]:
            return drawn(name, 1_000, "--language python", folder, seed)
        case ["overnight", _]:
            flags = f"--language overnight --labelled {name}:labelled"
            return Task(flags.split(), f"{name}:unlabelled", {"test": f"{name}:test"})
    raise SystemExit(f"there is no set {name}, only {', '.join(SETS)}")


def spoilt(task: Task, name: str, folder: Path) -> Task:
    """Half of its pool's wordings are of other subjects, and each is there up to five times."""
    rng, reader = random.Random(0), UtteranceReader(Language.by_name("sexpression")())
    own = list(reader.records(task.pool))[: POOL_SIZE // 2]
    subjects = (each for each in _OTHER_SUBJECTS if name not in each)
    others = [record for each in subjects for record in rng.sample(records(each), len(own) // 3)]
    pool = [record for record in own + others[: len(own)] for _ in range(rng.randint(1, 5))]
    rng.shuffle(pool)
    return task._replace(pool=written(folder / "spoilt.jsonl", pool, with_programs=False))


def topv2_meaning(program: str) -> Any:
    """TOPv2's measure takes children in any order, and values in any case and spacing."""

    def normal(node: Any) -> Any:
        if isinstance(node, str):
            return "".join(node.lower().split())
        return normal(node[0]), sorted(map(normal, node[1:]), key=repr)

    return normal(read_expression(program))


def command(*words: object) -> None:
    with open(os.devnull, "w") as silence, redirect_stdout(silence):
        run(list(map(str, words)))


def judged(name: str, model: Path, pairs: str, folder: Path) -> dict[str, Any]:
    metrics_file, rows_file = folder / "judged.json", folder / "rows.jsonl"
    outputs = "--output-file", metrics_file, "--predictions-output-file", rows_file
    command("evaluate", model, pairs, *outputs, "--cuda-device", working_device(None))
    metrics = json.loads(metrics_file.read_text("utf-8"))
    rows = list(map(json.loads, rows_file.read_text("utf-8").splitlines()))
    if name in ("weather", "reminder"):
        metrics["topv2_accuracy"] = fmean(
            bool(row["program"])
            and topv2_meaning(row["program"]) == topv2_meaning(row["input_program"])
            for row in rows
        )
    kinds = map_reduce(rows, lambda row: row.get("kind"), lambda row: row["correct"], fmean)
    return {**metrics, **{kind: share for kind, share in kinds.items() if kind}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", help=", ".join(SETS))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pool", action="store_true", help="give the unlabelled utterances too")
    parser.add_argument(
        "--spoilt", action="store_true", help="--pool, with other subjects and copies"
    )
    parser.add_argument("--no-dev", action="store_true", help="leave out TOPv2's dev file")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--overrides", type=json.loads, default={}, help="for tuning, on dev")
    arguments, more_flags = parser.parse_known_args()
    folder = arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)

    task = task_of(arguments.set, folder, arguments.seed)
    task = spoilt(task, arguments.set, folder) if arguments.spoilt else task
    notes = {"set": arguments.set, "judged_on": task.judged_on}
    (folder / "task.json").write_text(json.dumps(notes), encoding="utf-8")
    pool = ["--unlabelled", task.pool] if arguments.pool or arguments.spoilt else []
    flags = [*task.flags, *more_flags, *pool]
    if arguments.no_dev:
        del flags[flags.index("--dev") : flags.index("--dev") + 2]
    command("init", folder, "--force", *flags)
    overrides = json.dumps({"data_loader.seed": arguments.seed, **arguments.overrides})
    started = time.process_time()
    command("train", folder / "config.jsonnet", "-s", folder / "run", "--force", "-o", overrides)
    seconds = time.process_time() - started
    model, pairs = folder / "run" / "model.tar.gz", task.judged_on[arguments.split]
    print(json.dumps({"cpu_seconds": seconds, **judged(arguments.set, model, pairs, folder)}))


if __name__ == "__main__":
    main()
