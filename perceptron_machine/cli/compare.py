"""The commands that compare two runs.

`compare` trains the circuit beside floating point, `demo` does so on three examples, and `diff`
compares two saved traces.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any, get_args

import click

from perceptron_model.errors import CircuitError, InputError
from perceptron_model.examples import EXAMPLES
from perceptron_sim.cosim.compare import Comparison
from perceptron_sim.cosim.scoreboard import Mismatch

from ..api import compare as api
from ..api.training import plan
from ..data.examples import PREFIX
from ..judge.designs.comparing import JudgedComparison
from ..judge.diffing.diff import diff as diff_records
from ..judge.user_rtl.sources import list_files
from ..judge.verdict import Verdict
from ..judge.wording import describe_diff, describe_verdict
from ..learning.figures.pictures import page_kind
from ..learning.wording.confusion import print_tests
from ..learning.wording.terminal import describe_comparison
from ..options import Options, Simulator, given, without
from ..web.report.page import write_report
from . import in_flags
from .flags import Flag, command, command_with, flags, json_option
from .outputs import output, protect, protect_inputs, run_outputs, write_outputs
from .printing import announce, console, print_json, print_result, progress_bar

DEMO = ("or", "four-dots", "xor")
NO_RUN = "A block, a capture or a predictor makes no run for `report`, `save`, `trace` or `plot`."

report_option = output(
    "--report", help="Write an HTML page that steps through the corrections.", kind=page_kind
)


@command(flags(api.compare))
@click.argument("data", required=False)
@report_option
@run_outputs
@json_option
def compare(
    data: str | None,
    report: Path | None,
    save: Path | None,
    trace: Path | None,
    plot: Path | None,
    as_json: bool,
    **options: Any,
) -> int:
    """Train the circuit and the floating-point model on DATA, and say where and why they differ.

    With --capture, replay what a waveform, a logic analyser or a log shows on the bit-exact model.
    """
    protect_inputs(data, options, save)
    design = list_files(map(Path, options["rtl"] or ()))
    protect(*design.files, *design.lists, options["ports"], options["capture"])
    writes = report or save or trace or plot
    if writes and (options["block"] or options["capture"]):
        raise InputError(NO_RUN)
    try:
        if data is None or options["capture"]:
            result: Comparison | Verdict = api.compare(data, **options)
        else:
            job = plan(data, **given(options))
            announce(job, as_json=as_json)
            asked = without(options, Options) | {"trace": bool(trace or plot or report)}
            with progress_bar(job) as progress:
                result = api.compare(job, progress=progress, **asked)
    except CircuitError as error:
        verdict = getattr(error, "verdict", None)
        if as_json:
            found = verdict.reworded(in_flags).summary() if verdict else {"fault": _fault(error)}
            print_json({"same": False} | found)
        if verdict:
            raise CircuitError(describe_verdict(verdict, options["vcd"])) from None
        raise
    if isinstance(result, Verdict):
        if writes:
            raise InputError(NO_RUN)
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
        if isinstance(result, JudgedComparison):
            click.echo(describe_verdict(result.verdict, beside_run=True))
        print_tests(console(), result.hardware, result.software)
    return int(not result.same)


def _fault(error: CircuitError) -> dict[str, str]:
    """Convert an error of the built-in circuit for JSON. For a wrong value, say where it arose."""
    found = {"message": in_flags(error)}
    if isinstance(error, Mismatch):
        found |= {name: getattr(error, name) for name in ("place", "field", "circuit", "model")}
    return found


@command([Flag("engine", str, get_args(Simulator)[1], default="auto")])
@report_option
@json_option
def demo(engine: str, report: Path | None, as_json: bool) -> int:
    """Compare the circuit with floating point on three examples: OR, four dots and XOR."""
    results = {}
    for name in DEMO:
        job = plan(PREFIX + name)
        results[name] = api.compare(job, engine=engine)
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


@command(flags(diff_records))
@click.argument("a")
@click.argument("b")
@json_option
def diff(a: str, b: str, as_json: bool, **options: Any) -> int:
    """Compare two traces of training, and name the likely mistake where they differ.

    A and B are each a file from --trace, a table or a log with named columns, a VCD waveform or a
    logic analyser's CSV. A correct trace that was written with --every-sample holds all that is
    needed to name the mistake in the other.
    """
    result = diff_records(a, b, **options).reworded(in_flags)
    print_result(result, lambda found: in_flags(describe_diff(found)), as_json=as_json)
    return int(not result.same)
