"""Times a trained run on one thread, from text in to text out, and prints a table."""

import argparse
import json
import tempfile
from itertools import chain
from pathlib import Path

import torch

from benchmarks import installation
from benchmarks.command_line import CommandLine
from benchmarks.figure import HEADER
from benchmarks.in_process import InProcess
from semisup_parsing.sweep.grid import objective_name

USUAL = ("parsing", "commands", "start", "cores")
"""For any run."""
OF_STRUCTVAE = ("decoding", "training", "steps", "reading")
SLOW = ("whole", "large", "tests")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("run", type=Path, help="the folder of the run")
    parser.add_argument("--precision", default="auto", choices=("auto", "fp32", "bf16"))
    parser.add_argument("--parts", nargs="+", choices=USUAL + OF_STRUCTVAE + SLOW)
    parser.add_argument("--target", type=float, help="also time training up to this dev accuracy")
    parser.add_argument("--data", help="the pairs to decode, if not the run's test_data_path")
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    run = arguments.run.resolve()
    config = json.loads((run / "config.json").read_text())
    config["test_data_path"] = arguments.data or config.get("test_data_path")
    if not config["test_data_path"]:
        parser.error("the run names no test data; give --data")
    is_structvae = objective_name(config) == "structvae"
    wanted = arguments.parts or USUAL + OF_STRUCTVAE * is_structvae
    api = InProcess(run, config, arguments.precision)
    with tempfile.TemporaryDirectory() as scratch:
        commands = CommandLine(run, config, arguments.precision, Path(scratch))
        parts = {
            "parsing": api.parsing(),
            "decoding": api.decoding(),
            "commands": chain(commands.prediction(api.utterances, 5_000), commands.evaluation()),
            "training": commands.training(),
            "cores": commands.two_cores(steps=20),
            "whole": commands.whole_run(),
            "start": chain(installation.start_up(), installation.size()),
            "tests": installation.tests(),
            "reading": api.reading(),
            "steps": api.training_steps(),
            "large": chain(
                commands.prediction(api.utterances, 200_000),
                commands.many_unlabelled(api.utterances, 1_000_000),
            ),
        }
        chosen = [figures for name, figures in parts.items() if name in wanted]
        if arguments.target:
            chosen.append(commands.time_to_accuracy(arguments.target))
        print(HEADER)
        for figure in chain(*chosen):
            print(figure, flush=True)


main()
