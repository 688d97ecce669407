"""`perceptron mark1`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from perceptron_model.errors import InputError

from ..data.plugboard_file import save_plugboard
from ..historical import plan_mark1
from ..report import mark1 as panels
from .data_options import job_options, protect_inputs
from .options import engine_options, json_option, output
from .run import RUN_OPTIONS, carry_out, run_outputs


@click.command()
@click.argument("data", metavar="[TRAIN]", default="letters")
@job_options
@engine_options
@output("--report", help="Show retina, units, dials and results: .html, .png, .svg or .pdf.")
@output("--save-plugboard", "wiring", help="Write the wiring, to edit and give to --plugboard.")
@run_outputs
@json_option
def mark1(data: str, report: Path | None, wiring: Path | None, **options: Any) -> None:
    """Teach the Mark I a folder of images for each class, an IDX file or a table of pixels.

    With no TRAIN it learns the built-in letters; `shapes` is square against circle. The defaults
    are a 20x20 retina and 512 association units and, for your own data, 10 shuffled passes, or 5
    with --keep average.
    """
    how = {name: options.pop(name) for name in RUN_OPTIONS}
    protect_inputs(data, options, how["save"])
    if report:
        panels.report_kind(report)
    job = plan_mark1(data, how["engine"], **options)
    if job.design.plugboard is None:
        raise InputError("That model has no association units. Go on with `perceptron run`.")
    result = carry_out(job, traced=bool(report), **how)
    if wiring:
        save_plugboard(job.design.plugboard, wiring)
    if report:
        panels.write_mark1_report(result, report)
