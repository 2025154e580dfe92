"""One run of a sweep, in a process of its own."""

import multiprocessing
import os
import shutil
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.util import import_module_and_submodules

import semisup_parsing.plugin  # noqa: F401
from semisup_parsing.data.provenance import has_stages
from semisup_parsing.data.sources import Config
from semisup_parsing.hardware import threads_are_given

FINISHED = "finished"
"""The file that a run's folder gets once everything else in it is complete."""


def log_of(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.log")


def train(config: Config, folder: Path, threads: int, packages: Sequence[str]) -> None:
    threading.Thread(target=_end_with_the_sweep, daemon=True).start()
    with open(log_of(folder), "ab") as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    if not threads_are_given():
        torch.set_num_threads(min(threads, torch.get_num_threads()))
    for package in packages:
        import_module_and_submodules(package)

    recover = has_stages(folder)
    if recover:
        # AllenNLP rewrites this on recovery, and a kill just then would have left it torn.
        # The run may also go on with another GPU.
        Params(config).duplicate().to_file(folder / "config.json")
    else:
        shutil.rmtree(folder, ignore_errors=True)
    train_model(
        Params(config), folder, recover, include_package=list(packages), file_friendly_logging=True
    )
    (folder / FINISHED).touch()


def _end_with_the_sweep() -> None:
    """A worker that outlived a killed sweep would write to the folder of the resumed one."""
    multiprocessing.parent_process().join()  # type: ignore[union-attr]
    os._exit(1)
