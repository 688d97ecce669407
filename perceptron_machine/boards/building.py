"""Takes a design through the open FPGA tools: for an estimate, or all the way to a bitstream."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from perceptron_hdl.board.harness import harness
from perceptron_hdl.board.top import MODULE
from perceptron_model.design import Design
from perceptron_model.errors import GoalError
from perceptron_sim.board import board_sources
from perceptron_sim.sources import generate, machine_source
from perceptron_sim.synthesis.netlist_check import check_netlist

from ..folders import OutputFolder
from .catalog import Board
from .fitting import TopLevel, ways_to_shrink
from .flashing import RECORD, record_text
from .flow import TOOLCHAINS, DoesNotFit, Fit, Routed, Steps, pack, place_and_route


@dataclass(frozen=True)
class Estimate(Fit):
    """The size and speed of the perceptron circuit alone on a board's FPGA.

    `harness_cells` counts the cells of the wrapper that joined its ports to pins. They are not
    among the `logic_cells`.
    """

    harness_cells: int


@dataclass(frozen=True)
class Build(Fit):
    """A bitstream that `build` wrote, with the size and speed of all that is on the chip.

    `alone` says that the samples are on the chip too, so it learns with no computer. `panel`
    says that it has a front panel. `baud` is None on a board with no serial line.
    `netlist_checked` says that the synthesized gates were simulated, which only some chips allow.
    """

    bitstream: Path
    baud: int | None
    alone: bool
    panel: bool
    netlist_checked: bool

    def summary(self) -> dict[str, Any]:
        """Return the bitstream's size and speed, as `perceptron build --json` prints them."""
        timing = {"timing_met": self.timing_met, "clock_mhz": self.board.clock_hz / 1e6}
        return super().summary() | timing | {"bitstream": str(self.bitstream)}


def estimate_design(design: Design, learns: bool, board: Board, tell: Steps) -> Estimate:
    """Place and route a design on a board's FPGA, and return its size and speed.

    A wrapper brings its many ports to three pins. `tell` is given a line about each step.
    """
    tell("Synthesizing")
    sources = machine_source(design, learns=learns)
    sources |= generate(harness, design, learns, name="harness")
    # Nothing is flashed, so any of the board's pins will do for the harness's.
    sites = {pin.site: pin for pin in (*board.pins.values(), *board.panel)}.values()
    pins = [replace(pin, port=port) for port, pin in zip(("clk", "rx", "tx"), sites, strict=False)]
    try:
        routed = place_and_route(board, design, learns, sources, "harness", pins, tell)
    except DoesNotFit as error:
        raise GoalError(
            f"The {design.core} core does not fit the {board.title}: with its harness, it needs "
            f"{error}. {ways_to_shrink(design, error.lacking)}"
        ) from None
    core = replace(routed.fit, logic_cells=routed.fit.logic_cells - routed.cells_around)
    return Estimate(**vars(core), harness_cells=routed.cells_around)


def make_bitstream(top: TopLevel, out: OutputFolder, tell: Steps) -> Build:
    """Build the bitstream for the FPGA design `top`, and write it into the folder `out`.

    A file beside it records which board it is for. An earlier bitstream stays until this one is
    ready. `tell` is called with a progress message at each step.
    """
    name = f"perceptron.{TOOLCHAINS[top.board.family].suffix}"
    stale = {f"perceptron.{toolchain.suffix}" for toolchain in TOOLCHAINS.values()}
    out.check([name, RECORD], stale)
    top, routed = _first_that_fits(top, tell)
    can_simulate = top.board.family == "ice40"  # Yosys has no models of the others' RAMs and DSPs
    if can_simulate:
        tell("Simulating the netlist against the model")
        netlist = (routed.netlist / "netlist.v").read_text(encoding="utf-8")
        check_netlist(top.design, netlist, top.job.learns)
    tell("Packing")
    bitstream = pack(routed, name)
    result = Build(
        **vars(routed.fit),
        bitstream=out.path / name,
        baud=top.baud,
        alone=top.alone,
        panel=bool(top.panel),
        netlist_checked=can_simulate,
    )
    record = record_text(top.board, name, bitstream, result.summary())
    out.write({name: bitstream, RECORD: record}, stale)
    return result


def _first_that_fits(top: TopLevel, tell: Steps) -> tuple[TopLevel, Routed]:
    """Route `top`, and then ever smaller versions, until one fits the chip and is fast enough."""
    board, learns = top.board, top.job.learns
    while True:
        tell(f"Synthesizing {top}")
        sources = board_sources(top.design, top.config)
        try:
            routed = place_and_route(board, top.design, learns, sources, MODULE, top.pins, tell)
        except DoesNotFit as error:
            lacking, problem = error.lacking, f"does not fit: it needs {error}"
        else:
            if routed.fit.timing_met:
                return top, routed
            speeds = f"{routed.fit.safe_mhz:g} MHz, and the clock is {board.clock_hz / 1e6:g} MHz"
            lacking, problem = (), f"misses timing: it runs at {speeds}"
        smaller = top.smaller(lacking)
        if smaller is None:
            ways = ways_to_shrink(top.design, lacking, alone=top.alone and bool(top.baud))
            raise GoalError(f"On the {board.title}, {top} {problem}. {ways} Nothing was written.")
        tell(f"That {problem}")
        top = smaller
