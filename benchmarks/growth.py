"""
Times each command on an input of the usual size, and on one of ten times that:

    python -m benchmarks.growth [COMMAND ...]

The data are TOPv2 weather's, and the config is that of `init` without a teacher. Training is cut to
a fixed number of steps, so that what is left to grow is reading, fitting and judging.
"""

import argparse
import json
import random
from collections.abc import Callable
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.accuracy import written
from benchmarks.processes import Usage, script
from semisup_parsing.data.built_in import BuiltInSet

_LABELS, _POOL, _LINES = 300, 8_000, 500
_BRIEFLY = {
    **{
        f"trainer.stages.{stage}.{key}": value
        for stage, steps in {"supervised": 60, "joint": 5, "final": 5, "final_joint": 5}.items()
        for key, value in {"max_epochs": 1, "steps": steps}.items()
    },
    "trainer.objective.most_utterances": 500,
}


def commands(folder: Path, times: int) -> dict[str, Callable[[], Usage]]:
    """The others need `init` and `train` to have run."""
    pairs = list(BuiltInSet.by_name("topv2/weather")().pairs("unlabelled"))
    random.Random(0).shuffle(pairs)
    labels = written(folder / "labels.jsonl", pairs[: _LABELS * times])
    lines = written(folder / "lines.jsonl", pairs[-_LINES * times :])
    pool, config, run = folder / "pool.jsonl", folder / "config.jsonnet", folder / "run"
    texts = (f"{each.utterance} {number or ''}" for number in count() for each in pairs)
    pool.write_text(
        "".join(json.dumps({"utterance": text}) + "\n" for text in islice(texts, _POOL * times))
    )
    data = "--language=sexpression", "--labelled", labels, "--unlabelled", pool, "--unordered"
    choice = run, pool, "--labelled", labels
    return {
        "init": lambda: script("init", folder, *data, "--teacher=none"),
        "train": lambda: script("train", config, "-s", run, "-o", _BRIEFLY),
        "check": lambda: script("check", labels, "--language=sexpression"),
        "predict": lambda: script("predict", run, lines),
        "evaluate": lambda: script("evaluate", run, lines),
        "report": lambda: script("report", run, "--data", lines),
        "suggest": lambda: script("suggest", *choice),
        "label": lambda: script("label", *choice, "--port=0", until=b"http://"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.growth", description=__doc__)
    parser.add_argument("commands", nargs="*", help="by default, all")
    wanted = parser.parse_args().commands
    print("| Command | Usual | Ten times |\n| --- | ---: | ---: |")
    with TemporaryDirectory() as small, TemporaryDirectory() as large:
        both = commands(Path(small), 1), commands(Path(large), 10)
        for name in both[0]:
            if not wanted or name in ("init", "train", *wanted):
                cells = ("{:.0f} s, {:,.0f} MB".format(*each[name]()) for each in both)
                print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
