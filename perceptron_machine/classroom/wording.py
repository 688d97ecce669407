"""The sentences printed by `exercise`, which sets tasks, and by `grade`, which marks them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from textwrap import shorten

from perceptron_model.errors import plural

from ..learning.wording.job import describe_rule
from ..learning.wording.notation import printable
from .exercises.sheets import KEYS, SHEETS
from .exercises.tasks import Exercise
from .gradebook.feedback import slip_in_words
from .gradebook.folder import FEEDBACK, SHEET, WORKBOOK
from .gradebook.grades import Grade, Gradebook

MOST_LETTERS = 300


def describe_exercise(exercise: Exercise, separable: bool, corrections: str) -> str:
    """Say what tasks were set, and which files to hand out, to print and to keep."""
    out, job = exercise.folder, exercise.assignments[0].job
    points = plural(len(job.samples), "point")
    kind = "separable" if separable else "not separable"
    return (
        f"Tasks     {len(exercise.assignments):,}, each of {points}, {kind}, with "
        f"{corrections} corrections\n"
        f"Rule      {describe_rule(job)}\n"
        f"Seed      {exercise.seed}, which makes these tasks and their keys again\n"
        f"Hand out  {out / 'students'}: a sheet and an empty table for each\n"
        f"Or print  {out / SHEETS}\n"
        f"Keep      {out / 'keys'}: a trace for each, and {Path(KEYS).name} to print"
    )


def describe_grade(grade: Grade, in_flags: Callable[[str], str]) -> str:
    """Say whether one submission passed, and if not, why.

    `in_flags` rewrites the options that a message names as command-line flags, such as --top.
    """
    line = f"{grade.result.upper()}  {grade.name}"
    if grade.student:
        line += f" ({grade.student})"
    if grade.score is not None:
        line += f", {grade.score:g} of {grade.points:g}"
    if why := slip_in_words(grade) or in_flags(grade.reason):
        line += f": {shorten(why, MOST_LETTERS, placeholder=' ...')}"
    lines = [line]
    if grade.left_out:
        lines.append(f"      not marked: {', '.join(grade.left_out)}")
    return "\n".join(map(printable, lines))


def describe_class(book: Gradebook, out: Path | None) -> str:
    """Sum up how the class did, and say what was written into the folder `out`."""
    grades = book.submissions
    slips = Counter(one.mistake for one in grades if one.mistake).most_common()
    lists = {
        "Passed": [f"{sum(one.passed for one in grades):,} of {len(grades):,}"],
        "Review": [one.name for one in grades if one.result == "review"],
        "Slips": [f"{name} ({count})" for name, count in slips],
        "Missing": book.missing,
        "No table": list(book.not_marked),
        "Not run": list(book.not_run),
        "Twice": [f"{owner}, in {' and '.join(names)}" for owner, names in book.duplicates.items()],
    }
    lines = ["", *(f"{title:<8} {'; '.join(parts)}" for title, parts in lists.items() if parts)]
    if out is None:
        lines.append("Add --out DIR for a grade sheet, and a page of feedback for each.")
    else:
        lines.append(f"Wrote    {out / SHEET}, {WORKBOOK}, and a page for each in {out / FEEDBACK}")
    return "\n".join(map(printable, lines))
