"""From a netlist to a routed chip, with nextpnr: the commands, and what their reports say."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from perceptron_hdl.board.harness import INSTANCE
from perceptron_model.errors import GoalError, InputError, ToolError
from perceptron_sim import tools
from perceptron_sim.synthesis.yosys import product

from .catalog import VENDOR_TOOLS, Board, Pin
from .constraints import SUFFIXES, constraints

MULTIPLIER_NS = 11.0
"""The delay through an iCE40 DSP with no registers, which nextpnr leaves out."""
SPRAM = "ICESTORM_SPRAM"


@dataclass(frozen=True)
class Family:
    """A chip family's programs and files, and nextpnr's names for its resources."""

    router: str
    packer: str
    routed: str
    suffix: str
    cells: tuple[str, ...]
    brams: tuple[str, ...]
    dsps: tuple[str, ...]


FAMILIES = {
    "ice40": Family(
        "nextpnr-ice40", "icepack", "routed.asc", "bin",
        ("ICESTORM_LC",), ("ICESTORM_RAM",), ("ICESTORM_DSP",),
    ),
    "ecp5": Family(
        "nextpnr-ecp5", "ecppack", "routed.config", "bit",
        ("TRELLIS_COMB",), ("DP16KD",), ("MULT18X18D",),
    ),
    "gowin": Family(
        "nextpnr-himbaechel-gowin", "gowin_pack", "routed.json", "fs",
        ("LUT4",), ("BSRAM",), ("MULT18X18", "MULT9X9", "MULT36X36"),
    ),
}  # fmt: skip


class DoesNotFit(GoalError):
    """`short` names the resources that ran out, and `needs` says by how much."""

    def __init__(self, needs: str, short: tuple[str, ...] = ()) -> None:
        super().__init__(needs)
        self.needs, self.short = needs, short

    def __reduce__(self) -> tuple[object, ...]:
        return DoesNotFit, (self.needs, self.short)


@dataclass(frozen=True)
class Use:
    """Amounts of a chip's resources. On ECP5 and Gowin, a logic cell is a four-input LUT."""

    logic_cells: int
    brams: int
    dsps: int
    sprams: int = 0


@dataclass(frozen=True)
class Routed:
    """`around` counts the logic cells outside module `perceptron`. `fmax_mhz` is nextpnr's
    figure, and `safe_mhz` also allows for the multipliers that it does not time."""

    folder: Path
    used: Use
    available: Use
    around: int
    fmax_mhz: float
    safe_mhz: float


def open_family(board: Board) -> Family:
    """The board's family, once its synthesis and routing programs are known to be there."""
    if board.family in VENDOR_TOOLS:
        raise InputError(
            f"The {board.title} needs {VENDOR_TOOLS[board.family]}, which this does not start. "
            f"Write a project for it with: perceptron export DATA --board {board.name} --out DIR"
        )
    family = FAMILIES[board.family]
    tools.require(family.router)
    tools.require("yosys")
    return family


def router_arguments(board: Board) -> list[str]:
    """From netlist.json and the constraints to the routed design."""
    pins, routed = f"board.{SUFFIXES[board.family]}", FAMILIES[board.family].routed
    chip = [f"--{board.device}", "--package", board.package]
    if board.family == "ice40":
        own = [*chip, "--pcf", pins, "--asc", routed]
    elif board.family == "ecp5":
        own = [*chip, "--lpf", pins, "--textcfg", routed]
    else:
        own = ["--device", board.part, "--vopt", f"family={board.device}"]
        own += ["--vopt", f"cst={pins}", "--write", routed]
    return [*own, "--json", "netlist.json", "--freq", f"{board.clock_hz / 1e6:g}", "--seed", "1"]


def packer_arguments(board: Board, bitstream: str) -> list[str]:
    routed = FAMILIES[board.family].routed
    if board.family == "gowin":
        return ["-d", board.device, "-o", bitstream, routed]
    return ["--compress"] * (board.family == "ecp5") + [routed, bitstream]


