"""Python 3: statements, and the line fragments that open a block. It is never run."""

from semisup_parsing.languages.python.language import Python

__all__ = ["Python"]
