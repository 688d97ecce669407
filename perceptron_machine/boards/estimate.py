"""The area and speed of the core alone, on a board's chip."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from perceptron_hdl.board.harness import harness
from perceptron_hdl.latency import latencies
from perceptron_hdl.layers.window import completions
from perceptron_model.design import Design
from perceptron_model.errors import GoalError
from perceptron_sim.sources import generate, machine_source
from perceptron_sim.synthesis.yosys import synthesize

from .catalog import Board
from .flow import DoesNotFit, Routed, Use, route

Steps = Callable[[str], None]
"""Told of each step as it starts."""


@dataclass(frozen=True)
class Fit:
    """What a design takes of a board's chip, and how fast it runs there.

    `fmax_mhz` is nextpnr's figure after routing. `safe_mhz` also allows for the delay of
    multipliers, on chips where nextpnr leaves that out. `sprams` counts the single-port RAMs of
    an iCE40 UltraPlus.
    """

    board: Board
    design: Design
    logic_cells: int
    brams: int
    dsps: int
    available: Use
    fmax_mhz: float
    safe_mhz: float
    clocks_per_sample: int
    sprams: int = field(default=0, kw_only=True)

    @property
    def replay_clocks(self) -> int:
        """The clocks that the pipelined core loses for each correction; 0 in the others."""
        return latencies(self.design).replay

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        figures = "logic_cells", "brams", "sprams", "dsps", "fmax_mhz", "safe_mhz"
        clocks = "clocks_per_sample", "replay_clocks"
        found = {"board": self.board.name, "core": self.design.core, "lanes": self.design.lanes}
        return found | {name: getattr(self, name) for name in (*figures, *clocks)}


@dataclass(frozen=True)
class Estimate(Fit):
    """The size and speed of a core on a board's chip, as `estimate` found them.

    `harness_cells` brought the core's ports to pins, and are not among the `logic_cells`.
    """

    harness_cells: int

    def summary(self) -> dict[str, Any]:
        return super().summary() | {"harness_cells": self.harness_cells}


def figures(routed: Routed, design: Design) -> tuple[int, int, Use, float, float, int]:
    """The fields of a `Fit` after its logic cells."""
    timing = routed.fmax_mhz, routed.safe_mhz, latencies(design).sample
    return routed.used.brams, routed.used.dsps, routed.available, *timing


def ways_to_shrink(design: Design, short: tuple[str, ...], *, alone: bool = False) -> str:
    """What to change, given the resources that ran out; with none, for a faster clock."""
    if "single-port RAMs" in short:
        return (
            "Those hold 65,536 weights of 16 bits. Try a `weight_format` of 16 bits or fewer, or "
            "fewer `units` or `patterns`."
        )
    ways = ["`alone=False`"] if alone and short else []
    if design.core == "parallel" and not short:
        ways.append("`core='pipelined'`")
    if design.takes_whole_samples or (design.core == "serial" and design.inputs > 16):
        ways.append("`core='folded'`")
    if design.core != "serial" and design.features <= 16:
        ways.append("`core='serial'`")
    if design.lanes > 1:
        ways.append("fewer `lanes`")
    if design.taps > 1 and not completions(design):
        ways.append("fewer `taps`")
    if design.average:
        ways.append("`keep='last'`")
    if design.plugboard:
        ways += ["fewer `units` or `patterns`", "a narrower `weight_format`"]
        if "block RAMs" in short and not completions(design):
            ways.append("`patterns` in place of `units`, which need no ROM of wiring")
    else:
        ways.append("a narrower `input_format` and `weight_format` (see `perceptron size`)")
    if design.reset_weights and "block RAMs" in short:
        ways.append("a start from zero weights")
    return f"Try {', or '.join(ways)}, or a {'larger' if short else 'faster'} board."


def synthesize_for(board: Board, design: Design, sources: dict[str, str], top: str) -> Path:
    """The netlist of a top level around the design, which stays whole as module `perceptron`."""
    return synthesize(sources, top, board.family, board.dsp, "perceptron", board.uses_spram(design))


def estimate_design(design: Design, board: Board, tell: Steps) -> Estimate:
    tell("Synthesizing")
    sources = machine_source(design) | generate(harness, design, name="harness")
    netlist = synthesize_for(board, design, sources, "harness")
    tell("Placing and routing")
    try:
        routed = route(netlist, board, {port: board.pins[port] for port in ("clk", "rx", "tx")})
    except DoesNotFit as error:
        raise GoalError(
            f"The {design.core} core does not fit the {board.title}: with its harness, it needs "
            f"{error.needs}. {ways_to_shrink(design, error.short)}"
        ) from None
    cells = routed.used.logic_cells - routed.around
    return Estimate(
        board, design, cells, *figures(routed, design), routed.around, sprams=routed.used.sprams
    )
