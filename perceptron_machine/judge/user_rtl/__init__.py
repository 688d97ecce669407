"""Compiling and running a user's own HDL, under any simulator.

`files`, `file_list` and `sources` find the files. A `toolchain` compiles them for one simulator:
`verilog` has those for Icarus and Verilator, and `ghdl` the one for VHDL. `our_ports` is the
testbench for a design with this project's standard ports, and `pins` the one for any other.
"""

from __future__ import annotations

from perceptron_model.errors import InputError, ToolError, keyword
from perceptron_sim import tools
from perceptron_sim.tools.verilator import why_unusable

from ..timeout import Timeout
from .ghdl import Ghdl
from .sources import Sources
from .toolchain import Toolchain
from .verilog import Icarus, Verilator

TOOLCHAINS: dict[str, type[Toolchain]] = {"icarus": Icarus, "verilator": Verilator, "ghdl": Ghdl}


def check_engine(engine: str) -> None:
    """Refuse a name that is neither "auto" nor a simulator that can run a user's HDL."""
    if engine not in ("auto", *TOOLCHAINS):
        raise InputError(
            f"`rtl` cannot run with {keyword('engine', engine)}. Leave out `engine`, or choose "
            f"from: {', '.join(TOOLCHAINS)}."
        )


def choose_toolchain(engine: str, sources: Sources, timeout: Timeout) -> Toolchain:
    """Return the `Toolchain` for the simulator `engine`, having checked that it is installed.

    "auto" chooses by the language. For Verilog it prefers the simulator Icarus, which starts at
    once and can show unknown bits.
    """
    check_engine(engine)
    if engine == "auto" and sources.language == "vhdl":
        engine = "ghdl"
    elif engine == "auto":
        engine = "icarus" if tools.find("iverilog") or why_unusable() else "verilator"
    kind = TOOLCHAINS[engine]
    if kind.language != sources.language:
        written = "VHDL" if sources.language == "vhdl" else "Verilog"
        raise InputError(
            f"{sources.name} is {written}, which {keyword('engine', engine)} cannot run. "
            "Leave out `engine`."
        )
    for program in kind.programs:
        tools.require(program)
    if kind is Verilator and (obstacle := why_unusable()):
        raise ToolError(obstacle)
    return kind(sources, timeout)
