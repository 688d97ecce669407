"""`perceptron run` trains a perceptron, and `mark1` trains the Mark I on pictures."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from perceptron_model.errors import InputError
from perceptron_model.formats import ExactFloat
from perceptron_model.training.job import Job
from perceptron_model.training.run import Run

from ..api import training as api
from ..learning.figures.pictures import page_or_picture_kind
from ..learning.planning.jobs import plan_job, plan_mark1
from ..learning.saved.plugboards import save_plugboard
from ..learning.wording.confusion import print_tests
from ..learning.wording.terminal import describe_run
from ..options import Options, given, without
from ..web.report.mark1 import write_mark1_report
from .flags import command, command_with, flags, json_option
from .outputs import output, protect_inputs, run_outputs, write_outputs
from .printing import announce, console, print_json, progress_bar


@command(flags(api.run))
@click.argument("data")
@run_outputs
@click.option("--every-sample", is_flag=True, help="Print and trace each sample, corrected or not.")
@json_option
def run(data: str, **values: Any) -> None:
    """Train a perceptron on DATA, which is a file, - for standard input, or an example."""
    protect_inputs(data, values, values["save"])
    job = plan_job(data, given(values), engine=values["engine"])
    _carry_out(job, **without(values, Options))


@command(flags(api.mark1))
@click.argument("data", metavar="[TRAIN]", default="letters")
@output(
    "--report",
    help="Show retina, units, dials and results: .html, .png, .svg or .pdf.",
    kind=page_or_picture_kind,
)
@output("--save-plugboard", "wiring", help="Write the wiring, to edit and give to --plugboard.")
@run_outputs
@json_option
def mark1(data: str, report: Path | None, wiring: Path | None, **values: Any) -> None:
    """Train the Mark I, a perceptron for pictures.

    TRAIN holds a folder of images for each class, or is an IDX file or a table of pixels. With no
    TRAIN it learns the built-in letters; `shapes` is square against circle. The defaults are a
    20x20 retina and 512 association units and, for your own data, 10 shuffled passes, or 5 with
    --keep average.
    """
    protect_inputs(data, values, values["save"])
    job = plan_mark1(data, given(values), engine=values["engine"])
    if job.design.plugboard is None:
        raise InputError("That model has no association units. Go on with `perceptron run`.")
    result = _carry_out(job, traced=bool(report), **without(values, Options))
    if wiring:
        save_plugboard(job.design.plugboard, wiring)
    if report:
        write_mark1_report(result, report)


def _carry_out(
    job: Job,
    save: Path | None,
    trace: Path | None,
    plot: Path | None,
    as_json: bool,
    traced: bool = False,
    every_sample: bool = False,
    **engine: Any,
) -> Run:
    """Train, write the files that were asked for, and print the result."""
    is_circuit = engine["engine"] != "float"
    announce(job, as_json=as_json, circuit=is_circuit)
    traced = traced or bool(trace or plot or every_sample)
    with progress_bar(job) as progress:
        result = api.run(job, trace=traced, every_sample=every_sample, progress=progress, **engine)
    write_outputs(result, save, trace, plot)
    # Test results stand beside those of the float model.
    beside = api.run(job, engine="float", trace=False) if job.test and is_circuit else None
    if as_json:
        tested = {"float_test": beside.test.summary()} if beside and beside.test else {}
        rows = {"every_sample": _rows(result)} if every_sample and not trace else {}
        print_json(result.summary() | tested | rows)
    else:
        click.echo(describe_run(result, command_with))
        print_tests(console(), *filter(None, (result, beside)))
    return result


def _rows(result: Run) -> list[dict[str, ExactFloat]]:
    """Convert the rows of a run's trace for JSON."""
    assert result.trace is not None
    columns = result.trace.columns
    return [
        {name: ExactFloat(float(cell), cell) for name, cell in zip(columns, cells, strict=True)}
        for cells in result.trace.cells()
    ]
