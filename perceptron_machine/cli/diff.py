"""The command `perceptron diff`, which compares two traces."""

from __future__ import annotations

from typing import Any

import click

from ..judge.traces import diffing
from ..judge.traces.wording import describe_diff, in_flags
from .flags import json_option
from .printing import print_json


@click.command()
@click.argument("a")
@click.argument("b")
@click.option(
    "--data", metavar="DATA", help="The samples, to name the slip if no trace holds them."
)
@click.option(
    "--weight-format", metavar="Qm.n", help="A bare CSV or a VCD holds raw words of this format."
)
@click.option("--input-format", metavar="Qm.n", help="With it, a bare CSV's raw scores are read.")
@click.option("--from-zero", is_flag=True, help="A bare CSV counts passes and samples from 0.")
@click.option(
    "--radix",
    type=int,
    metavar="2|10|16",
    help="Of a bare CSV's raw words.  [default: as they show]",
)
@click.option("--clock", default=diffing.CLOCK, show_default=True, help="A VCD's clock signal.")
@click.option(
    "--weights", metavar="NAME,...", help="A VCD's weights, bias first.  [default: w0,w1,...]"
)
@click.option(
    "--tolerance",
    type=float,
    help="Scores and weights must agree to within this, and not to their digits.",
)
@json_option
def diff(a: str, b: str, as_json: bool, **options: Any) -> int:
    """Compare two traces, and name the slip where they differ.

    Each is from --trace, a table with named columns in a CSV or xlsx, or a VCD. A key that was
    written with --every-sample holds all that is needed to name a slip.
    """
    result = diffing.diff(a, b, **options)
    if as_json:
        print_json(result.summary() | {"explanation": in_flags(result.explanation)})
    else:
        click.echo(describe_diff(result))
    return int(not result.same)
