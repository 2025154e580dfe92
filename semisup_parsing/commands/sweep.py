import argparse
import json
from pathlib import Path
from typing import Any

import torch
from allennlp.commands import Subcommand
from allennlp.common import Params
from filelock import FileLock, Timeout

from semisup_parsing import hardware
from semisup_parsing.commands.base import Command
from semisup_parsing.errors import InputError
from semisup_parsing.sweep.grid import KEYS, plan
from semisup_parsing.sweep.runner import Runner


@Subcommand.register("sweep")
class Sweep(Command):
    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("config", help="a training config")
        parser.add_argument(
            "--out", required=True, type=Path, help="for results.jsonl and the runs"
        )
        for name, key in KEYS.items():
            parser.add_argument(f"--{name}", nargs="+", type=_value, help=f"the values of {key}")
        parser.add_argument(
            "--vary",
            nargs="+",
            action="append",
            default=[],
            metavar=("KEY", "VALUE"),
            help="any other key, and its values as JSON or plain text; may be repeated",
        )
        parser.add_argument("-o", "--overrides", default="", help="JSON overrides for every cell")
        parser.add_argument("--test", help="the test data, if not the config's test_data_path")
        parser.add_argument(
            "--jobs", type=int, help="runs at once; by default, enough to fill the cores"
        )

    def run(self, arguments: argparse.Namespace) -> None:
        config = Params.from_file(arguments.config, arguments.overrides).as_dict(quiet=True)
        if arguments.test:
            config["test_data_path"] = arguments.test
        axes = {key: values for name, key in KEYS.items() if (values := getattr(arguments, name))}
        for key, *values in arguments.vary:
            if not values:
                raise InputError(f"--vary {key} needs at least one value")
            axes[key] = list(map(_value, values))
        cells = plan(config, axes)

        threads = torch.get_num_threads() if hardware.threads_are_given() else 1
        jobs = max(arguments.jobs or hardware.cores() // threads, 1)
        folder = arguments.out.resolve()
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(folder / "lock", timeout=0):
                failures = Runner(folder, jobs, arguments.include_package).run(cells)
        except Timeout:
            raise InputError(f"another sweep is running in {folder}") from None
        if failures:
            raise InputError(f"{failures} of {len(cells)} cells failed")


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