def route(netlist: Path, board: Board, pins: Mapping[str, Pin]) -> Routed:
    """Place and route what `synthesize` made, or find that in the cache."""
    family = FAMILIES[board.family]
    arguments = [*router_arguments(board), "--timing-allow-fail", "--report", "report.json"]
    arguments += [] if board.family == "gowin" else ["--write", "routed.json"]
    placement = constraints(board, pins)

    def make(folder: Path) -> None:
        with tools.scratch() as work:
            (work / "netlist.json").write_bytes((netlist / "netlist.json").read_bytes())
            (work / f"board.{SUFFIXES[board.family]}").write_text(placement)
            done = tools.run(family.router, arguments, work, check=False)
            if done.returncode:
                raise _failure(done.stdout, board)
            routed = product(work / family.routed, family.router, done.stdout)
            report = json.loads(product(work / "report.json", family.router, done.stdout))
            report["around"] = _cells_around(
                json.loads((work / "routed.json").read_bytes()), family
            )
        (folder / family.routed).write_bytes(routed)
        (folder / "report.json").write_text(json.dumps(report))

    key = [tools.identity(family.router), netlist.name, placement, *arguments]
    folder = tools.cached("routed", key, make)
    report = json.loads((folder / "report.json").read_bytes())
    used, available = (_use(report["utilization"], family, side) for side in ("used", "available"))
    fmax = min(clock["achieved"] for clock in report["fmax"].values())
    untimed = used.dsps and board.family != "ecp5"
    safe = with_multipliers(fmax, report["critical_paths"]) if untimed else fmax
    return Routed(folder, used, available, report["around"], round(fmax, 2), round(safe, 2))


def with_multipliers(fmax_mhz: float, paths: list[dict[str, Any]]) -> float:
    """The clock that is safe if every DSP takes `MULTIPLIER_NS`.

    nextpnr takes a DSP with no register for one clocked by ground, so the paths into and out of
    it belong to no clock's Fmax. They are really one path.
    """
    through = sum(
        step["delay"]
        for path in paths
        if "$PACKER_" in path["from"] + path["to"] and "<async>" not in (path["from"], path["to"])
        for step in path["path"]
    )
    return float(1000 / (max(1000 / fmax_mhz, through) + MULTIPLIER_NS))


def _use(amounts: dict[str, dict[str, int]], family: Family, side: str) -> Use:
    def count(names: tuple[str, ...]) -> int:
        counted = names if side == "used" else names[:1]
        return sum(amounts[name][side] for name in counted if name in amounts)

    return Use(count(family.cells), count(family.brams), count(family.dsps), count((SPRAM,)))


def _cells_around(routed: dict[str, Any], family: Family) -> int:
    """Cells keep their module's name as a prefix. Those that nextpnr adds count as the core's."""
    (module,) = routed["modules"].values()
    kind = "LUT" if family.cells == ("LUT4",) else family.cells[0]
    return sum(
        cell["type"].startswith(kind) and not name.startswith((f"{INSTANCE}.", "$"))
        for name, cell in module["cells"].items()
    )


def _failure(printed: str, board: Board) -> GoalError | ToolError:
    """A design that does not fit gets no report, so here the log is all that there is."""
    family = FAMILIES[board.family]
    words = dict.fromkeys(family.cells, "logic cells") | dict.fromkeys(family.brams, "block RAMs")
    words |= dict.fromkeys(family.dsps, "DSPs") | {"TRELLIS_FF": "flip-flops", "DFF": "flip-flops"}
    words[SPRAM] = "single-port RAMs"
    amounts = {
        words[name]: (int(used), int(there))
        for name, used, there in re.findall(r"(\w+):\s+(\d+)/\s*(\d+)\s+\d+%", printed)
        if name in words and int(used)
    }
    short = tuple(word for word, (used, there) in amounts.items() if used > there)
    if not short and re.search("Unable to find legal placement|Failed to expand region", printed):
        short = ("logic cells",)
    if short:
        needs = (f"{amounts[word][0]:,} {word} of {amounts[word][1]:,}" for word in short)
        return DoesNotFit(" and ".join(needs), short)
    errors = "\n".join(re.findall(r"^ERROR.*", printed, re.MULTILINE)) or tools.tail(printed)
    return ToolError(f"{family.router} failed for the {board.title}:\n{errors}")


def pack(routed: Routed, board: Board) -> bytes:
    """The bitstream."""
    family = FAMILIES[board.family]
    name = f"perceptron.{family.suffix}"

    def make(folder: Path) -> None:
        with tools.scratch() as work:
            (work / family.routed).write_bytes((routed.folder / family.routed).read_bytes())
            printed = tools.run(family.packer, packer_arguments(board, name), work).stdout
            (folder / name).write_bytes(product(work / name, family.packer, printed))

    key = [tools.identity(family.packer), routed.folder.name]
    return (tools.cached("bitstream", key, make) / name).read_bytes()
