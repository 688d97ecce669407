"""`perceptron run`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from perceptron_model.job import Job
from perceptron_model.run import Run

from .. import running
from ..planning import plan_for
from ..report.confusion import print_tests
from ..report.terminal import describe_run
from ..saving import save_model
from .compare import plot_option
from .data_options import job_options, protect_inputs
from .options import command_with, engine_options, group, json_option, output
from .printing import announce, console, print_json, progress_bar

run_outputs = group(
    output("--save", help="Write the model, for predict, export or more training."),
    output("--trace", help="Write every correction to a CSV file."),
    output("--vcd", help="Write the circuit's waveform."),
    plot_option,
)
RUN_OPTIONS = "engine", "port", "baud", "save", "trace", "vcd", "plot", "as_json"


@click.command()
@click.argument("data")
@job_options
@engine_options
@run_outputs
@json_option
def run(data: str, **options: Any) -> None:
    """Train on DATA with one engine. DATA is a file, - for standard input, or an example."""
    how = {name: options.pop(name) for name in RUN_OPTIONS}
    protect_inputs(data, options, how["save"])
    carry_out(plan_for(how["engine"], data, options), **how)


def carry_out(
    job: Job,
    engine: str,
    port: str | None,
    baud: int | None,
    save: Path | None,
    trace: Path | None,
    vcd: Path | None,
    plot: Path | None,
    as_json: bool,
    traced: bool = False,
) -> Run:
    """Train, write the files that were asked for, and print the result."""
    announce(job, as_json=as_json, circuit=engine != "float")
    with progress_bar(job) as progress:
        result = running.run(
            job,
            engine=engine,
            trace=bool(trace or plot or traced),
            vcd=vcd,
            port=port,
            baud=baud,
            progress=progress,
        )
    if save:
        save_model(result, save)
    if trace and result.trace is not None:
        result.trace.write(trace)
    if plot:
        from ..report import figures

        figures.plot(result, plot)
    beside = running.float_beside(result)
    if as_json:
        tested = {"float_test": beside.test.summary()} if beside and beside.test else {}
        print_json(result.summary() | tested)
    else:
        click.echo(describe_run(result, command_with))
        print_tests(console(), *filter(None, (result, beside)))
    return result
