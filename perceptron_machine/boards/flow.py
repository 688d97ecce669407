"""Runs the open FPGA tools, and reads their reports.

Yosys turns Verilog into a netlist, nextpnr places and routes that, and a packer makes the
bitstream. The result of each step is cached.
"""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from perceptron_hdl.board.harness import INSTANCE
from perceptron_hdl.latency import latencies
from perceptron_hdl.predictor import predictor_latencies
from perceptron_model.design import Design
from perceptron_model.errors import GoalError, InputError, ToolError
from perceptron_sim import tools
from perceptron_sim.synthesis.yosys import product, synthesize

from .catalog import VENDOR_TOOLS, Board, Pin
from .templates import fill

Steps = Callable[[str], None]
"""A function that is given a line of text about each step, as the step starts."""

MULTIPLIER_NS = 11.0
"""The delay through an iCE40 DSP with no registers, which nextpnr leaves out."""

RESOURCES = {
    "logic cells": ("ICESTORM_LC", "TRELLIS_COMB", "LUT4"),
    "block RAMs": ("ICESTORM_RAM", "DP16KD", "BSRAM"),
    "DSPs": ("ICESTORM_DSP", "MULT18X18D", "MULT18X18", "MULT9X9", "MULT36X36"),
    "single-port RAMs": ("ICESTORM_SPRAM",),
    "flip-flops": ("TRELLIS_FF", "DFF"),
}
"""The names that nextpnr has for each resource of a chip: iCE40's, ECP5's, and then Gowin's."""


@dataclass(frozen=True)
class FamilyTools:
    """The programs that build for one chip family, and the names of their files."""

    router: str
    packer: str
    constraints: str
    routed: str
    suffix: str


TOOLCHAINS = {
    "ice40": FamilyTools("nextpnr-ice40", "icepack", "board.pcf", "routed.asc", "bin"),
    "ecp5": FamilyTools("nextpnr-ecp5", "ecppack", "board.lpf", "routed.config", "bit"),
    "gowin": FamilyTools(
        "nextpnr-himbaechel-gowin", "gowin_pack", "board.cst", "routed.json", "fs"
    ),
}


