"""The `semisup-parsing` script."""

import atexit
import importlib
import multiprocessing
import os
import sys

from semisup_parsing import require_allennlp
from semisup_parsing.commands.overview import exit_if_asked

_PLUGIN = "semisup_parsing.plugin"

# A spawned worker imports the script again, but does not call `main`.
if multiprocessing.current_process().name != "MainProcess":
    importlib.import_module(_PLUGIN)


def main() -> None:
    try:
        require_allennlp()
    except ModuleNotFoundError as error:
        sys.exit(f"error: {error}")
    exit_if_asked(sys.argv[1:])
    is_done = False

    @atexit.register  # before the libraries register theirs, so that it runs after those
    def leave() -> None:
        """Python would take seconds to free the libraries, object by object."""
        if is_done:
            sys.stdout.flush()
            os._exit(0)

    importlib.import_module(_PLUGIN)

    import allennlp.__main__  # noqa: F401  (it sets up logging)
    from allennlp.common.util import install_sigterm_handler

    from semisup_parsing.commands.command_line import run

    install_sigterm_handler()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    run(sys.argv[1:])
    # A user's own code may count on Python to close its files.
    is_done = not any(word.startswith("--inc") for word in sys.argv)
