"""`perceptron virtual-board` simulates an FPGA board. `status` asks a board what it has learned."""

from __future__ import annotations

import math
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, get_args

import click

from perceptron_model.errors import InputError, plural
from perceptron_model.formats import json_weights
from perceptron_sim.board import Chip, VirtualBoard

from ..api.boards import BOARD, build
from ..boards.catalog import find_board
from ..boards.fitting import fit
from ..boards.status import board_status
from ..learning.wording.job import describe_circuit
from ..options import Baud, Port
from ..spelling import flag_words
from .boards import announced_plan
from .flags import Flag, command, flags, json_option
from .panel import describe_lamps, operate
from .printing import print_json

SHOWN_WEIGHTS = 12
GLANCE_SECONDS = 0.02
"""LEDs that change faster than this look steady, so they are printed no more often."""


@command([Flag("board", str, BOARD, "icebreaker")], flags(build, but=["board", "out", "force"]))
@click.argument("data", required=False)
@click.option("--link", type=Path, metavar="PATH", help="Also give the port this name.")
@click.option(
    "--listen",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    help="Serve on this loopback TCP port, 0 for any, and not on a pseudo-terminal.",
)
@click.option("--seconds", type=float, help="Stop after this much simulated time.")
def virtual_board(
    board: str, link: Path | None, listen: int | None, seconds: float | None, **options: Any
) -> None:
    """Simulate a whole FPGA board, with a serial port to connect to. Ctrl-C stops it.

    With --panel, type a value for each input to set the switches, and + or - to teach them.
    """
    if seconds is not None and not seconds > 0:
        raise InputError(f"--seconds must be above 0, not {seconds:g}.")
    if link and listen is not None:
        raise InputError("--link names a pseudo-terminal, so it cannot go with --listen.")
    if link and (link.exists() or link.is_symlink()):
        raise InputError(f"{link} exists. Remove it, or give --link another name.")
    target = find_board(board)
    if not target.rx and (link or listen is not None):
        raise InputError(f"The {target.title} has no serial line, for --link or --listen to serve.")
    shape = {name: options[name] for name in ("baud", "pace", "alone", "panel")}
    top = fit(announced_plan(options), target, **shape)
    click.echo(describe_circuit(top.job, top.design))
    with ExitStack() as stack:
        chip = stack.enter_context(Chip(top.design, top.config))
        virtual = stack.enter_context(VirtualBoard(chip, listen=listen))
        if link:
            link.symlink_to(virtual.port)
            stack.callback(link.unlink, missing_ok=True)
        baud = f" --baud {top.baud}" if options["baud"] else ""
        use = f"; use --engine board --port {link or virtual.port}{baud}" if top.baud else ""
        click.echo(f"Board    a virtual {target.title}{use}")
        with suppress(KeyboardInterrupt):
            if top.panel:
                stays = bool(seconds or link or listen is not None)
                operate(virtual, top.design, seconds or math.inf, stays=stays)
            else:
                _watch(virtual, seconds or math.inf)
        click.echo(f"Stopped after {chip.seconds:.2f} simulated seconds.")


def _watch(virtual: VirtualBoard, seconds: float) -> None:
    """Run a virtual board for this much simulated time, and print its LEDs when they change."""
    chip, shown, next_glance = virtual.chip, None, 0.0
    while chip.seconds < seconds:
        virtual.step()
        if chip.lamps and chip.lit != shown and chip.seconds >= next_glance:
            shown, next_glance = chip.lit, chip.seconds + GLANCE_SECONDS
            click.echo(f"{chip.seconds:7.2f} s  {describe_lamps(chip)}")


@command([Flag("port", *get_args(Port)), Flag("baud", *get_args(Baud))])
@json_option
def status(port: str | None, baud: int | None, as_json: bool) -> None:
    """Ask a board for its design, and for what it has learned by itself. This changes nothing."""
    found = board_status(port, baud)
    described = found.identity.described(lambda *option: " ".join(flag_words(*option)))
    form = found.identity.arithmetic.weight_format
    counts = {"converged": found.converged, "passes": found.passes}
    if found.has_panel:
        counts = {"lessons": found.passes}
    if as_json:
        weights = None if found.weights is None else json_weights(found.weights, form)
        counts["corrections"] = found.corrections
        return print_json({"design": described, **counts, "weights": weights})
    click.echo(f"Design   {', '.join(filter(None, described.values()))}")
    if found.weights is None:
        return click.echo("Weights  fixed: this board only predicts")
    corrections = plural(found.corrections, "correction")
    if found.has_panel:
        click.echo(f"Panel    {plural(found.passes, 'lesson')} and {corrections}")
    else:
        outcome = "converged" if found.converged else "not converged"
        passes = plural(found.passes, "pass", "passes")
        click.echo(f"Trainer  {outcome} after {passes} and {corrections}")
    for row in found.weights.tolist():
        more = ", ..." if len(row) > SHOWN_WEIGHTS else ""
        click.echo(f"Weights  ({', '.join(map(form.text, row[:SHOWN_WEIGHTS]))}{more})")
