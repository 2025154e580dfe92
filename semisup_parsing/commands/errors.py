"""Ends a command on a user's mistake with its message alone."""

import logging
import os
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType

from allennlp.common.checks import ConfigurationError

from semisup_parsing.errors import InputError

_CONFIG_READERS = ("allennlp.common.params", "allennlp.common.from_params")


@contextmanager
def mistakes_explained() -> Iterator[None]:
    try:
        yield
        sys.stdout.flush()  # a closed pipe or a full disk may show only now
    except KeyboardInterrupt:
        raise SystemExit(128 + signal.SIGINT) from None
    except Exception as error:
        if os.environ.get("ALLENNLP_DEBUG") or not (message := _mistake(error)):
            raise
        _discard_unwritable_output()
        raise SystemExit(f"error: {message}") from None


def _mistake(error: Exception) -> str | None:
    """`None` for what is not the user's doing."""
    text = " ".join(str(error).split())
    match error:
        case InputError():
            return str(error)
        case BrokenPipeError():
            return "the output was closed before its end"
        case OSError(filename=path, strerror=reason) if path and reason:
            return f"{path}: {reason}"
        case OSError() | ConfigurationError():
            return text
    # Jsonnet, the overrides and the constructors all raise built-in exceptions of any kind.
    frames = traceback.walk_tb(error.__traceback__)
    if any(frame.f_globals.get("__name__") in _CONFIG_READERS for frame, _ in frames):
        return f"the config or its overrides cannot be used: {text}"
    return None


def _discard_unwritable_output() -> None:
    """Python would try again as it exits, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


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
