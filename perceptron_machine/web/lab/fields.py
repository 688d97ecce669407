"""Converts between options and the lab's form fields, and names those fields in messages."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from typing import Any, Literal, get_args, get_origin

from perceptron_model.errors import InputError
from perceptron_model.examples import Example, Pictures

from ...options import CircuitOptions, Options, declared
from ...spelling import KEYWORD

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
CSV_LABELS = {
    "label": "Label",
    "drop": "Leave out",
    "positive": "Positive class",
    "header": "Header row",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "missing": "Missing cells",
}
"""The options that the dialog of Open CSV has a field for."""
DEFAULTS = {name: str(declared(Options)[name][1].default).removesuffix(".0") for name in LABELS}
"""The text that each option stands for where a command leaves it out."""
DEFAULTS |= {"input_format": "", "weight_format": ""}  # these are chosen to suit the dots


def describe_field(name: str) -> dict[str, Any]:
    """Return what the page needs to make the field for an option."""
    kind, option = declared(Options)[name]
    first = get_args(kind)[0]
    return {
        "name": name,
        "label": LABELS[name],
        "group": "circuit" if name in declared(CircuitOptions) else "rule",
        "help": option.help,
        "default": DEFAULTS[name],
        "choices": get_args(first) if get_origin(first) is Literal else [],
    }


def as_texts(options: Mapping[str, Any]) -> dict[str, str]:
    """Return the options that have a field, as the texts that their fields would hold."""
    return {
        name: ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
        for name, value in options.items()
        if name in LABELS and value is not None
    }


def example_texts(example: Example | Pictures) -> dict[str, str]:
    """Return an example's options as texts, but not its passes, which the lab chooses itself."""
    return as_texts(example.settings | {"max_passes": None})


def as_options(texts: Mapping[str, str]) -> dict[str, Any]:
    """Convert the texts in the page's form fields to options.

    An option that has no field is refused, as it could name a file on this computer.
    """
    options: dict[str, Any] = {}
    for name, typed in texts.items():
        if name not in LABELS:
            raise InputError(f"The lab has no setting {name!r}. Choose an example.")
        text = typed.strip().replace("−", "-")
        is_whole = get_args(declared(Options)[name][0]) == (int, type(None))
        try:
            if text:
                options[name] = int(text) if is_whole else text
        except ValueError:
            raise InputError(f"`{name}` needs a whole number, not {text!r}.") from None
    return options


def page_message(message: str) -> dict[str, str | None]:
    """Reword a message for the page. Return its text, and the first form field that it names.

    An option is called by its field's label. Advice on an option that has no field is left out.
    """
    labels = LABELS | CSV_LABELS

    def spelt(found: re.Match[str]) -> str:
        option, value = found.groups()
        name = f"“{labels.get(option, option)}”"
        value = {"True": "'yes'", "False": "'no'"}.get(value, value)
        return name if value is None else f"{name} {ast.literal_eval(value)}"

    def can_be_followed(advice: str) -> bool:
        return all(found[1] in labels for found in KEYWORD.finditer(advice))

    cause, *advice = re.split(r"(?<=\.) (?=[A-Z`])", message)
    text = " ".join([cause, *filter(can_be_followed, advice)])
    fields = (found[1] for found in KEYWORD.finditer(message) if found[1] in LABELS)
    return {"text": KEYWORD.sub(spelt, text).replace("`", ""), "field": next(fields, None)}
