"""`perceptron compare` and `perceptron demo`."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Unpack

import click

from perceptron_model.errors import CircuitError, InputError
from perceptron_model.examples import EXAMPLES
from perceptron_sim.cosim.compare import Comparison
from perceptron_sim.cosim.scoreboard import Mismatch

from ..api import compare as comparing
from ..api.plan import plan
from ..data.examples import PREFIX
from ..judge.blocks import BlockName
from ..judge.designs.verdict import Verdict
from ..judge.feedback import describe_verdict
from ..learning.figures.pictures import page_kind
from ..learning.wording.confusion import print_tests
from ..learning.wording.terminal import describe_comparison
from ..options import Options
from ..web.report.page import write_report
from . import in_flags
from .flags import (
    command_with,
    engine_options,
    job_options,
    json_option,
    simulator_option,
)
from .judging import judging_options, protect_design, verdict_json
from .outputs import output, protect_inputs, run_outputs, write_outputs
from .printing import announce, console, print_json, progress_bar

DEMO = ("or", "four-dots", "xor")

report_option = output(
    "--report", help="Write an HTML page that steps through the corrections.", kind=page_kind
)


@click.command()
@click.argument("data")
@job_options
@engine_options
@click.option(
    "--rtl",
    metavar="FILE",
    multiple=True,
    help="Check your own Verilog or VHDL in place of ours: a file, a list (.f) or a folder. "
    "Repeat it for more.",
)
@judging_options
@report_option
@run_outputs
@json_option
def compare(
    data: str,
    engine: str,
    port: str | None,
    baud: int | None,
    rtl: tuple[str, ...],
    top: str | None,
    parameter: tuple[str, ...],
    include: tuple[str, ...],
    ports: str | None,
    block: BlockName | None,
    report: Path | None,
    save: Path | None,
    trace: Path | None,
    vcd: Path | None,
    plot: Path | None,
    as_json: bool,
    **options: Unpack[Options],
) -> int:
    """Train the circuit and the floating-point model on DATA, and say where and why they differ."""
    protect_inputs(data, options, save)
    protect_design(rtl, ports)
    if block and (report or save or trace or plot):
        raise InputError("A `block` makes no run for `report`, `save`, `trace` or `plot` to write.")
    job = plan(data, **options)
    announce(job, as_json=as_json)
    asked: dict[str, Any] = {
        "engine": engine,
        "port": port,
        "baud": baud,
        "rtl": rtl or None,
        "top": top,
        "parameter": parameter or None,
        "include": include or None,
        "ports": ports,
        "block": block,
        "trace": bool(trace or plot or report),
        "vcd": vcd,
    }
    try:
        with progress_bar(job) as progress:
            result: Comparison | Verdict = comparing.compare(job, progress=progress, **asked)
    except CircuitError as error:
        verdict = getattr(error, "verdict", None)
        if as_json:
            found = verdict_json(verdict) if verdict else {"fault": _fault(error)}
            print_json({"same": False} | found)
        if verdict:
            raise CircuitError(describe_verdict(verdict, vcd)) from None
        raise
    if isinstance(result, Verdict):
        if as_json:
            print_json({"same": True} | result.summary())
        else:
            click.echo(in_flags(describe_verdict(result)))
        return 0
    write_outputs(result, save, trace, plot)
    if report:
        write_report(result, report)
    if as_json:
        print_json(result.summary())
    else:
        click.echo(describe_comparison(result, command_with))
        if isinstance(result, comparing.JudgedComparison):
            click.echo(describe_verdict(result.verdict, beside_run=True))
        print_tests(console(), result.hardware, result.software)
    return int(not result.same)


def _fault(error: CircuitError) -> dict[str, str]:
    found = {"message": in_flags(error)}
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
