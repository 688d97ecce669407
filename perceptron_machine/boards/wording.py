"""Describes boards, estimates and builds, in lines for the terminal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from perceptron_model.errors import plural

from .building import Build, Estimate
from .catalog import VENDOR_TOOLS, Board, Pin
from .flow import Fit


def board_summary(board: Board) -> dict[str, Any]:
    """Return what `perceptron boards --json` prints of one board."""
    facts = {name: getattr(board, name) for name in ("name", "title", "family", "part", "clock_hz")}
    facts["pins"] = {port: pin.site for port, pin in board.pins.items()}
    return facts | {"panel": {pin.port: pin.site for pin in board.panel}}


def describe_board(board: Board, *, with_pins: bool) -> Iterator[str]:
    """Yield a line that names a board's chip and how to build for it, and one for each pin."""
    tool = VENDOR_TOOLS.get(board.family)
    way = f"export --board, then {tool}" if tool else f"build, with the {board.family} extra"
    yield f"{board.name:13} {board.part:19} {board.clock_hz / 1e6:3g} MHz  {way}"
    if with_pins:
        yield from map(_describe_pin, board.pins.values())
    if with_pins and board.panel:
        yield f"With --panel, these replace the LEDs and the button. {board.panel_note}".strip()
        yield from map(_describe_pin, board.panel)


def _describe_pin(pin: Pin) -> str:
    """Return a line with a pin's port, its place on the package, and its levels."""
    held = f", held {pin.level}" if pin.level else ""
    active = ", active low" if pin.active_low else ""
    return f"  {pin.port:19} {pin.site:4} {pin.standard}{held}{active}"


def describe_estimate(result: Estimate) -> str:
    """Return the lines that give a core's area and speed."""
    harness = f"Harness  {result.harness_cells:,} more logic cells brought its ports to three pins"
    return "\n".join([*_describe_fit(result), harness])


def describe_build(result: Build, *, samples_wanted: bool) -> Iterator[str]:
    """Yield the lines that give a bitstream's area and speed, and say what the chip will do.

    `samples_wanted` says that there were samples, and that the user did not keep them off the chip.
    """
    yield from _describe_fit(result)
    yield f"Timing   met: the board's clock is {result.board.clock_hz / 1e6:g} MHz"
    if result.netlist_checked:
        yield "Netlist  simulated on full-scale vectors, and equal to the bit-exact model"
    host = f"a host at {result.baud} baud"
    if result.alone or result.panel:
        does = "learns the samples by itself" if result.alone else "takes samples from its panel"
        yield f"Chip     {does}, or from {host}" if result.baud else f"Chip     {does}"
    else:
        why = "has no room for the samples, so it " if samples_wanted else ""
        yield f"Chip     {why}waits for {host}"


def _describe_fit(fit: Fit) -> Iterator[str]:
    """Yield the lines that an estimate and a build share: the board, the area and the speed."""
    most = fit.available
    cells = f"{fit.logic_cells:,} of {most.logic_cells:,} logic cells"
    rams = f"{fit.brams} of {most.brams} block RAMs"
    if fit.sprams:
        rams += f", {fit.sprams} of {most.sprams} single-port RAMs"
    speed = f"{fit.fmax_mhz:g} MHz after routing"
    if fit.safe_mhz != fit.fmax_mhz:
        speed += f", or {fit.safe_mhz:g} MHz with the multipliers' delay, which nextpnr leaves out"
    replay = f", and {fit.replay_clocks} more for a correction" if fit.replay_clocks else ""
    yield f"Board    {fit.board.title}, {fit.board.part}"
    yield f"Area     {cells}, {rams}, {fit.dsps} of {most.dsps} DSPs"
    yield f"Speed    {speed}; {plural(fit.clocks_per_sample, 'clock')} a sample{replay}"
