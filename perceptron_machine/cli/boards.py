"""The commands `perceptron boards`, `estimate`, `build` and `flash`."""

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
from ..boards import flashing, wording
from ..boards.catalog import find_board, list_boards
from ..boards.flow import Steps
from ..learning.planning.circuits import has_data
from ..learning.wording.job import describe_circuit
from .board_options import announced_plan, board_option, top_options
from .flags import force_option, job_options, json_option, shape_arguments
from .printing import console, print_json


@click.command()
@click.argument("board", required=False)
@json_option
def boards(board: str | None, as_json: bool) -> None:
    """List the boards, or show one board's pins. BOARD can be your own TOML file."""
    found = list_boards() if board is None else [find_board(board)]
    if as_json:
        return print_json({"boards": [wording.board_summary(one) for one in found]})
    for one in found:
        click.echo("\n".join(wording.describe_board(one, with_pins=board is not None)))


@contextmanager
def steps() -> Iterator[Steps]:
    """Yield a function that prints each step on standard error. A terminal shows a spinner too."""
    out, started = console(stderr=True), time.monotonic()
    with out.status("") if out.is_terminal else nullcontext():
        yield lambda step: out.print(f"{time.monotonic() - started:5.0f} s  {step}")


@click.command()
@shape_arguments
@board_option(required=True)
@job_options
@json_option
def estimate(board: str, as_json: bool, **options: Any) -> None:
    """Place and route the core alone, and give its area and speed on a board."""
    job = announced_plan(options, as_json=as_json)
    click.echo(describe_circuit(job), err=as_json)
    with steps() as progress:
        result = estimating.estimate(job, board, progress=progress)
    if as_json:
        return print_json(result.summary())
    click.echo("\n".join(wording.describe_estimate(result)))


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
    job = announced_plan(options, as_json=as_json)
    top = {name: options[name] for name in ("baud", "pace", "alone")}
    with steps() as progress:
        result = building.build(job, board, out, force=force, progress=progress, **top)
    click.echo(describe_circuit(job, result.design), err=as_json)
    if as_json:
        return print_json(result.summary())
    wanted = has_data(job) and top["alone"] is None
    click.echo("\n".join(wording.describe_build(result, samples_wanted=wanted)))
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
