"""The errors that reach users as one message and an exit status, never as a traceback.

Messages name options in backticks, in Python's spelling. The command line rewrites those as flags,
with dashes in front and between the words.
"""

import warnings
from collections.abc import Collection, Sequence


class PerceptronError(Exception):
    """The base of all errors whose message names the cause and the remedy."""

    exit_status = 2


class InputError(PerceptronError, ValueError):
    """A file, value or option cannot be used."""


class ToolError(PerceptronError):
    """An outside program or a device is missing, or failed."""


class GoalError(PerceptronError):
    """An error for a request that was valid, but whose goal could not be reached."""

    exit_status = 1


class CircuitError(PerceptronError):
    """The circuit differs from the bit-exact model, gave unknown bits, or stopped answering."""

    exit_status = 3


class DataWarning(UserWarning):
    """A warning that the data can be used, but may not mean what the user thinks."""


def warn(message: str) -> None:
    """Issue a `DataWarning`."""
    warnings.warn(message, DataWarning, stacklevel=4)


def check_choice(option: str, value: object, choices: Sequence[str]) -> None:
    """Refuse an option's value unless it is one of the choices."""
    if value not in choices:
        raise InputError(f"`{option}` cannot be {value!r}. Choose from: {', '.join(choices)}.")


def keyword(option: str, value: object) -> str:
    """Write an option with its value for a message, as in `scale='standard'`."""
    shown = value if isinstance(value, int | float) else str(value)
    return f"`{option}={shown!r}`"


def plural(count: int, noun: str, nouns: str | None = None) -> str:
    """Write a count with its noun, such as "1 row" or "1,200 rows"."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {nouns or noun + 's'}"


def refuse(options: Collection[str], reason: str) -> None:
    """Raise an `InputError` if `options` holds any names of options that are not allowed.

    The message is the first name in alphabetical order, followed by `reason`.
    """
    if options:
        raise InputError(f"`{min(options)}` {reason}")
