"""What the package costs before it has parsed anything."""

import importlib.metadata
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figure import Figure
from benchmarks.processes import measured, script

_FOR_A_GPU = ("nvidia", "cuda", "triton")


def start_up() -> Iterator[Figure]:
    yield Figure("--help", min(script("--help").seconds for _ in range(3)), "s")
    code = (
        "import time, allennlp.commands, allennlp.common.util as util\n"
        "skipped = {'allennlp.sanity_checks', 'allennlp.tools'}\n"
        "util.import_module_and_submodules('allennlp', exclude=skipped)\n"
        "started = time.perf_counter(); import semisup_parsing.plugin\n"
        "print(time.perf_counter() - started)"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    yield Figure("loading the plugin, after AllenNLP", float(result.stdout), "s")


def size() -> Iterator[Figure]:
    """Of the files that the installed packages list, so with this checkout's tools."""
    sizes = {
        each.name.lower(): sum(file.size or 0 for file in each.files or ())
        for each in importlib.metadata.distributions()
    }
    kept = (size for name, size in sizes.items() if not name.startswith(_FOR_A_GPU))
    yield Figure("the install, without the CUDA packages", sum(kept) / 1e9, "GB")


def tests() -> Iterator[Figure]:
    yield measured("make", "-C", Path(__file__).parents[1], "test").named("make test")
