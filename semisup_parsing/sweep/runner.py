"""Keeps a number of workers busy until every cell has finished or failed."""

import multiprocessing
from collections.abc import Sequence
from functools import cached_property
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NamedTuple

from semisup_parsing import hardware
from semisup_parsing.sweep import worker
from semisup_parsing.sweep.changes import refuse_changed_data
from semisup_parsing.sweep.grid import Run
from semisup_parsing.sweep.results import append_result, read_results


class _Job(NamedTuple):
    run: Run
    process: BaseProcess
    device: int | None


class Runner:
    def __init__(self, folder: Path, jobs: int, packages: Sequence[str]) -> None:
        self._folder, self._jobs, self._packages = folder, jobs, packages
        self._running: dict[str, _Job] = {}
        self._failed: set[str] = set()
        # A fork server imports AllenNLP once, where each spawned worker would take seconds to.
        can_fork = "forkserver" in multiprocessing.get_all_start_methods()
        self._context: Any = multiprocessing.get_context("forkserver" if can_fork else "spawn")
        if can_fork:
            self._context.set_forkserver_preload([worker.__name__])

    def run(self, cells: Sequence[Run]) -> int:
        """Returns how many cells failed."""
        refuse_changed_data(self._folder, cells)
        (self._folder / "runs").mkdir(exist_ok=True)
        recorded = {row.get("run") for row in read_results(self._folder)}
        waiting = [cell for cell in cells if f"runs/{cell.name}" not in recorded]
        print(f"{len(cells) - len(waiting)} of {len(cells)} cells are already finished", flush=True)
        self._threads = max(hardware.cores() // max(min(self._jobs, len(waiting)), 1), 1)
        try:
            while waiting := [cell for cell in waiting if not self._advance(cell)]:
                self._wait_for_a_worker()
        finally:
            for job in self._running.values():
                job.process.kill()
        return sum(cell.name in self._failed for cell in cells)

    def _advance(self, cell: Run) -> bool:
        """Starts what `cell` needs next, if a worker is free. Returns whether it is settled."""
        if cell.name in self._running:
            return False
        if self._is_finished(cell):
            row = append_result(self._folder, cell)
            print(
                f"{cell.name}: accuracy {row['accuracy']:.1%} in {row['seconds']:.0f} s", flush=True
            )
            return True
        shared = cell.pretraining
        needed = shared if shared and not self._is_finished(shared) else cell
        if needed.name in self._failed:
            print(f"{cell.name}: failed; see {worker.log_of(self._path(needed))}", flush=True)
            self._failed.add(cell.name)
            return True
        if needed.name not in self._running and len(self._running) < self._jobs:
            self._start(needed)
        return False

    def _start(self, run: Run) -> None:
        trainer = dict(run.config["trainer"])
        if run.pretraining:
            trainer["pretrained"] = str(self._path(run.pretraining))
        if trainer.get("cuda_device") is None and not run.config.get("distributed"):
            taken = [job.device for job in self._running.values()]
            trainer["cuda_device"] = min(self._devices, key=taken.count)
        config = {**run.config, "trainer": trainer}
        arguments = (config, self._path(run), self._threads, self._packages)
        process = self._context.Process(target=worker.train, args=arguments)
        process.start()
        self._running[run.name] = _Job(run, process, trainer.get("cuda_device"))

    @cached_property
    def _devices(self) -> list[int]:
        return list(hardware.working_gpus()) or [hardware.CPU]

    def _wait_for_a_worker(self) -> None:
        ended = wait([job.process.sentinel for job in self._running.values()])
        for name, (run, process, _) in list(self._running.items()):
            if process.sentinel in ended:
                process.join()
                del self._running[name]
                if not self._is_finished(run):
                    self._failed.add(name)

    def _path(self, run: Run) -> Path:
        return self._folder / "runs" / run.name

    def _is_finished(self, run: Run) -> bool:
        return (self._path(run) / worker.FINISHED).exists()
