"""Makes AllenNLP's own command line end on a user's error with its message alone."""

import logging
import sys
from types import TracebackType

from semisup_parsing.errors import InputError


def shorten_errors_of_allennlp() -> None:
    """If this process is AllenNLP's own command line, which lets every exception out."""
    if "allennlp.__main__" not in sys.modules and _main_package() != "allennlp":
        return
    usual_hook = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, InputError):
            print(f"error: {error}", file=sys.stderr)
        else:
            usual_hook(kind, error, trace)

    sys.excepthook = hook
    logging.getLogger().addFilter(_without_traceback)  # `train` has a hook of its own, which logs


def _main_package() -> str | None:
    return getattr(sys.modules["__main__"], "__package__", None)


def _without_traceback(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(error := record.exc_info[1], InputError):
        record.msg, record.args, record.exc_info = "error: %s", (error,), None
    return True
