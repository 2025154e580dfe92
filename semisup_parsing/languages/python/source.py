"""Python's own parser, held to one version of the language."""

import ast
import warnings
from collections.abc import Iterator

from semisup_parsing.errors import ProgramError

_VERSION = (3, 13)
"""The last whose spellings are all read. To Python 2, `except A, B:` meant `except A as B:`."""


class InvalidPython(ProgramError):
    """As opposed to Python that the grammar lacks."""


def parse_source(text: str, version: tuple[int, int] | None = _VERSION) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # such as the one on '\d'
            return ast.parse(text, feature_version=version)
    except SyntaxError as error:
        construct, is_newer, _ = error.msg.partition(" only supported in Python")
        if is_newer:
            construct = construct.replace("t-strings", "template strings")
            raise ProgramError(f"{construct} not supported") from None
        raise InvalidPython(f"not valid Python: {error.msg}") from None
    except ValueError as error:
        raise InvalidPython(f"not valid Python: {error}") from None
    except MemoryError:
        raise ProgramError("the program is nested too deeply") from None


def lines_of(source: str) -> Iterator[str]:
    """Each simple statement and each header of a module of any version, but no docstring."""
    module = parse_source(source, version=None)
    for node in ast.walk(module):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            # A second string would be printed as the docstring, over several lines.
            while ast.get_docstring(node, clean=False) is not None:
                del node.body[0]
    return filter(None, map(str.strip, ast.unparse(module).split("\n")))
