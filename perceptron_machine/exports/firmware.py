"""The C that goes with a bus: the driver, the conversion of readings, and the software twin."""

from __future__ import annotations

from typing import Any

from perceptron_hdl.bus import registers
from perceptron_hdl.bus.packets import Packets
from perceptron_hdl.bus.registers import RegisterMap, words_for
from perceptron_model.layout import Layout, Scaling
from perceptron_model.training.saved_model import layout_of
from perceptron_sim.ports.beats import timeout_clocks
from perceptron_sim.sources import bus_module

from ..learning.planning.circuits import CircuitPlan
from .readings import readings_facts
from .templates import render

PARTS = {"driver": "", "readings": "_readings", "twin": "_twin"}
"""Each template, with what its files add to the export's name."""


def firmware_names(name: str) -> dict[str, str]:
    """Each file's template, by the file's name."""
    return {
        f"{name}{ending}.{suffix}": f"c/{part}.{suffix}"
        for part, ending in PARTS.items()
        for suffix in "hc"
    }


def firmware_files(map_: RegisterMap, plan: CircuitPlan, name: str) -> dict[str, str]:
    layout, scaling, classes = _meaning(plan)
    facts: dict[str, Any] = {"name": name, "NAME": name.upper(), "classes": classes}
    facts["top"] = bus_module(name, map_.bus)
    facts["clips"] = "input_format" not in plan.chosen
    facts |= _driver_facts(map_) | _twin_facts(map_) | readings_facts(layout, scaling)
    return {
        file: render(template, map_.design, **facts)
        for file, template in firmware_names(name).items()
    }


def _meaning(plan: CircuitPlan) -> tuple[Layout, Scaling | None, tuple[str, ...]]:
    """The columns, their scaling and the classes. Without data, they have plain names."""
    if plan.model:
        return plan.model.layout, plan.model.scaling, plan.model.classes
    if plan.job:
        samples = plan.job.samples
        return layout_of(samples), samples.scaling, samples.classes
    design = plan.design
    names = tuple(f"x{j + 1}" for j in range(design.inputs))
    classes = ("-1", "1") if design.responses == 1 else tuple(map(str, range(design.responses)))
    return Layout.plain(names, "label"), None, classes


def _driver_facts(map_: RegisterMap) -> dict[str, Any]:
    return {
        "map": map_,
        "checks_inputs": map_.design.input_format.bits < map_.slot_bits,  # else C's type does
        "commands": [command.name for command in map_.commands],
        "Command": registers.Command,
        "command_meanings": registers.COMMAND_MEANINGS,
        "fields": {field.name: field for field in map_.result_fields},
        "packets": Packets(map_),
        "value_words": words_for(map_.value_bits),
        "most_polls": min(2**31 - 1, timeout_clocks(map_.design) + 4 * map_.design.inputs),
    }


def _twin_facts(map_: RegisterMap) -> dict[str, Any]:
    design = map_.design
    widest = max(design.score_format.bits, design.value_bits, design.product_bits, 62)
    count = words_for(widest + 2)  # a sum of two such numbers, and a difference of sums

    def words(value: int) -> list[str]:
        return [f"0x{value >> 32 * n & 0xFFFFFFFF:X}u" for n in range(count)]

    return {
        "wide_words": count,
        "words": words,
        "misuses": sum(event.mask for event in registers.MISUSES),
    }
