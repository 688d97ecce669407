"""The options that the page offers as fields, and messages in the page's words."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from typing import Any, Literal, get_args, get_origin

from perceptron_model.errors import InputError

from ...options import CircuitOptions, Options, declared
from ...spelling import KEYWORD, flag_for

LABELS = {
    "rate": "Rate",
    "margin": "Margin",
    "tie": "Tie rule",
    "order": "Order",
    "max_passes": "Most passes",
    "seed": "Seed",
    "init": "Start",
    "input_format": "Input format",
    "weight_format": "Weight format",
    "rounding": "Rounding",
    "overflow": "Overflow",
}
DEFAULTS = {
    name: ""
    if name.endswith("_format")
    else str(declared(Options)[name][1].default).removesuffix(".0")
    for name in LABELS
}
"""As a field would hold them. An empty format is chosen to suit the dots."""


def describe_fields() -> list[dict[str, Any]]:
    """What the page needs to make each field."""
    fields = []
    for name, label in LABELS.items():
        kind, option = declared(Options)[name]
        first = get_args(kind)[0]
        fields.append(
            {
                "name": name,
                "label": label,
                "group": "circuit" if name in declared(CircuitOptions) else "rule",
                "help": option.help,
                "default": DEFAULTS[name],
                "choices": get_args(first) if get_origin(first) is Literal else [],
            }
        )
    return fields


def as_texts(options: Mapping[str, Any]) -> dict[str, str]:
    """Those of the options that have a field, as it would hold them."""
    return {
        name: ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
        for name, value in options.items()
        if name in LABELS and value is not None
    }


def as_options(texts: Mapping[str, str]) -> dict[str, Any]:
    """The fields that are filled in. No other option gets through: some would name a file."""
    options: dict[str, Any] = {}
    for name, typed in texts.items():
        if name not in LABELS:
            raise InputError(f"The lab has no setting {name!r}. Choose an example.")
        if text := typed.strip().replace("−", "-"):
            is_whole = get_args(declared(Options)[name][0]) == (int, type(None))
            options[name] = _whole(name, text) if is_whole else text
    return options


def _whole(name: str, text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise InputError(f"`{name}` needs a whole number, not {text!r}.") from None


def field_of(message: str) -> str | None:
    """The first field that a message names."""
    return next((found[1] for found in KEYWORD.finditer(message) if found[1] in LABELS), None)


def in_words(message: str) -> str:
    """The message with each field under its label, and any other option as the command's flag."""

    def spelt(found: re.Match[str]) -> str:
        option, value = found.groups()
        name = f"“{LABELS[option]}”" if option in LABELS else flag_for(option)
        return name if value is None else f"{name} {ast.literal_eval(value)}"

    return KEYWORD.sub(spelt, message).replace("`", "")
