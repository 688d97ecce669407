"""An export's `board` folder: the top level, its constraints, and a script that builds it."""

from __future__ import annotations

import re
import shlex
from typing import Any

from perceptron_hdl.board import top as top_level
from perceptron_hdl.board.top import LEDS
from perceptron_model.errors import InputError, keyword
from perceptron_sim.sources import Language, generate, machine_source
from perceptron_sim.synthesis.yosys import FATAL_WARNINGS, script

from .catalog import VENDOR_TOOLS
from .constraints import SUFFIXES, constraints, timing_constraints
from .fitting import Top
from .flow import FAMILIES, packer_arguments, router_arguments
from .templates import render

COMMANDS = {"xilinx": "vivado -mode batch -source {}/build.tcl"}
VENDOR_BITSTREAMS = {"xilinx": "bit", "intel": "svf"}
MACHINE_INSTANCE = re.compile(r"(?<=work\.)perceptron\b|\bperceptron(?= \w+ \($)", re.MULTILINE)


def folder_for(name: str) -> str:
    """Exports that share a folder each have their own for a board."""
    return "board" if name == "perceptron" else f"{name}_board"


def generated_files(name: str) -> set[str]:
    """The paths that a project may have in an export, for any board."""
    files = {f"{name}_board.v", f"{name}_board.vhd", "build.sh", "build.tcl", "synthesis.ys"}
    files |= {f"board.{suffix}" for suffix in (*SUFFIXES.values(), "sdc")}
    return {f"{folder_for(name)}/{file}" for file in files}


def project_files(top: Top, lang: Language, name: str) -> dict[str, str]:
    """The files by their paths in the export."""
    board, design = top.board, top.design
    if lang != "verilog" and board.family not in VENDOR_TOOLS:
        raise InputError(
            f"The {board.title} is built with Yosys, which reads Verilog. Leave out "
            f"{keyword('lang', lang)}, or `board`."
        )
    module, machine = f"{name}_board", machine_source(design, lang, name)
    *_, own = around = generate(top_level.top, design, top.config, name=module, lang=lang)
    pins, bitstream = f"board.{SUFFIXES[board.family]}", _bitstream(top, name)
    files = {own: MACHINE_INSTANCE.sub(name, around[own]), pins: constraints(board, board.pins)}
    hdl = [*(f"../{file}" for file in machine), own]
    values = {"board": board, "module": module, "hdl": hdl, "lang": lang, "bitstream": bitstream}
    values["circuit"] = name
    if board.family == "xilinx":
        files["build.tcl"] = render("vivado.tcl", design, **values)
    elif board.family == "intel":
        files[pins] += render("quartus.qsf", design, **values)
        files["board.sdc"] = "\n".join(timing_constraints(board, board.pins))
        files["board.sdc"] += "\nderive_clock_uncertainty\n"
        files["build.sh"] = render("quartus.sh", design, **values)
    else:
        family = FAMILIES[board.family]
        files["synthesis.ys"] = script(
            sorted([*machine, own]), module, board.family, board.dsp, name, board.uses_spram(design)
        )
        steps = [
            ["yosys", "-q", *FATAL_WARNINGS, "synthesis.ys"],
            [family.router, *router_arguments(board)],
            [family.packer, *packer_arguments(board, bitstream)],
        ]
        lines = list(map(shlex.join, steps))
        files["build.sh"] = render("build.sh", design, pins=pins, steps=lines, **values)
    return {f"{folder_for(name)}/{file}": text for file, text in files.items()}


def project_facts(top: Top, name: str) -> dict[str, Any]:
    """What the export's README says of the board."""
    board, folder = top.board, folder_for(name)
    return {
        "folder": folder,
        "top": top,
        "board": board,
        "leds": LEDS,
        "command": COMMANDS.get(board.family, "sh {}/build.sh").format(folder),
        "bitstream": f"{folder}/{_bitstream(top, name)}",
        "vendor": VENDOR_TOOLS.get(board.family),
    }


def _bitstream(top: Top, name: str) -> str:
    family = top.board.family
    return f"{name}.{VENDOR_BITSTREAMS.get(family) or FAMILIES[family].suffix}"
