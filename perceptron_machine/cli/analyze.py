"""`perceptron analyze` says whether a line separates the data. `size` finds the bits it needs."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import click

from ..api import analysis as api
from ..api.training import plan
from ..learning import figures
from ..learning.figures.pictures import picture_kind
from ..learning.wording.confusion import print_tests
from ..learning.wording.sizes import describe_sizing
from ..learning.wording.theory import describe_analysis
from ..options import Options, given, without
from .flags import command, flags, json_option
from .outputs import output, protect, protect_inputs
from .printing import announce, console, print_result

still_kind = partial(picture_kind, moving=False)


@command(flags(api.analyze))
@click.argument("data")
@output("--plot", help="Draw the margin and the radius: .png, .svg or .pdf.", kind=still_kind)
@json_option
def analyze(data: str, plot: Path | None, as_json: bool, **options: Any) -> None:
    """Say whether a line separates DATA: give its margin and mistake bound, or prove none can."""
    protect_inputs(data, options)
    job = plan(data, **given(options))
    announce(job, as_json=as_json)
    result = api.analyze(job, **without(options, Options))
    if plot:
        figures.plot(result, plot)
    print_result(result, describe_analysis, as_json=as_json)


@command(flags(api.size))
@click.argument("data")
@output("--plot", help="Draw the grid: .png, .svg or .pdf.", kind=still_kind)
@json_option
def size(data: str, plot: Path | None, as_json: bool, **options: Any) -> None:
    """Find the fixed-point formats with the fewest bits that meet a goal on DATA.

    A format that you give is kept.
    """
    protect_inputs(data, options)
    protect(options["board"])
    job = plan(data, **given(options))
    announce(job, as_json=as_json, circuit=False)
    with console(stderr=True).status("searching", spinner="line") as status:
        result = api.size(job, progress=status.update, **without(options, Options))
    if plot:
        figures.plot(result, plot)
    print_result(result, describe_sizing, as_json=as_json)
    if not as_json:
        print_tests(console(), result.confirmed.hardware, result.confirmed.software)
