"""`perceptron analyze` and `perceptron size`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Unpack, get_args

import click

from ..api import analyze as analyzing
from ..api import size as sizing
from ..api.plan import plan
from ..learning import figures
from ..learning.analysis.trials import Goal
from ..learning.figures.pictures import picture_kind
from ..learning.wording.confusion import print_tests
from ..learning.wording.sizes import describe_sizing
from ..learning.wording.theory import describe_analysis
from ..options import Options
from .flags import choice, job_options, json_option, simulator_option
from .outputs import output, protect, protect_inputs
from .printing import announce, console, print_json

still_kind = partial(picture_kind, moving=False)


@click.command()
@click.argument("data")
@job_options
@click.option("--line", metavar="W0,W1,...", help="Measure this line of yours, bias first.")
@click.option(
    "--normalized", is_flag=True, help="Add the proof's other form, with samples of length 1."
)
@output("--plot", help="Draw the margin and the radius: .png, .svg or .pdf.", kind=still_kind)
@json_option
def analyze(
    data: str,
    line: str | None,
    normalized: bool,
    plot: Path | None,
    as_json: bool,
    **options: Unpack[Options],
) -> None:
    """Say whether a line separates DATA, with the margin and mistake bound or a contradiction."""
    protect_inputs(data, options)
    job = plan(data, **options)
    announce(job, as_json=as_json)
    result = analyzing.analyze(job, line=line, normalized=normalized)
    if plot:
        figures.plot(result, plot)
    if as_json:
        print_json(result.summary())
    else:
        click.echo(describe_analysis(result))


@click.command()
@click.argument("data")
@job_options
@click.option(
    "--goal",
    type=choice(*get_args(Goal)),
    default="corrections",
    show_default=True,
    help="Float's very corrections, convergence, or float's accuracy.",
)
@click.option("--tolerance", type=float, help="The accuracy that may be lost.  [default: 0.01]")
@click.option(
    "--around", type=int, help="Bits that the grid shows either way.  [default: 3; 1 with --board]"
)
@click.option("--board", help="Place and route each pair of the grid for this board.")
@simulator_option
@output("--plot", help="Draw the grid: .png, .svg or .pdf.", kind=still_kind)
@json_option
def size(
    data: str,
    goal: Goal,
    tolerance: float | None,
    around: int | None,
    board: str | None,
    engine: str,
    plot: Path | None,
    as_json: bool,
    **options: Unpack[Options],
) -> None:
    """Find the formats with the fewest bits that meet a goal on DATA. A format given is kept."""
    protect_inputs(data, options)
    protect(board)
    job = plan(data, **options)
    announce(job, as_json=as_json, circuit=False)
    with console(stderr=True).status("searching", spinner="line") as status:
        result = sizing.size(
            job,
            goal=goal,
            tolerance=tolerance,
            around=around,
            board=board,
            engine=engine,
            progress=status.update,
        )
    if plot:
        figures.plot(result, plot)
    if as_json:
        print_json(result.summary())
    else:
        click.echo(describe_sizing(result))
        print_tests(console(), result.confirmed.hardware, result.confirmed.software)
