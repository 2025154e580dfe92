"""Trains a config, and prints how long that took and how much of it was spent running programs."""

import argparse
import tempfile
import time
from typing import Any
from unittest import mock

from allennlp.commands.train import train_model_from_file

import semisup_parsing.plugin  # noqa: F401
from benchmarks.arithmetic import seconds
from semisup_parsing.languages.executor import Executor


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.executions", description=__doc__)
    parser.add_argument("config")
    parser.add_argument("-o", "--overrides", default="")
    arguments = parser.parse_args()

    outcome, executing = Executor.outcome, 0.0

    def timed_outcome(*given: Any) -> Any:
        nonlocal executing
        started = time.perf_counter()
        result = outcome(*given)
        executing += time.perf_counter() - started
        return result

    with (
        tempfile.TemporaryDirectory() as run,
        mock.patch.object(Executor, "outcome", timed_outcome),
    ):
        total = seconds(lambda: train_model_from_file(arguments.config, run, arguments.overrides))
    print(f"training took {total:.0f} s, of which running programs took {executing / total:.1%}")


if __name__ == "__main__":
    main()
