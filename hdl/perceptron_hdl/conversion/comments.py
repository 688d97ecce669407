"""A module's comment and its ports' meanings, from docstrings."""

from __future__ import annotations

import inspect
import re
from collections.abc import Mapping
from typing import Any

from .arguments import is_bundle, wires_in

_PORTS = re.compile(r"^Ports:.*\n((?: {4}.*\n)+)", re.MULTILINE)
_ENTRY = re.compile(r"^ {4}([\w., ]+): (.*\n(?: {5}.*\n)*)", re.MULTILINE)
_FIELD = re.compile(r"\{[a-z][\w.]*\}")
_SETTING = re.compile(r"`(design\.\w+)`")


def _docstring(thing: Any, values: Mapping[str, Any]) -> str:
    """With fields such as {design.weight_format} filled in, and numbers such as `design.lanes`."""

    def number(setting: re.Match[str]) -> str:
        value = getattr(values.get("design"), setting[1].removeprefix("design."), None)
        return str(value) if type(value) is int else setting[0]

    text = inspect.cleandoc(thing.__doc__ or "") + "\n"
    return _FIELD.sub(lambda field: field[0].format_map(values), _SETTING.sub(number, text))


def comment(function: Any, values: Mapping[str, Any]) -> str:
    """The docstring without its list of ports."""
    return _PORTS.sub("", _docstring(function, values)).strip()


def heading(function: Any, values: Mapping[str, Any]) -> str:
    """The first paragraph. An argument in backticks becomes its signal's name, or its value."""

    def in_hdl(argument: re.Match[str]) -> str:
        value = values.get(argument[1])
        return str(value) if type(value) is int else getattr(value, "_name", None) or argument[1]

    return re.sub(r"`(\w+)`", in_hdl, comment(function, values).split("\n\n")[0])


def _listed(thing: Any, values: Mapping[str, Any]) -> dict[str, str]:
    entries = _ENTRY.findall("".join(_PORTS.findall(_docstring(thing, values))))
    return {
        name.replace(".", "_"): " ".join(meaning.split()).removesuffix(".")
        for names, meaning in entries
        for name in names.split(", ")
    }


def meanings(
    function: Any, values: Mapping[str, Any], standard: Mapping[str, str]
) -> dict[str, str]:
    """What each port means, as the block says, or else its bundle's class, or else `standard`.

    There, `valid` of a `SamplePort` is found as sample_valid, whatever the argument is called.
    """
    own, found = _listed(function, values), {}
    for port, holder, _ in wires_in(values):
        value = values[holder]
        if is_bundle(value):
            part, kind = port.removeprefix(f"{holder}_"), type(value).__name__.removesuffix("Port")
            usual = _listed(type(value), values).get(part) or standard.get(f"{kind.lower()}_{part}")
        else:
            usual = standard.get(port)
        found[port] = own.get(port) or own.get(holder) or usual or ""
    return found
