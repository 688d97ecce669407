"""The sample, result and weight ports, which every core and layer has.

Each port is a *bundle*: an object whose attributes are signals. Bundles are plain classes, as MyHDL
cannot convert named tuples or classes with slots. `port_list` describes the same signals for an
export.

docs/circuit.md gives the rules of the ports' handshakes, and `latency.py` counts their clocks.
"""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from typing import Any, TypeVar

from perceptron_model.design import Design
from perceptron_model.formats import Format

from .wires import Wire, bit, is_signed, signed, unsigned


class SamplePort:
    """The signals on which samples enter a circuit. Each transfer on them is called a *beat*."""

    def __init__(self, design: Design) -> None:
        self.valid, self.ready = bit(), bit()
        self.data = unsigned(design.beat_bits)
        self.target = bit() if design.responses == 1 else unsigned(design.class_bits)
        self.learn = bit()


class ResultPort:
    """The signals on which results leave a circuit, one for each sample and in order."""

    def __init__(self, design: Design) -> None:
        units, score_bits = design.responses, design.score_format.bits
        self.valid, self.ready = bit(), bit()
        self.score = signed(score_bits) if units == 1 else unsigned(units * score_bits)
        self.prediction = bit() if units == 1 else unsigned(design.class_bits)
        self.corrected = bit() if units == 1 else unsigned(units)
        self.overflow = bit() if units == 1 else unsigned(units)


class WeightPort:
    """The signals that load or read one weight at a time. A read's `value` holds while `done`."""

    def __init__(self, design: Design) -> None:
        self.valid, self.ready, self.write = bit(), bit(), bit()
        self.address = unsigned(design.address_bits)
        self.data = signed(design.weight_format.bits)
        self.done = bit()
        self.value = signed(design.value_bits)


Bundle = TypeVar("Bundle", SamplePort, ResultPort, WeightPort)


def rewired(bundle: Bundle, **wires: Wire) -> Bundle:
    """Return a copy of a port with the same signals, except for those that `wires` replaces by
    name.
    """
    other = copy(bundle)
    vars(other).update(wires)
    return other


@dataclass(frozen=True)
class Port:
    """A description of one port of an exported module. `about` says what the port means."""

    name: str
    is_input: bool
    bits: int
    signed: bool
    is_bit: bool
    about: str


_MEANINGS = {
    "clk": (True, "The clock; everything happens at its rising edge"),
    "reset": (True, "Synchronous, active high"),
    "sample_valid": (True, "A beat of a sample is offered"),
    "sample_ready": (False, "The beat is taken"),
    "sample_data": (True, "The beat's inputs, the first in the low bits"),
    "sample_target": (True, "The right class, if learning; of two, 1 is the positive one"),
    "sample_learn": (True, "1 corrects a mistake, 0 only predicts"),
    "result_valid": (False, "A result is offered"),
    "result_ready": (True, "The result is taken"),
    "result_score": (False, "The score, before any correction"),
    "result_prediction": (False, "The class that the score gives"),
    "result_corrected": (False, "The weights were corrected"),
    "result_overflow": (False, "A weight left its range in that correction"),
    "weight_valid": (True, "A load or a read is requested"),
    "weight_ready": (False, "The request is taken"),
    "weight_write": (True, "1 loads, 0 reads"),
    "weight_address": (True, "Which weight; 0 is the bias"),
    "weight_data": (True, "The value to load"),
    "weight_done": (False, "High for one clock to answer a read"),
    "weight_value": (False, "The value read; 0 past the last weight"),
}
"""This table says of each standard port whether it is an input, and what it means."""
_FOR_LEARNING = "sample_target", "sample_learn", "result_corrected", "result_overflow", "weight_"


def wires_by_name(
    clk: Wire, reset: Wire, sample: SamplePort, result: ResultPort, weight: WeightPort
) -> dict[str, Wire]:
    """Return all of these ports' signals by their names in an export, such as `sample_valid`."""
    found = {"clk": clk, "reset": reset}
    for prefix, bundle in (("sample", sample), ("result", result), ("weight", weight)):
        found |= {f"{prefix}_{name}": wire for name, wire in vars(bundle).items()}
    return found


def port_list(design: Design, learns: bool = True) -> list[Port]:
    """Describe the ports of a design's exported module, in order.

    A circuit that only predicts lacks those for learning.
    """
    wires = wires_by_name(bit(), bit(), SamplePort(design), ResultPort(design), WeightPort(design))
    ports = []
    for name, (is_input, about) in _MEANINGS.items():
        wire = wires[name]
        is_bit = isinstance(wire.val, bool)
        if learns or not name.startswith(_FOR_LEARNING):
            ports.append(Port(name, is_input, len(wire), is_signed(wire), is_bit, about))
    return ports


def standard_meanings(arguments: Mapping[str, Any]) -> dict[str, str]:
    """Return the comment for each standard port of a module that has these arguments.

    If a `design` is among the arguments, the comment on a number also gives its format.
    """
    meanings = {"clk": "The clock", "reset": "Synchronous, active high"}
    design = arguments.get("design")
    if design is None:
        return meanings
    formats = {
        "sample_data": str(design.port_format),
        "result_score": str(design.score_format),
        "weight_data": str(design.weight_format),
        "weight_value": str(design.weight_format),
    }
    if design.responses > 1:
        units = design.responses
        formats["result_score"] += f" for each of {units} units, the first in the low bits"
    if design.average:
        fraction_bits = design.weight_format.fraction_bits
        wide = Format(design.value_bits - fraction_bits, fraction_bits)
        formats["weight_value"] = f"a weight or a sum, {wide}"
    for port in port_list(design):
        form = f" ({formats[port.name]})" if port.name in formats else ""
        meanings.setdefault(port.name, port.about + form)
    return meanings
