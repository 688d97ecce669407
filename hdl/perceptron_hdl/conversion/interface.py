"""The signals among a block's arguments or variables, and what each is called in HDL."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any

from myhdl import Signal, SignalType

from .signals import Wire


def is_row(value: Any) -> bool:
    """Whether this is a list or tuple of signals."""
    if not isinstance(value, list | tuple) or not value:
        return False
    return all(isinstance(item, SignalType) for item in value)


def is_bundle(value: Any) -> bool:
    """Whether this is an object, such as a `SamplePort`, that has signals as attributes."""
    if callable(value) or type(value).__module__.startswith(("myhdl", "builtins")):
        return False
    parts = getattr(value, "__dict__", {}).values()
    return any(isinstance(part, SignalType) for part in parts)


def wires_in(values: Mapping[str, Any]) -> Iterator[tuple[str, str, Wire]]:
    """Each signal, with its name in HDL and the name of the value that holds it.

    `sample.valid` is called sample_valid. `weights[0]` is called weight0, but `xs[0]` is x1
    unless `weights` is just as long, and the bias's input so among them.
    """
    weights = len(values["weights"]) if is_row(values.get("weights")) else None
    for holder, value in values.items():
        if isinstance(value, SignalType):
            yield holder, holder, value
        elif is_row(value):
            first = int(holder == "xs" and len(value) != weights)
            for number, wire in enumerate(value, first):
                yield f"{holder.removesuffix('s')}{number}", holder, wire
        elif is_bundle(value):
            for name, _, wire in wires_in(vars(value)):
                yield f"{holder}_{name}", holder, wire


def with_new_wires(value: Any) -> Any:
    """The same argument, with signals that are connected to nothing."""
    if isinstance(value, SignalType):
        return Signal(copy(value._init))
    if is_row(value):
        return tuple(map(with_new_wires, value))  # a list would become a RAM
    if is_bundle(value):
        bundle = copy(value)
        vars(bundle).update({name: with_new_wires(part) for name, part in vars(value).items()})
        return bundle
    return value


def signature(value: Any) -> str:
    """All about an argument that can shape a module."""
    if isinstance(value, SignalType):
        return f"{type(value.val).__name__} {value.min} {value.max}"
    if is_row(value):
        return repr([signature(wire) for wire in value])
    if is_bundle(value):
        return repr({name: signature(part) for name, part in vars(value).items()})
    return repr(value)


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
