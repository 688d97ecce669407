"""From data to a bitstream that fits, meets timing and, on iCE40, has been simulated."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from perceptron_hdl.board.top import MODULE
from perceptron_model.errors import GoalError
from perceptron_sim.board import board_sources
from perceptron_sim.synthesis.netlist_check import check_netlist

from ..folders import OutputFolder
from . import record
from .estimate import Fit, Steps, figures, synthesize_for, ways_to_shrink
from .fitting import Top
from .flow import FAMILIES, DoesNotFit, Routed, open_family, pack, route


@dataclass(frozen=True)
class Build(Fit):
    """A bitstream that `build` wrote, with its size and speed.

    The figures are of the whole chip. `alone` says whether the samples are on it.

    `netlist_checked` is false where the tools have no models of the chip's RAMs and DSPs.
    """

    bitstream: Path
    baud: int
    alone: bool
    netlist_checked: bool

    @property
    def timing_met(self) -> bool:
        """Whether the circuit is fast enough for the board's clock."""
        return self.safe_mhz * 1e6 >= self.board.clock_hz

    def summary(self) -> dict[str, Any]:
        return super().summary() | {
            "bitstream": str(self.bitstream),
            "timing_met": self.timing_met,
            "clock_mhz": self.board.clock_hz / 1e6,
            "baud": self.baud,
            "alone": self.alone,
            "netlist_checked": self.netlist_checked,
        }


def make_bitstream(top: Top, out: OutputFolder, tell: Steps) -> Build:
    """Build the bitstream. An earlier one stays until this one is ready to take its place."""
    board = top.board
    name = f"perceptron.{open_family(board).suffix}"
    for_any_board = {f"perceptron.{family.suffix}" for family in FAMILIES.values()}
    out.check([name, record.NAME], stale=for_any_board)

    top, netlist, routed = _place(top, tell)
    if checked := board.family == "ice40":
        tell("Simulating the netlist against the model")
        check_netlist(top.design, (netlist / "netlist.v").read_text(encoding="utf-8"))
    tell("Packing")
    bitstream = pack(routed, board)
    fitted = routed.used.logic_cells, *figures(routed, top.design)
    made = out.path / name, top.baud, top.alone, checked
    result = Build(board, top.design, *fitted, *made, sprams=routed.used.sprams)
    kept = record.text(board, name, bitstream, result.summary())
    out.write({name: bitstream, record.NAME: kept}, stale=for_any_board)
    return result


def _place(top: Top, tell: Steps) -> tuple[Top, Path, Routed]:
    """The first top level that fits and meets timing, with its netlist and its routing."""
    board = top.board
    while True:
        tell(f"Synthesizing {_describe(top)}")
        sources = board_sources(top.design, top.config)
        netlist = synthesize_for(board, top.design, sources, MODULE)
        tell("Placing and routing")
        try:
            routed = route(netlist, board, board.pins)
        except DoesNotFit as error:
            short, problem = error.short, f"does not fit: it needs {error.needs}"
        else:
            if routed.safe_mhz * 1e6 >= board.clock_hz:
                return top, netlist, routed
            short, problem = (
                (),
                (
                    f"misses timing: it runs at {routed.safe_mhz:g} MHz, and the clock is "
                    f"{board.clock_hz / 1e6:g} MHz"
                ),
            )
        smaller = top.smaller(short)
        if smaller is None:
            ways = ways_to_shrink(top.design, short, alone=top.alone)
            raise GoalError(
                f"On the {board.title}, {_describe(top)} {problem}. {ways} Nothing was written."
            )
        tell(f"That {problem}")
        top = smaller


def _describe(top: Top) -> str:
    design = top.design
    taps = f" and {design.taps} tap{'s' * (design.taps > 1)}" if design.plugboard else ""
    memory = " in single-port RAM" * (design.memory == "single-port")
    return f"the {design.core} core{memory}{taps} with the link{' and the samples' * top.alone}"
