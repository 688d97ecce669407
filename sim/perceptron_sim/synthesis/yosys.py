"""Runs Yosys, the tool that turns Verilog into gates, and avoids its steps that go wrong."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from perceptron_model.errors import ToolError

from .. import tools

FATAL_WARNINGS = ("-e", "Driver-driver conflict")
"""These options make an error of the warning that Yosys gives before it deletes mangled logic."""

# `synth_ice40 -dsp` also packs adders and a second product register into the DSP. It gets adders
# wider than 32 bits wrong, and loses that register. These steps show it only the multipliers and
# the registers next to them.
_ICE40_MULTIPLIERS = (
    "opt_expr",
    "opt_clean",
    "opt -nodffe -nosdff",
    "fsm",
    "opt",
    "wreduce",
    "peepopt",
    "opt_clean",
    "memory_dff",
    "wreduce t:$mul",
    "techmap -map +/mul2dsp.v -map +/ice40/dsp_map.v -D DSP_A_MAXWIDTH=16 -D DSP_B_MAXWIDTH=16 "
    "-D DSP_A_MINWIDTH=2 -D DSP_B_MINWIDTH=2 -D DSP_Y_MINWIDTH=11 -D DSP_NAME=$__MUL16X16",
    "opt_expr -fine a:mul2dsp",
    "wreduce a:mul2dsp",
    "setattr -unset mul2dsp a:mul2dsp",
    "opt_clean",
    "ice40_dsp t:SB_MAC16 %ci2:+[A,B,Q] t:SB_MAC16 %co2:+[O,D] %u t:$add %d t:$mux %d",
    "chtype -set $mul t:$__soft_mul",
)


def script(
    files: Sequence[str],
    top: str,
    family: str,
    dsp: bool = True,
    apart: str | None = None,
    spram: bool = False,
) -> str:
    """Return the Yosys script that synthesizes Verilog `files` into gates, as netlist.json.

    `family` is the kind of FPGA: `ice40`, `ecp5` or `gowin`. `dsp` allows its built-in multipliers.
    The module named by `apart` is not merged with the rest, so it can be measured or simulated
    alone. `spram` puts any single-port RAM, however small, into an iCE40 UltraPlus's large RAMs.
    """
    steps = [f"read_verilog {' '.join(files)}"]
    if apart:
        steps.append(f"setattr -mod -set keep_hierarchy 1 {apart}")
    if spram:
        steps.append('setattr -set ram_style "huge" *_single_port_ram/m:*')
    synth = f"synth_{family} -top {top}"
    if family == "ice40" and dsp:
        steps += [f"{synth} -run :coarse", *_ICE40_MULTIPLIERS, f"{synth} -run coarse:"]
    elif family == "ice40":
        steps.append(synth)
    else:
        multipliers = "" if dsp else " -nodsp"
        # On Gowin, wide LUTs double the area and gain no speed.
        luts = " -nowidelut" if family == "gowin" else ""
        steps.append(synth + multipliers + luts)
    return "\n".join([*steps, "write_json netlist.json", ""])


def synthesize(
    sources: Mapping[str, str],
    top: str,
    family: str,
    dsp: bool = True,
    apart: str | None = None,
    spram: bool = False,
) -> Path:
    """Synthesize Verilog files, and return a cached folder with netlist.json and netlist.v."""
    steps = script(sorted(sources), top, family, dsp, apart, spram)
    # One wire per net: simulators are several times faster without wide, bit-driven buses.
    steps += "opt_clean -purge\nsplitnets\nwrite_verilog -noattr netlist.v\n"
    return run_yosys("netlist", sources, steps, ["netlist.json", "netlist.v"])


def run_yosys(
    kind: str, files: Mapping[str, str], steps: str, outputs: Sequence[str], yosys: str = "yosys"
) -> Path:
    """Run a Yosys script on some files, and return a cached folder with the `outputs` it wrote."""

    def make(entry: Path) -> None:
        with tools.scratch({**files, "steps.ys": steps}) as folder:
            for name in outputs:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (entry / name).parent.mkdir(parents=True, exist_ok=True)
            printed = tools.run(yosys, ["-q", *FATAL_WARNINGS, "steps.ys"], folder).stdout
            for name in outputs:
                (entry / name).write_bytes(product(folder / name, "Yosys", printed))

    texts = [files[name] for name in sorted(files)]
    return tools.cached(kind, [tools.identity(yosys), steps, *texts], make)


def product(path: Path, tool: str, printed: str) -> bytes:
    """Return the bytes of a file that a tool should have written, or raise `ToolError`.

    Some tools report success without writing it. The error quotes the end of what was `printed`.
    """
    if not path.is_file() or not path.stat().st_size:
        raise ToolError(f"{tool} wrote no {path.name}:\n{tools.tail(printed)}")
    return path.read_bytes()


def ice40_cells() -> str:
    """Return Verilog that simulates the building blocks of an iCE40 FPGA, from Yosys's library."""
    folder = run_yosys("cells", {}, "write_file cells.v +/ice40/cells_sim.v", ["cells.v"])
    return "`define NO_ICE40_DEFAULT_ASSIGNMENTS\n" + (folder / "cells.v").read_text("utf-8")
