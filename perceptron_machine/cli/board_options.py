"""The options and the first lines of output that the commands about boards share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

from perceptron_model.training.job import Job

from ..learning.planning.circuits import plan_circuit
from ..learning.wording.job import describe_plan
from ..options import given
from .flags import F, group


def board_option(**settings: Any) -> Callable[[F], F]:
    """Return the option --board, with any further `settings` for click."""
    about = "A name from `perceptron boards`, or your own board's TOML file."
    return click.option("--board", metavar="BOARD", help=about, show_default=True, **settings)


top_options = group(
    click.option("--baud", type=click.IntRange(1), help="The link's rate.  [default: 115200]"),
    click.option(
        "--alone/--no-alone",
        default=None,
        help="Put the samples on the chip, to learn with no host.  [default: if they fit]",
    ),
    click.option("--pace", type=float, help="Samples a second with no host.  [default: 4]"),
)


def announced_plan(options: dict[str, Any], *, as_json: bool = False) -> Job:
    """Plan a circuit from DATA, --inputs and the job's options, and print what was read."""
    job = plan_circuit(options["data"], options["inputs"], given(options))
    for line in describe_plan(job):
        click.echo(line, err=as_json)
    return job
