"""What an export says beside the standard ports, in whichever module they appear."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from perceptron_model.formats import Format

from .ports import port_list


def standard_meanings(arguments: Mapping[str, Any]) -> dict[str, str]:
    """Each port's meaning and, for a number, its format in the `design` among the arguments."""
    meanings = {"clk": "The clock", "reset": "Synchronous, active high"}
    design = arguments.get("design")
    if design is None:
        return meanings
    formats = {
        "sample_data": str(design.input_format),
        "result_score": str(design.score_format),
        "weight_data": str(design.weight_format),
        "weight_value": str(design.weight_format),
    }
    if design.responses > 1:
        formats["result_score"] += (
            f" for each of {design.responses} units, the first in the low bits"
        )
    if design.average:
        fraction_bits = design.weight_format.fraction_bits
        wide = Format(design.value_bits - fraction_bits, fraction_bits)
        formats["weight_value"] = f"a weight or a sum, {wide}"
    for port in port_list(design):
        form = f" ({formats[port.name]})" if port.name in formats else ""
        meanings.setdefault(port.name, port.about + form)
    return meanings
