"""An export's `board` folder: the top level, its constraints, and a script that builds it."""

from __future__ import annotations

import shlex
from typing import Any

from perceptron_hdl.board.top import LEDS, MODULE
from perceptron_model.errors import InputError, keyword
from perceptron_sim.board import board_sources
from perceptron_sim.sources import Language
from perceptron_sim.synthesis.yosys import FATAL_WARNINGS, script
from perceptron_sim.templates import render

from .catalog import VENDOR_TOOLS
from .constraints import SUFFIXES, constraints, timing_constraints
from .fitting import Top
from .flow import FAMILIES, packer_arguments, router_arguments

FOLDER = "board"
GENERATED = {f"{MODULE}.v", f"{MODULE}.vhd", "build.sh", "build.tcl", "synthesis.ys", "board.sdc"}
GENERATED |= {f"board.{suffix}" for suffix in SUFFIXES.values()}
COMMANDS = {"xilinx": "vivado -mode batch -source board/build.tcl"}
VENDOR_BITSTREAMS = {"xilinx": "perceptron.bit", "intel": "perceptron.svf"}


def project_files(top: Top, lang: Language) -> dict[str, str]:
    """The files by their paths in the export. None of them holds a word of the user's data."""
    board, design = top.board, top.design
    if lang != "verilog" and board.family not in VENDOR_TOOLS:
        raise InputError(
            f"The {board.title} is built with Yosys, which reads Verilog. Leave out "
            f"{keyword('lang', lang)}, or `board`."
        )
    *machine, own = sources = board_sources(design, top.config, lang)
    pins, bitstream = f"board.{SUFFIXES[board.family]}", _bitstream(top)
    files = {own: sources[own], pins: constraints(board, board.pins)}
    hdl = [*(f"../{name}" for name in machine), own]
    values = {"board": board, "module": MODULE, "hdl": hdl, "lang": lang, "bitstream": bitstream}
    if board.family == "xilinx":
        files["build.tcl"] = render("export/vivado.tcl", design, **values)
    elif board.family == "intel":
        files[pins] += render("export/quartus.qsf", design, **values)
        files["board.sdc"] = "\n".join(timing_constraints(board, board.pins))
        files["board.sdc"] += "\nderive_clock_uncertainty\n"
        files["build.sh"] = render("export/quartus.sh", design, **values)
    else:
        family = FAMILIES[board.family]
        files["synthesis.ys"] = script(
            sorted(sources), MODULE, board.family, board.dsp, "perceptron"
        )
        steps = [
            ["yosys", "-q", *FATAL_WARNINGS, "synthesis.ys"],
            [family.router, *router_arguments(board)],
            [family.packer, *packer_arguments(board, bitstream)],
        ]
        lines = list(map(shlex.join, steps))
        files["build.sh"] = render("export/build.sh", design, pins=pins, steps=lines, **values)
    return {f"{FOLDER}/{name}": text for name, text in files.items()}


def project_facts(top: Top) -> dict[str, Any]:
    """What the export's README says of the board."""
    board = top.board
    return {
        "top": top,
        "board": board,
        "leds": LEDS,
        "command": COMMANDS.get(board.family, "sh board/build.sh"),
        "bitstream": f"{FOLDER}/{_bitstream(top)}",
        "vendor": VENDOR_TOOLS.get(board.family),
    }


def _bitstream(top: Top) -> str:
    family = top.board.family
    return VENDOR_BITSTREAMS.get(family) or f"perceptron.{FAMILIES[family].suffix}"
