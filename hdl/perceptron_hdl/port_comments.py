"""What an export says beside the standard ports, in whichever module they appear."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .ports import port_list


def standard_meanings(arguments: Mapping[str, Any]) -> dict[str, str]:
    """Each port's meaning and, for a number, its format in the `design` among the arguments."""
    meanings = {"clk": "The clock", "reset": "Synchronous, active high"}
    design = arguments.get("design")
    if design is None:
        return meanings
    formats = {
        "sample_data": design.input_format,
        "result_score": design.score_format,
        "weight_data": design.weight_format,
        "weight_value": design.weight_format,
    }
    for port in port_list(design):
        form = f" ({formats[port.name]})" if port.name in formats else ""
        meanings.setdefault(port.name, port.about + form)
    return meanings
