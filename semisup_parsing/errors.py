"""Errors that a user can fix. Their messages name the cause, and stand without a traceback."""


class InputError(ValueError):
    """Something is wrong with a file, a setting or a text that the user supplied."""


class GrammarError(InputError):
    """A grammar is malformed."""


class ProgramError(InputError):
    """A program is not in its language."""
