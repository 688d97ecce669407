"""`perceptron exercise` writes a task for each student, and `grade` marks their work."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from perceptron_model.errors import PerceptronError, ToolError
from perceptron_model.training.job import Job

from ..api import classroom as api
from ..classroom.gradebook.grades import Grade
from ..classroom.gradebook.grading import plan_task
from ..classroom.wording import describe_class, describe_exercise, describe_grade
from ..options import Options, PassOptions, given, without
from . import in_flags
from .flags import command, flags, json_option
from .printing import announce, print_json, print_result


@command(flags(api.exercise, but=["seed"]), flags(PassOptions, but=["max_passes", "keep"]))
@click.option("--separable/--not-separable", default=True, help="Whether a line parts the points.")
@click.option("--seed", type=int, help="Which tasks are drawn.  [default: a secret one]")
@json_option
def exercise(as_json: bool, **options: Any) -> None:
    """Set each student a different small task, in whole numbers, to work by hand.

    It writes a sheet and an empty table for each student and, in a folder apart, the answer keys.
    The same options and --seed make the same tasks.
    """
    asked = options["separable"], options["corrections"]
    print_result(api.exercise(**options), lambda r: describe_exercise(r, *asked), as_json=as_json)


@command(flags(api.grade, but=["test", "keep"]))
@click.argument("data")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@json_option
def grade(data: str, files: tuple[str, ...], as_json: bool, **options: Any) -> int:
    """Mark a class's work on DATA, which may be the folder of an exercise.

    Each FILE is one submission, and may be a folder: Verilog, SystemVerilog or VHDL, Python or a
    notebook, a MyHDL block, or a trace worked by hand in CSV or xlsx. A download from Moodle is a
    whole class. Each gets PASS or FAIL where that is certain, and otherwise REVIEW.

    Each program runs in a sandbox, on a copy of its files, with no network. Where the system has no
    sandbox, as on Windows, tables are marked, and programs run only with --trust.

    The exit status is 0 if all pass, 1 if any does not, and 2 if programs were not run.
    """

    def show(one: Grade) -> None:
        click.echo(describe_grade(one, in_flags))

    try:
        task = plan_task(data, given(options))
        if isinstance(task, Job):
            announce(task, as_json=as_json)
        progress = None if as_json else show
        book = api.grade(task, files, progress=progress, **without(options, Options))
    except (PerceptronError, OSError) as error:
        if as_json:
            print_json({"passed": False, "submissions": [], "error": in_flags(error)})
        raise
    if as_json:
        print_json(book.reworded(in_flags).summary())
    else:
        click.echo(describe_class(book, Path(options["out"]) if options["out"] else None))
    if book.why_not_run:
        raise ToolError(book.why_not_run)
    return int(not book.passed)
