"""What an export gains with a bus: the top module, the register map in SystemRDL, and the C."""

from __future__ import annotations

from typing import Any, get_args

from perceptron_hdl.bus.packets import Packets
from perceptron_hdl.bus.registers import COMMAND_MEANINGS, Bus, Command, RegisterMap
from perceptron_model.design import Design
from perceptron_sim.sources import bus_module, bus_source
from perceptron_sim.testbench.files import SUFFIXES

from ..learning.planning.circuits import CircuitPlan
from .firmware import firmware_files, firmware_names
from .header import circuit_header, marked
from .request import Request
from .templates import render

TITLES = {"wishbone": "Wishbone", "axi-lite": "AXI4-Lite", "axi-stream": "AXI4-Stream"}


def register_map(request: Request, design: Design) -> RegisterMap | None:
    return RegisterMap(design, request.bus, not request.predict_only) if request.bus else None


def bus_file_names(name: str) -> set[str]:
    """The files that an export may have for any bus. A later export removes those it has not."""
    modules = [bus_module(name, bus) for bus in get_args(Bus)]
    tops = {f"{module}.{suffix}" for module in modules for suffix in SUFFIXES.values()}
    return tops | {f"{name}.rdl", *firmware_names(name)}


def bus_files(request: Request, plan: CircuitPlan, registers: RegisterMap) -> dict[str, str]:
    """The files by name. Each must be among the `bus_file_names`."""
    design, name = registers.design, request.name
    files = bus_source(registers, request.lang, name)
    files[f"{name}.rdl"] = render("registers.rdl", design, bus=bus_facts(request, registers))
    files |= firmware_files(registers, plan, name)
    header = circuit_header(request, design)
    return {file: marked(file, text, *header) for file, text in files.items()}


def bus_facts(request: Request, registers: RegisterMap) -> dict[str, Any]:
    """What the templates say of the bus."""
    module = bus_module(request.name, registers.bus)
    return {
        "title": TITLES[registers.bus],
        "module": module,
        "file": f"{module}.{SUFFIXES[request.lang]}",
        "map": registers,
        "Command": Command,
        "commands": {command: COMMAND_MEANINGS[command] for command in registers.commands},
        "packets": Packets(registers),
    }
