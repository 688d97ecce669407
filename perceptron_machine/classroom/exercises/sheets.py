"""Making each student's files: a worksheet, an empty table to fill in, and an answer key."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import Any

from perceptron_model.training.passes import train
from perceptron_model.training.run import Run

from ...judge.diffing.task import ExactModel, Task
from ...web.html import render_page
from ..templates import EXERCISE_PAGE
from .tasks import Assignment

SHEETS, KEYS = "all-sheets.html", "keys/all-keys.html"


def exercise_files(assignments: Sequence[Assignment]) -> dict[str, str]:
    """Return the text of every worksheet, empty table and answer key, by its relative path."""
    files, sheets, keys = {}, [], []
    for one in assignments:
        names, sheet = one.files, _sheet(one)
        key = train(one.job, ExactModel(one.job), trace=True, every_sample=True)
        assert key.trace is not None
        files[names["sheet"]] = _page(f"Perceptron exercise: {one.student}", [sheet])
        files[names["table"]] = _empty_table(sheet)
        files[names["key"]] = "".join(line + "\n" for line in key.trace.lines())
        sheets.append(sheet)
        keys.append(sheet | _answers(sheet, key))
    return files | {SHEETS: _page("Perceptron exercise", sheets), KEYS: _page("Keys", keys)}


def _page(title: str, sheets: list[dict[str, Any]]) -> str:
    """Render some worksheets, or some answer keys, as one HTML page."""
    return render_page(EXERCISE_PAGE, title=title, sheets=sheets) + "\n"


def _text(value: Any) -> str:
    """Write a number as it is printed on a sheet."""
    return f"{float(value):.12g}"


def _sheet(one: Assignment) -> dict[str, Any]:
    """Return the values to fill into the HTML template of one student's worksheet."""
    job, task = one.job, Task.on_paper(one.job)
    inputs = [f"x{j + 1}" for j in range(job.samples.inputs)]
    weights = [f"w{j}" for j in range(len(inputs) + 1)]
    columns = ["pass", "sample", *inputs, "label", "score", "corrected", *weights]
    start = list(map(_text, task.start[0]))
    rows = [["start", *[""] * (len(columns) - 1 - len(start)), *start]]
    # The table has rows for all the passes allowed, so that its length gives nothing away.
    for number, k in islice(task.order(), job.schedule.max_passes * len(one.points)):
        given = [number, k + 1, *one.points[k], one.labels[k]]
        rows.append([*map(str, given), *[""] * (len(columns) - len(given))])
    return {
        "task": one,
        "rule": job.design.rule,
        "schedule": job.schedule,
        "rate": _text(job.rate),
        "margin": _text(job.design.margin),
        "inputs": inputs,
        "columns": columns,
        "rows": rows,
        "result": None,
    }


def _empty_table(sheet: dict[str, Any]) -> str:
    """Return the CSV that a student fills in, with the task's code on its first line."""
    rows = map(",".join, [sheet["columns"], *sheet["rows"]])
    return "\n".join([f"# exercise: {sheet['task'].code}", *rows, ""])


def _answers(sheet: dict[str, Any], key: Run) -> dict[str, Any]:
    """Return the filled-in rows and the final result that make a worksheet its answer key."""
    assert key.trace is not None
    flag, rows = sheet["columns"].index("corrected"), sheet["rows"][:1]
    for *values, _overflow in key.trace.to_numpy().tolist():
        rows.append(list(map(_text, values)))
        rows[-1][flag] = "yes" if values[flag] else "no"
    result = {"converged": key.outcome == "converged", "weights": ", ".join(rows[-1][flag + 1 :])}
    return {"rows": rows, "result": result | {"passes": key.passes, "corrections": key.corrections}}
