"""`perceptron compare` and `perceptron demo`."""

from __future__ import annotations

from functools import wraps
from pathlib import Path
from typing import Any, cast

import click

from perceptron_model.errors import CircuitError
from perceptron_model.examples import EXAMPLES
from perceptron_sim.checked import Mismatch
from perceptron_sim.engines import SIMULATORS
from perceptron_sim.user_verilog import name_of

from .. import comparing
from ..data.examples import PREFIX
from ..planning import plan
from ..report import figures
from ..report.confusion import print_tests
from ..report.page import write_report
from ..report.pictures import picture_kind
from ..report.terminal import describe_comparison
from ..report.words import printable
from ..saving import save_model
from .data_options import job_options, protect_inputs
from .options import F, choice, command_with, engine_options, json_option, output, protect
from .printing import announce, console, print_json, progress_bar

DEMO = ("or", "four-dots", "xor")

report_option = output("--report", help="Write an HTML page that steps through the corrections.")
simulator_option = click.option(
    "--engine",
    type=choice("auto", "fixed", *SIMULATORS),
    default="auto",
    help="What stands for the hardware. auto is always a circuit.",
)


def plot_option(command: F) -> F:
    """`--plot FILE`, whose ending is checked before any work starts."""

    @wraps(command)
    def checked(**options: Any) -> Any:
        if options["plot"]:
            picture_kind(options["plot"])
        return command(**options)

    about = "Draw the line and the weights: .png, .svg or .pdf, or .gif to see them move."
    return output("--plot", help=about)(cast(F, checked))


@click.command()
@click.argument("data")
@job_options
@engine_options
@click.option(
    "--rtl",
    metavar="FILE.v",
    multiple=True,
    help="Check your own Verilog in place of ours. Repeat it for each file.",
)
@report_option
@plot_option
@output("--trace", help="Write the circuit's corrections to a CSV file.")
@output("--vcd", help="Write the circuit's waveform.")
@output("--save", help="Write the model that the circuit learned.")
@json_option
def compare(data: str, rtl: tuple[str, ...], as_json: bool, **options: Any) -> int:
    """Train the circuit and the floating-point model on DATA, and say where and why they differ."""
    report, plot, trace, save = map(options.pop, ("report", "plot", "trace", "save"))
    how = {name: options.pop(name) for name in ("engine", "port", "baud", "vcd")}
    protect_inputs(data, options, save)
    protect(*rtl)
    job = plan(data, **options)
    announce(job, as_json=as_json)
    try:
        with progress_bar(job) as progress:
            traced = bool(trace or plot or report)
            result = comparing.compare(job, rtl=rtl or None, trace=traced, progress=progress, **how)
    except CircuitError as error:
        if as_json:
            print_json({"same": False, "fault": _fault(error)})
        raise
    if save:
        save_model(result.hardware, save)
    if trace and result.hardware.trace is not None:
        result.hardware.trace.write(trace)
    if plot:
        figures.plot(result, plot)
    if report:
        write_report(result, report)
    if as_json:
        print_json(result.summary())
    else:
        click.echo(describe_comparison(result, command_with))
        if rtl:
            click.echo(f"{printable(name_of(rtl))} also passed corner values, stalls and resets.")
        print_tests(console(), result.hardware, result.software)
    return int(not result.same)


def _fault(error: CircuitError) -> dict[str, str]:
    found = {"message": str(error)}
    if isinstance(error, Mismatch):
        found |= {name: getattr(error, name) for name in ("place", "field", "circuit", "model")}
    return found


@click.command()
@simulator_option
@report_option
@json_option
def demo(engine: str, report: Path | None, as_json: bool) -> int:
    """Compare circuit and floating point on OR, four dots and XOR."""
    results = {}
    for name in DEMO:
        job = plan(PREFIX + name)
        results[name] = comparing.compare(job, engine=engine)
        if not as_json:
            click.secho(f"== {name}: {EXAMPLES[name].about} ==", bold=True)
            announce(job, as_json=False)
            click.echo(describe_comparison(results[name]) + "\n")
    if report:
        write_report(list(results.values()), report)
    same = all(result.same for result in results.values())
    if as_json:
        print_json({"same": same} | {name: result.summary() for name, result in results.items()})
    elif not report:
        click.echo("To step through these in a browser: perceptron demo --report demo.html")
    return int(not same)
