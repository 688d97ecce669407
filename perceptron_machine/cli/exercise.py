"""The command `perceptron exercise`, which sets each student a task to work by hand."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from ..api import exercise as api
from ..classroom.exercises.drawing import CORRECTIONS, INPUTS, LARGEST, POINTS
from ..classroom.wording import describe_exercise
from ..options import PassOptions, RuleOptions
from .flags import flags, force_option, json_option
from .printing import print_json


@click.command(context_settings={"show_default": True})
@click.option("--out", required=True, type=Path, metavar="DIR", help="The folder to write.")
@force_option
@click.option("--students", type=int, metavar="N", help="How many tasks to make.")
@click.option("--names", metavar="FILE", help="Or a class list, with a name on each line.")
@click.option(
    "--corrections",
    default=CORRECTIONS,
    metavar="FEWEST-MOST",
    help="How many corrections a task takes.",
)
@click.option(
    "--separable/--not-separable", default=True, help="Whether a line separates the points."
)
@click.option(
    "--points",
    type=int,
    help=f"The samples in a task.  [default: --inputs + 2, at least {POINTS}]",
)
@click.option("--inputs", default=INPUTS, help="The inputs of a sample.")
@click.option("--largest", default=LARGEST, help="No input is further from 0 than this.")
@flags(RuleOptions, but=["seed"])
@click.option("--seed", type=int, help="Which tasks are drawn.  [default: a secret one]")
@flags(PassOptions, but=["max_passes", "keep"])
@click.option(
    "--max-passes", type=int, help="The passes that a table has.  [default: to fit --corrections]"
)
@json_option
def exercise(out: Path, as_json: bool, **options: Any) -> None:
    """Set each student a different small task, in whole numbers, to work by hand.

    It writes a sheet and an empty table for each student and, in a folder apart, the keys. The
    same options and --seed make the same tasks.
    """
    result = api.exercise(out, **options)
    if as_json:
        print_json(result.summary())
    else:
        click.echo(describe_exercise(result, options["separable"], options["corrections"]))
