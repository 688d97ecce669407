"""Works out a module's interface: its ports from a block's arguments, its comments from
docstrings.
"""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any

from myhdl import Signal, SignalType

from .signals import Wire


def is_row(value: Any) -> bool:
    """Return whether a value is a list or tuple of signals."""
    if not isinstance(value, list | tuple) or not value:
        return False
    return all(isinstance(item, SignalType) for item in value)


def is_bundle(value: Any) -> bool:
    """Return whether a value is an object, such as a `SamplePort`, with signals as attributes."""
    if callable(value) or type(value).__module__.startswith(("myhdl", "builtins")):
        return False
    parts = getattr(value, "__dict__", {}).values()
    return any(isinstance(part, SignalType) for part in parts)


def wires_in(values: Mapping[str, Any]) -> Iterator[tuple[str, str, Wire]]:
    """Yield each signal in a block's arguments, as (its name in HDL, the argument's name, the
    signal).

    `sample.valid` is named sample_valid, and `weights[0]` weight0. `xs[0]` is named x1, as inputs
    count from 1. But if `xs` is as long as `weights`, it starts with the bias's input, x0.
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
    """Return a copy of an argument in which every signal is new, and connected to nothing."""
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
    """Describe a block's argument as text, giving a signal by its type and range alone.

    Two calls whose arguments have the same descriptions can share one module.
    """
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


def _docstring(thing: Any, values: Mapping[str, Any]) -> str:
    """Return a docstring with its fields, such as {design.weight_format}, filled in from
    `values`.
    """
    text = inspect.cleandoc(thing.__doc__ or "") + "\n"
    return _FIELD.sub(lambda field: field[0].format_map(values), text)


def comment(function: Any, values: Mapping[str, Any]) -> str:
    """Return a module's comment, which is its block's docstring without the list of ports."""
    return _PORTS.sub("", _docstring(function, values)).strip()


def heading(function: Any, values: Mapping[str, Any]) -> str:
    """Return the first paragraph of a block's docstring, as a comment for the HDL.

    An argument in backticks becomes its signal's name, or its value.
    """

    def in_hdl(argument: re.Match[str]) -> str:
        value = values.get(argument[1])
        if type(value) is int:
            return str(value)
        return getattr(value, "_name", None) or argument[1]

    return re.sub(r"`(\w+)`", in_hdl, comment(function, values).split("\n\n")[0])


def _listed(thing: Any, values: Mapping[str, Any]) -> dict[str, str]:
    """Return the meanings that a docstring lists under `Ports:`, by each port's name in HDL."""
    entries = _ENTRY.findall("".join(_PORTS.findall(_docstring(thing, values))))
    return {
        name.replace(".", "_"): " ".join(meaning.split()).removesuffix(".")
        for names, meaning in entries
        for name in names.split(", ")
    }


def meanings(
    function: Any, values: Mapping[str, Any], standard: Mapping[str, str]
) -> dict[str, str]:
    """Return the comment to write beside each port of a module, by the port's name.

    A comment comes from the `Ports:` list in the block's docstring. Failing that, it comes from the
    docstring of the class that groups the signal, and then from the defaults in `standard`.
    """
    own, found = _listed(function, values), {}
    for port, holder, _ in wires_in(values):
        value = values[holder]
        if is_bundle(value):
            # `standard` goes by class: it has `valid` of any `SamplePort` as sample_valid.
            part, kind = port.removeprefix(f"{holder}_"), type(value).__name__.removesuffix("Port")
            usual = _listed(type(value), values).get(part) or standard.get(f"{kind.lower()}_{part}")
        else:
            usual = standard.get(port)
        found[port] = own.get(port) or own.get(holder) or usual or ""
    return found
