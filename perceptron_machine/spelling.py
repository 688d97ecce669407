"""Turns Python keywords such as `max_passes` into command-line flags such as --max-passes."""

from __future__ import annotations

import ast
import re
import shlex
from collections.abc import Collection, Mapping

from .options import Options, declared

KEYWORD = re.compile(
    r"""`([a-z_0-9]+)(?:=(True|False|-?[0-9][0-9.e+-]*|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"))?`"""
)


def flag_for(option: str) -> str:
    """Return an option's flag, such as --max-passes for `max_passes`."""
    return "--" + option.replace("_", "-")


def flag_words(option: str, value: object) -> list[str]:
    """Return the words that a user types to give the option this value."""
    if isinstance(value, bool):
        return [flag_for(option if value else f"no_{option}")]
    text = str(value)
    return [f"{flag_for(option)}={text}"] if text.startswith("-") else [flag_for(option), text]


def typed(options: Mapping[str, object]) -> str:
    """Return the text that a user types to give all of these options."""
    return " ".join(word for option in options.items() for word in flag_words(*option))


def as_flags(message: str, more_options: Collection[str] = ()) -> str:
    """Rewrite the options in a message as flags, such as `scale='standard'` as --scale standard."""

    def spelt(found: re.Match[str]) -> str:
        option, value = found.groups()
        if option not in declared(Options) and option not in more_options:
            return found[0]
        if value is None:
            return flag_for(option)
        return shlex.join(flag_words(option, ast.literal_eval(value)))

    return KEYWORD.sub(spelt, message)
