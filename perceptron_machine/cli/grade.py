"""The command `perceptron grade`, which marks what a class has handed in."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from perceptron_model.errors import PerceptronError, ToolError
from perceptron_model.training.job import Job

from ..api import grade as api
from ..classroom.gradebook.grades import Grade
from ..classroom.gradebook.grading import plan_task
from ..classroom.gradebook.marking import TIME_LIMIT
from ..classroom.wording import describe_class, describe_grade
from ..judge.user_rtl import TOOLCHAINS
from ..options import Options, given, without
from . import in_flags
from .flags import choice, flags, force_option, json_option
from .judging import judging_options
from .printing import announce, print_json


@click.command()
@click.argument("data")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--out", type=Path, metavar="DIR", help="Add to the grade sheet and the feedback.")
@force_option
@judging_options
@click.option(
    "--engine", type=choice("auto", *TOOLCHAINS), default="auto", help="The simulator for HDL."
)
@click.option(
    "--time-limit",
    default=TIME_LIMIT,
    metavar="SECONDS",
    help=f"How long one submission may run.  [default: {TIME_LIMIT:g}]",
)
@click.option("--trust", is_flag=True, help="Run programs without a sandbox, with your rights.")
@flags(Options, but=["test", "keep"])
@json_option
def grade(
    data: str, files: tuple[str, ...], out: Path | None, as_json: bool, **options: Any
) -> int:
    """Mark a class's work on DATA, which may be the folder of an exercise.

    Each FILE is one submission, and may be a folder: Verilog, SystemVerilog or VHDL, a Python
    function, a MyHDL block, or a trace worked by hand in CSV or xlsx.

    Each program runs in a sandbox, on a copy of its files, with no network. Where the system has no
    sandbox, as on Windows, tables are marked, and programs run only with --trust.

    The exit status is 0 if all pass, 1 if any fails, and 2 if programs were not run.
    """

    def show(one: Grade) -> None:
        click.echo(describe_grade(one, in_flags))

    try:
        task = plan_task(data, given(options))
        if isinstance(task, Job):
            announce(task, as_json=as_json)
        progress = None if as_json else show
        book = api.grade(task, files, out=out, progress=progress, **without(options, Options))
    except (PerceptronError, OSError) as error:
        if as_json:
            print_json({"passed": False, "submissions": [], "error": in_flags(error)})
        raise
    if as_json:
        print_json(book.reworded(in_flags).summary())
    else:
        click.echo(describe_class(book, out))
    if book.why_not_run:
        raise ToolError(book.why_not_run)
    return int(not book.passed)
