"""The time and the peak memory of a command, in a process of its own."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from benchmarks.figure import Figure


class Usage(NamedTuple):
    seconds: float
    megabytes: float

    def named(self, name: str) -> Figure:
        return Figure(name, self.seconds, "s", megabytes=self.megabytes)


def measured(*command: object, threads: int = 1, until: bytes | None = None) -> Usage:
    """A command that serves is stopped once it has printed `until`."""
    started = time.perf_counter()
    environment = {**os.environ, "ALLENNLP_LOG_LEVEL": "ERROR"}
    environment |= dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS"], str(threads))
    texts = [json.dumps(each) if isinstance(each, dict) else str(each) for each in command]
    with TemporaryFile() as errors:
        process = subprocess.Popen(texts, env=environment, stdout=subprocess.PIPE, stderr=errors)
        if is_serving := any(until and until in line for line in process.stdout):
            process.kill()
        _, status, usage = os.wait4(process.pid, 0)
        if status and not is_serving:
            errors.seek(0)
            sys.exit(errors.read().decode()[-2_000:])
    return Usage(time.perf_counter() - started, usage.ru_maxrss / 1024)


def script(*arguments: object, threads: int = 1, until: bytes | None = None) -> Usage:
    program = Path(sys.executable).with_name("semisup-parsing")
    return measured(program, *arguments, threads=threads, until=until)
