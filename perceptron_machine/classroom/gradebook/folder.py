"""Writing the folder of results: the grade sheet, and a page of feedback for each submission."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from perceptron_model.errors import InputError

from ...folders import OutputFolder
from ..exercises.tasks import Assignment
from .feedback import feedback_page, for_students, slip_in_words
from .grades import Gradebook
from .sheet import Row, as_csv, as_workbook

SHEET, WORKBOOK, FEEDBACK = "grades.csv", "grades.xlsx", "feedback"
MARKS = ".marks.json"
"""This file keeps the rows of the grade sheet, so that a later run can add to them."""
STEM_LENGTH, MOST_LETTERS = 60, 500


def check_results(out: OutputFolder, assignments: Sequence[Assignment]) -> None:
    """Refuse a folder whose grade sheet is edited, is open, or is not for these `assignments`."""
    out.check([SHEET, WORKBOOK, MARKS])
    rows, codes = _earlier_rows(out), {task.code for task in assignments}
    marked = {row.get("task") or "" for row in rows if row["result"] in ("pass", "fail")}
    if not marked <= (codes or {""}):
        raise InputError(f"{out.path} holds the marks of other homework. Name another folder.")


def add_results(book: Gradebook, out: OutputFolder) -> Gradebook:
    """Add a class's grades to the folder's sheet and feedback, in place of their earlier ones.

    Return the gradebook, told of all the students who now have a row.
    """
    rows, files, waves = _earlier_rows(out), dict[str, str | bytes](), []
    for one in for_students(book).submissions:
        row: Row = {"name": one.name, "student": one.student, "id": one.student_id}
        row |= {"result": one.result, "score": one.score, "mistake": slip_in_words(one)}
        row |= {"kind": one.kind, "fault": one.reason[:MOST_LETTERS], "marked against": book.task}
        row["not checked"] = "; ".join(left.check for left in one.verdict.not_checked)
        row["files not marked"] = "; ".join(one.left_out)
        row["task"] = one.assignment and one.assignment.code
        page = _place(row, one.path, rows, out.path)
        waves.append(page.removesuffix(".html") + ".vcd")
        files[page] = feedback_page(one, book.task, Path(waves[-1]).name).encode(errors="replace")
        if one.vcd:
            files[waves[-1]] = one.vcd
    for name, path in (book.not_marked | book.not_run).items():
        where = _path_from(out.path, path)
        if all(row["path"] != where for row in rows):
            rows.append({"name": name, "result": "not marked", "path": where})
    found = frozenset(str(row.get("task")) for row in rows)
    missing: list[Row] = [
        {"student": task.student, "id": task.student_id, "result": "missing"}
        for task in book.assignments
        if task.code not in found
    ]
    files |= {SHEET: as_csv(rows + missing), WORKBOOK: as_workbook(rows + missing)}
    out.write(files | {MARKS: json.dumps(rows)}, stale=waves)
    return replace(book, in_sheet=found)


def _earlier_rows(out: OutputFolder) -> list[Row]:
    """Read the rows that earlier markings left in the folder of results."""
    path = out.path / MARKS
    try:
        return list(json.loads(path.read_bytes())) if path.exists() else []
    except ValueError as error:
        raise InputError(f"{path} is damaged ({error}). Give `out` another folder.") from None


def _path_from(folder: Path, path: Path) -> str:
    """Return a path relative to the folder, so that it still holds if both are moved together."""
    start, end = folder.absolute(), path.absolute()
    return Path(os.path.relpath(end, start) if end.drive == start.drive else end).as_posix()


def _place(row: Row, path: Path, rows: list[Row], folder: Path) -> str:
    """Put the row of the submission at `path` among the `rows`, and return its page of feedback.

    If it was marked before, its old row is replaced, and its name and page stay the same. Otherwise
    it gets a name and a page that no other row has.
    """
    row["path"] = _path_from(folder, path)
    # A teacher may save one student's table over another's, as both are called Book1.xlsx.
    old = (r for r in rows if r["path"] == row["path"] and r.get("task") in (None, row["task"]))
    if earlier := next(old, None):
        earlier |= row | {"name": earlier["name"]}
        row = earlier
    else:
        if any(other["name"] == row["name"] for other in rows):
            row["name"] = re.sub(r"^(\.\./)+", "", row["path"])
        rows.append(row)
    stem = re.sub(r"[\W_]+", "-", row["name"]).strip("-")[:STEM_LENGTH] or "submission"
    pages = (f"{FEEDBACK}/{stem}{f'-{copy}' if copy > 1 else ''}.html" for copy in count(1))
    taken = {other.get("feedback", "").casefold() for other in rows}
    return str(row.setdefault("feedback", next(p for p in pages if p.casefold() not in taken)))