class DoesNotFit(GoalError):
    """The error for a circuit that is too large for its chip. The message gives the amounts.

    `lacking` names the resources that ran out, as `RESOURCES` does.
    """

    def __init__(self, message: str, lacking: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.lacking = lacking


@dataclass(frozen=True)
class Resources:
    """Counts of an FPGA's logic cells, block RAMs, multipliers (`dsps`) and single-port RAMs.

    In the ECP5 and Gowin families, a logic cell is a four-input look-up table.
    """

    logic_cells: int
    brams: int
    dsps: int
    sprams: int


@dataclass(frozen=True)
class Fit(Resources):
    """The resources that a design takes of a board's chip, and how fast it runs there.

    `fmax_mhz` is the highest clock rate according to nextpnr, the routing tool. `safe_mhz` also
    allows for the delay of multipliers, on chips where nextpnr leaves that out. `replay_clocks`
    is what each correction adds in a pipelined circuit.
    """

    board: Board
    design: Design
    available: Resources
    fmax_mhz: float
    safe_mhz: float
    clocks_per_sample: int
    replay_clocks: int

    @property
    def timing_met(self) -> bool:
        """Whether the circuit is fast enough for the board's clock."""
        return self.safe_mhz * 1e6 >= self.board.clock_hz

    def summary(self) -> dict[str, Any]:
        """Return the design's use of the chip and its speed, as a dict for `--json` to print."""
        about = {"board": self.board.name, "core": self.design.core, "lanes": self.design.lanes}
        numbers = {name: v for name, v in vars(self).items() if isinstance(v, int | float)}
        return about | numbers


@dataclass(frozen=True)
class Routed:
    """A placed and routed chip: its figures, and the cached folders of its netlist and routing.

    `cells_around` counts the logic cells outside module `perceptron`.
    """

    fit: Fit
    netlist: Path
    folder: Path
    cells_around: int


def open_family(board: Board) -> FamilyTools:
    """Return the open-source tools for a board's chip. Refuse if it has none, or one is missing."""
    if board.family in VENDOR_TOOLS:
        raise InputError(
            f"The {board.title} needs {VENDOR_TOOLS[board.family]}, which this does not start. "
            f"Write a project for it with: perceptron export DATA --board {board.name} --out DIR"
        )
    toolchain = TOOLCHAINS[board.family]
    tools.require(toolchain.router)
    tools.require("yosys")
    return toolchain


def router_arguments(board: Board) -> list[str]:
    """Return the command-line arguments for nextpnr, which places and routes for this board."""
    pins, routed = TOOLCHAINS[board.family].constraints, TOOLCHAINS[board.family].routed
    if board.family == "ice40":
        own = [f"--{board.device}", "--package", board.package, "--pcf", pins, "--asc", routed]
    elif board.family == "ecp5":
        own = [f"--{board.device}", "--package", board.package, "--lpf", pins, "--textcfg", routed]
    else:
        own = ["--device", board.part, "--vopt", f"family={board.device}"]
        own += ["--vopt", f"cst={pins}", "--write", routed]
    return [*own, "--json", "netlist.json", "--freq", f"{board.clock_hz / 1e6:g}", "--seed", "1"]


def packer_arguments(board: Board, bitstream: str) -> list[str]:
    """Return the arguments for the tool that turns a routed design into the file `bitstream`."""
    routed = TOOLCHAINS[board.family].routed
    if board.family == "gowin":
        return ["-d", board.device, "-o", bitstream, routed]
    return ["--compress", routed, bitstream] if board.family == "ecp5" else [routed, bitstream]


def place_and_route(
    board: Board,
    design: Design,
    learns: bool,
    sources: dict[str, str],
    top: str,
    pins: Iterable[Pin],
    tell: Steps,
) -> Routed:
    """Synthesize, place and route the module `top`, from the Verilog files in `sources`.

    The module `perceptron` inside it is kept whole, so that it can be counted and simulated alone.
    `tell` is given a line about each step. Raises `DoesNotFit` if the chip is too small.
    """
    spram = board.has_spram and design.memory == "single-port"
    netlist = synthesize(sources, top, board.family, board.uses_dsps(design), "perceptron", spram)
    tell("Placing and routing")
    folder = _route(netlist, board, pins)
    report = json.loads((folder / "report.json").read_bytes())
    used, available = _resources(report["utilization"])
    fmax = min(clock["achieved"] for clock in report["fmax"].values())
    is_untimed = used.dsps and board.family != "ecp5"  # only on ECP5 does nextpnr time the DSPs
    safe = with_multipliers(fmax, report["critical_paths"]) if is_untimed else fmax
    clocks = latencies(design) if learns else predictor_latencies(design)
    fit = Fit(
        **vars(used),
        board=board,
        design=design,
        available=available,
        fmax_mhz=round(fmax, 2),
        safe_mhz=round(safe, 2),
        clocks_per_sample=clocks.sample,
        replay_clocks=clocks.replay,
    )
    return Routed(fit, netlist, folder, report["around"])


def _route(netlist: Path, board: Board, pins: Iterable[Pin]) -> Path:
    """Place and route a netlist. Return the cached folder with the routing and report.json."""
    toolchain = TOOLCHAINS[board.family]
    constraints = fill(toolchain.constraints, board=board, pins=pins)
    arguments = [*router_arguments(board), "--timing-allow-fail", "--report", "report.json"]
    if toolchain.routed != "routed.json":  # `_cells_around` reads the cells' names from that
        arguments += ["--write", "routed.json"]

    def make(folder: Path) -> None:
        with tools.scratch() as work:
            shutil.copy(netlist / "netlist.json", work)
            (work / toolchain.constraints).write_text(constraints)
            done = tools.run(toolchain.router, arguments, work, check=False)
            if done.returncode:
                raise _failure(done.stdout, board)
            routed = product(work / toolchain.routed, toolchain.router, done.stdout)
            report = json.loads(product(work / "report.json", toolchain.router, done.stdout))
            report["around"] = _cells_around(work / "routed.json")
        (folder / toolchain.routed).write_bytes(routed)
        (folder / "report.json").write_text(json.dumps(report))

    key = [tools.identity(toolchain.router), netlist.name, constraints, *arguments]
    return tools.cached("routed", key, make)


def with_multipliers(fmax_mhz: float, paths: list[dict[str, Any]]) -> float:
    """Lower the router's clock rate `fmax_mhz` to allow for the delay of hardware multipliers.

    The router, nextpnr, mistakes a multiplier for a register on another clock. It lists the paths
    into and out of it among `paths`, but leaves them out of `fmax_mhz`. They are really one path,
    so this adds them up, with `MULTIPLIER_NS` for the multiplier itself.
    """
    through = 0.0
    for path in paths:
        ends = path["from"], path["to"]
        if any("$PACKER_" in end for end in ends) and "<async>" not in ends:
            through += sum(step["delay"] for step in path["path"])
    return 1000 / (max(1000 / fmax_mhz, through) + MULTIPLIER_NS)


def _resources(amounts: dict[str, dict[str, int]]) -> tuple[Resources, Resources]:
    """Return the resources that are used and those that are available, from nextpnr's report."""
    used, available = [], []
    for resource in "logic cells", "block RAMs", "DSPs", "single-port RAMs":
        kinds = [amounts[name] for name in RESOURCES[resource] if name in amounts]
        used.append(sum(kind["used"] for kind in kinds))
        # Gowin's three kinds of multiplier are made of the same DSPs, so only the first counts.
        available.append(kinds[0]["available"] if kinds else 0)
    return Resources(*used), Resources(*available)


def _cells_around(routed: Path) -> int:
    """Count the logic cells of a routed chip that lie outside module `perceptron`.

    A cell's name starts with that of the module instance that it is in. Cells that the router adds
    start with $, and count as inside.
    """
    (module,) = json.loads(routed.read_bytes())["modules"].values()
    kinds, inside = (*RESOURCES["logic cells"], "LUT"), (f"{INSTANCE}.", "$")  # Gowin has LUT1 to 4
    cells = [name for name, cell in module["cells"].items() if cell["type"].startswith(kinds)]
    return sum(not name.startswith(inside) for name in cells)


def _failure(log: str, board: Board) -> DoesNotFit | ToolError:
    """Read the `log` of a failed place and route, and return the error to raise."""
    amounts = {}
    for name, used, available in re.findall(r"(\w+):\s+([1-9]\d*)/\s*(\d+)\s+\d+%", log):
        for resource, names in RESOURCES.items():
            if name in names:
                amounts[resource] = int(used), int(available)
    lacking = tuple(name for name, (used, available) in amounts.items() if used > available)
    if not lacking and re.search("Unable to find legal placement|Failed to expand region", log):
        lacking = ("logic cells",)
    if lacking:
        needs = (f"{amounts[name][0]:,} {name} of {amounts[name][1]:,}" for name in lacking)
        return DoesNotFit(" and ".join(needs), lacking)
    errors = "\n".join(re.findall(r"^ERROR.*", log, re.MULTILINE)) or tools.tail(log)
    return ToolError(f"{TOOLCHAINS[board.family].router} failed for the {board.title}:\n{errors}")


def pack(routed: Routed, name: str) -> bytes:
    """Return the bitstream of a routed chip. `name` is the file that the packer writes."""
    board = routed.fit.board
    toolchain = TOOLCHAINS[board.family]

    def make(folder: Path) -> None:
        with tools.scratch() as work:
            shutil.copy(routed.folder / toolchain.routed, work)
            printed = tools.run(toolchain.packer, packer_arguments(board, name), work).stdout
            (folder / name).write_bytes(product(work / name, toolchain.packer, printed))

    key = [tools.identity(toolchain.packer), routed.folder.name]
    return (tools.cached("bitstream", key, make) / name).read_bytes()
