"""`perceptron grade`."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any

import click

from perceptron_model.errors import PerceptronError, ToolError
from perceptron_model.training.job import Job

from ..api import grade as api
from ..classroom.gradebook.folder import FEEDBACK, SHEET, WORKBOOK
from ..classroom.gradebook.grades import Grade, Gradebook
from ..classroom.gradebook.sheet import slip_in_words
from ..judge.user_rtl import TOOLCHAINS
from ..learning.wording.words import printable
from ..options import Options, given
from . import in_flags
from .flags import choice, flags, force_option, json_option
from .judging import judging_options
from .printing import announce, print_json

MOST_LETTERS = 200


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
    default=api.TIME_LIMIT,
    metavar="SECONDS",
    help=f"How long one submission may run.  [default: {api.TIME_LIMIT:g}]",
)
@click.option("--trust", is_flag=True, help="Run programs without a sandbox, with your rights.")
@flags(Options, but=["test", "keep"])
@json_option
def grade(
    data: str,
    files: tuple[str, ...],
    out: Path | None,
    force: bool,
    time_limit: float,
    trust: bool,
    as_json: bool,
    **options: Any,
) -> int:
    """Mark a class's work on DATA, which may be the folder of an exercise.

    Each FILE is one submission, and may be a folder: Verilog, SystemVerilog or VHDL, a Python
    function, a MyHDL block, or a trace worked by hand in CSV or xlsx.

    Each program runs in a sandbox, on a copy of its files, with no network. Where the system has no
    sandbox, as on Windows, tables are marked, and programs run only with --trust.

    The exit status is 0 if all pass, 1 if any fails, and 2 if programs were not run.
    """
    asked = {name: options[name] for name in api.JUDGING if options[name]}
    try:
        task = api.plan_task(data, given(options))
        if isinstance(task, Job):
            announce(task, as_json=as_json)
        progress = None if as_json else _print_grade
        book = api.grade(
            task,
            files,
            out=out,
            force=force,
            time_limit=time_limit,
            trust=trust,
            progress=progress,
            **asked,
        )
    except (PerceptronError, OSError) as error:
        if as_json:
            print_json({"passed": False, "submissions": [], "error": in_flags(error)})
        raise
    if as_json:
        print_json(book.reworded(in_flags).summary())
    else:
        click.echo("\n".join(map(printable, ["", *_totals(book), _written(out)])))
    if book.why_not_run:
        raise ToolError(book.why_not_run)
    return int(not book.passed)


def _print_grade(one: Grade) -> None:
    why = slip_in_words(one) or in_flags(one.reason)
    why = why if len(why) <= MOST_LETTERS else f"{why[:MOST_LETTERS]}..."
    whose = f" ({one.student})" if one.student else ""
    click.echo(
        printable(f"{'PASS' if one.passed else 'FAIL'}  {one.name}{whose}{': ' * bool(why)}{why}")
    )
    if one.left_out:
        click.echo(printable(f"      not marked: {', '.join(one.left_out)}"))


def _totals(book: Gradebook) -> list[str]:
    passed = sum(one.passed for one in book.submissions)
    lines = [f"Passed   {passed:,} of {len(book.submissions):,}"]
    if slips := Counter(one.mistake for one in book.submissions if one.mistake):
        lines.append("Slips    " + ", ".join(f"{name} ({n})" for name, n in slips.most_common()))
    if book.missing:
        lines.append(f"Missing  {'; '.join(book.missing)}")
    if book.not_marked:
        lines.append(f"Not marked, as they are no tables: {'; '.join(book.not_marked)}")
    if book.not_run:
        lines.append(f"Not run  {'; '.join(book.not_run)}")
    for student, names in book.duplicates.items():
        lines.append(f"Twice    the task of {student} is answered by {' and '.join(names)}")
    return lines


def _written(out: Path | None) -> str:
    if out is None:
        return "Add --out DIR for a grade sheet, and a page of feedback for each."
    return f"Wrote    {out / SHEET}, {WORKBOOK}, and a page for each in {out / FEEDBACK}"
