"""The commands that list FPGA boards, estimate a circuit's size, and build and load a bitstream."""

from __future__ import annotations

import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click

from perceptron_model.training.job import Job

from ..api import boards as api
from ..boards import flashing, wording
from ..boards.catalog import TINY_TAPEOUT, find_board, list_boards
from ..boards.flow import Steps
from ..learning.planning.circuits import has_data, plan_circuit
from ..learning.wording.job import describe_circuit, describe_plan
from ..options import given
from .flags import command, flags, json_option
from .printing import console, print_json, print_result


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
    if board is None:
        click.echo(f"{TINY_TAPEOUT:42} export --board, then Tiny Tapeout's flow")


@contextmanager
def steps() -> Iterator[Steps]:
    """Yield a function that prints a line of progress, with the time so far, on standard error."""
    out, started = console(stderr=True), time.monotonic()
    with out.status("") if out.is_terminal else nullcontext():
        yield lambda step: out.print(f"{time.monotonic() - started:5.0f} s  {step}")


def announced_plan(options: dict[str, Any], *, as_json: bool = False) -> Job:
    """Plan a circuit from a command's `options`, print a summary of the plan, and return it."""
    job = plan_circuit(options["data"], options["inputs"], given(options), options["predict_only"])
    for line in describe_plan(job):
        click.echo(line, err=as_json)
    return job


@command(flags(api.estimate))
@click.argument("data", required=False)
@json_option
def estimate(board: str, as_json: bool, **options: Any) -> None:
    """Give the area and speed of the perceptron circuit alone on a board's FPGA."""
    job = announced_plan(options, as_json=as_json)
    click.echo(describe_circuit(job), err=as_json)
    with steps() as progress:
        result = api.estimate(job, board, progress=progress)
    print_result(result, wording.describe_estimate, as_json=as_json)


@command(flags(api.build))
@click.argument("data", required=False)
@json_option
def build(board: str, out: str, force: bool, as_json: bool, **options: Any) -> None:
    """Make an FPGA bitstream that learns DATA by itself, and any samples that a computer sends.

    Without --core, this takes the fastest core that fits and meets timing.
    """
    job = announced_plan(options, as_json=as_json)
    top = {name: options[name] for name in ("panel", "baud", "pace", "alone")}
    with steps() as progress:
        result = api.build(job, board, out, force=force, progress=progress, **top)
    click.echo(describe_circuit(job, result.design), err=as_json)
    if as_json:
        return print_json(result.summary())
    wanted = has_data(job) and job.learns and top["alone"] is None
    click.echo("\n".join(wording.describe_build(result, samples_wanted=wanted)))
    click.echo(f"Wrote {result.bitstream}. Next: perceptron flash {shlex.quote(out)}")


@command(flags(flashing.flash))
@click.argument("bitstream", type=Path)
@json_option
def flash(bitstream: Path, as_json: bool, **options: Any) -> None:
    """Program a board with openFPGALoader. BITSTREAM is a file, or the folder of a build."""
    with steps():
        words = flashing.flash(bitstream, **options)
    if as_json:
        print_json({"command": words, "flashed": not options["dry_run"]})
    else:
        line = shlex.join(words)
        click.echo(line if options["dry_run"] else f"Programmed with: {line}")
