"""`perceptron boards`, `estimate`, `build` and `flash`."""

from __future__ import annotations

import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click

from ..api import build as building
from ..api import estimate as estimating
from ..boards import flashing
from ..boards.catalog import VENDOR_TOOLS, find_board, list_boards
from ..boards.estimate import Fit, Steps
from ..boards.flow import open_family
from ..learning.wording.words import plural
from .board_options import (
    announced_plan,
    board_option,
    describe_circuit,
    take_top_options,
    top_options,
)
from .flags import force_option, job_options, json_option, shape_arguments
from .printing import console, print_json


@click.command()
@click.argument("board", required=False)
@json_option
def boards(board: str | None, as_json: bool) -> None:
    """List the boards, or show one board's pins. BOARD can be your own TOML file."""
    found = list_boards() if board is None else [find_board(board)]
    if as_json:
        facts = "name", "title", "family", "part", "clock_hz"
        rows = [
            {name: getattr(one, name) for name in facts}
            | {"pins": {port: pin.site for port, pin in one.pins.items()}}
            for one in found
        ]
        return print_json({"boards": rows})
    for one in found:
        tool = VENDOR_TOOLS.get(one.family)
        way = f"export --board, then {tool}" if tool else f"build, with the {one.family} extra"
        click.echo(f"{one.name:13} {one.part:19} {one.clock_hz / 1e6:3g} MHz  {way}")
    if board is not None:
        levels = {constant.port: constant.level for constant in found[0].constants}
        width = max(7, *map(len, found[0].pins))
        for port, pin in found[0].pins.items():
            remark = f", held {levels[port]}" if port in levels else ", active low" * pin.active_low
            click.echo(f"  {port:{width}} {pin.site:4} {pin.standard}{remark}")


@contextmanager
def steps() -> Iterator[Steps]:
    """A line on standard error for each step, and on a terminal a spinner while it lasts."""
    out, started = console(stderr=True), time.monotonic()
    with out.status("") if out.is_terminal else nullcontext():
        yield lambda step: out.print(f"{time.monotonic() - started:5.0f} s  {step}")


def describe_fit(fit: Fit) -> str:
    most, clocks = fit.available, fit.clocks_per_sample
    speed = f"{fit.fmax_mhz:g} MHz after routing"
    if fit.safe_mhz != fit.fmax_mhz:
        speed += f", or {fit.safe_mhz:g} MHz with the multipliers' delay, which nextpnr leaves out"
    replay = f", and {fit.replay_clocks} more for a correction" if fit.replay_clocks else ""
    sprams = f"{fit.sprams} of {most.sprams} single-port RAMs, " if fit.sprams else ""
    return (
        f"Board    {fit.board.title}, {fit.board.part}\n"
        f"Area     {fit.logic_cells:,} of {most.logic_cells:,} logic cells, "
        f"{fit.brams} of {most.brams} block RAMs, {sprams}{fit.dsps} of {most.dsps} DSPs\n"
        f"Speed    {speed}; {plural(clocks, 'clock')} a sample{replay}"
    )


@click.command()
@shape_arguments
@board_option(required=True)
@job_options
@json_option
def estimate(board: str, as_json: bool, **options: Any) -> None:
    """Place and route the core alone, and give its area and speed on a board."""
    target = find_board(board)
    open_family(target)
    plan = announced_plan(options, as_json=as_json)
    console(stderr=as_json).print(describe_circuit(plan))
    with steps() as progress:
        result = estimating.estimate(plan.design, target, progress=progress)
    if as_json:
        return print_json(result.summary())
    click.echo(describe_fit(result))
    click.echo(
        f"Harness  {result.harness_cells:,} more logic cells brought its ports to three pins"
    )


@click.command()
@shape_arguments
@board_option(required=True)
@click.option("--out", required=True, type=Path, metavar="DIR", help="The folder to write.")
@force_option
@top_options
@job_options
@json_option
def build(board: str, out: Path, force: bool, as_json: bool, **options: Any) -> None:
    """Make a bitstream that learns DATA by itself, and anything that a host sends it.

    Without --core, this takes the fastest core that fits and meets timing.
    """
    top, target = take_top_options(options), find_board(board)
    open_family(target)
    plan = announced_plan(options, as_json=as_json)
    with steps() as progress:
        result = building.build(plan, target, out, force=force, progress=progress, **top)
    console(stderr=as_json).print(describe_circuit(plan, result.design))
    if as_json:
        return print_json(result.summary())
    click.echo(describe_fit(result))
    click.echo(f"Timing   met: the board's clock is {target.clock_hz / 1e6:g} MHz")
    if result.netlist_checked:
        click.echo("Netlist  simulated on full-scale vectors, and equal to the bit-exact model")
    if result.alone:
        mode = "learns the samples by itself, or from a host"
    elif plan.job and top["alone"] is None:
        mode = "has no room for the samples, so it waits for a host"
    else:
        mode = "waits for a host"
    click.echo(f"Chip     {mode} at {result.baud} baud")
    click.echo(f"Wrote {result.bitstream}. Next: perceptron flash {shlex.quote(str(out))}")


@click.command()
@click.argument("bitstream", type=Path)
@board_option()
@click.option("--persist", is_flag=True, help="Write the board's flash, to outlast the power.")
@click.option("--dry-run", is_flag=True, help="Only print the command.")
@json_option
def flash(bitstream: Path, board: str | None, persist: bool, dry_run: bool, as_json: bool) -> None:
    """Program a board with openFPGALoader. BITSTREAM is a file, or the folder of a build."""
    with steps():
        command = flashing.flash(bitstream, board, persist=persist, dry_run=dry_run)
    if as_json:
        print_json({"command": command, "flashed": not dry_run})
    else:
        click.echo(shlex.join(command) if dry_run else f"Programmed with: {shlex.join(command)}")
