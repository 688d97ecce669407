"""Writing the grade sheet as CSV and as xlsx, so that no student's text runs as a formula."""

from __future__ import annotations

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ...data.cells import FORMULA_STARTS
from ...learning.wording.notation import printable
from .grades import Grade

MOST_LETTERS, WIDEST_COLUMN = 500, 60
MISSING, NOT_MARKED = "missing", "not marked"


def slip_in_words(grade: Grade) -> str:
    """Name the known mistakes that explain a failed submission in a few words, or return ""."""
    if grade.verdict.slips:
        return " or ".join(grade.verdict.slips)
    return "one slip, carried forward" if grade.carried_forward else ""


@dataclass(frozen=True)
class SheetRow:
    """One submission's row in the grade sheet.

    `path` leads to the submission and `page` to its feedback, both from the sheet's folder.
    `exercise` identifies the exercise that it answers, by the ID of that exercise's first task.
    """

    name: str
    path: str
    result: str
    student: str = ""
    mistake: str = ""
    kind: str = ""
    fault: str = ""
    not_checked: str = ""
    left_out: str = ""
    task: str = ""
    page: str = ""
    exercise: str = ""

    @staticmethod
    def of(grade: Grade, path: str, task: str) -> SheetRow:
        """Make the row of a submission that was marked against `task`."""
        return SheetRow(
            name=printable(grade.name),
            path=printable(path),
            result="pass" if grade.passed else "fail",
            student=grade.student or "",
            mistake=slip_in_words(grade),
            kind=grade.kind or "",
            fault=printable(grade.reason[:MOST_LETTERS]),
            not_checked="; ".join(left.check for left in grade.verdict.not_checked),
            left_out=printable("; ".join(grade.left_out)),
            task=printable(task),
        )

    @staticmethod
    def not_marked(name: str, path: str) -> SheetRow:
        """Make the row of a file that was handed in, but was not marked."""
        return SheetRow(printable(name), printable(path), NOT_MARKED)


def rows_of(marks: Sequence[SheetRow], students: Sequence[str]) -> list[list[str]]:
    """Lay out the grade sheet: its headings, a row for each submission, and the missing students.

    Columns that would say nothing about this class are left out.
    """
    by_student = defaultdict(list)
    for mark in marks:
        if mark.student:
            by_student[mark.student].append(mark)
    rows = []
    for mark in marks:
        others = [other.name for other in by_student.get(mark.student, ()) if other is not mark]
        rows.append(
            {
                "name": mark.name,
                "student": mark.student,
                "result": mark.result,
                "mistake": mark.mistake,
                "kind": mark.kind,
                "fault": mark.fault,
                "same task as": "; ".join(others),
                "not checked": mark.not_checked,
                "feedback": "" if mark.result == NOT_MARKED else mark.page,
                "files not marked": mark.left_out,
                "marked against": mark.task,
            }
        )
    unused = set() if students or by_student else {"student", "same task as"}
    if not any(mark.left_out for mark in marks):
        unused.add("files not marked")
    if len({mark.task for mark in marks if mark.task}) < 2:
        unused.add("marked against")
    columns = [name for name in rows[0] if name not in unused]
    rows += [{"student": name, "result": MISSING} for name in students if name not in by_student]
    cells = [[printable(row.get(name, "")) for name in columns] for row in rows]
    return [columns, *cells]


def as_csv(rows: list[list[str]]) -> bytes:
    """Write the grade sheet as a CSV that Excel opens correctly.

    It starts with the mark by which Excel knows UTF-8. Every cell is quoted, as some spreadsheets
    split at semicolons.
    """
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_ALL).writerows(map(_never_a_formula, row) for row in rows)
    return out.getvalue().encode("utf-8-sig")


def _never_a_formula(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would otherwise run as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_STARTS) else cell


def as_workbook(rows: list[list[str]]) -> bytes:
    """Write the grade sheet as xlsx. Every cell is text, so 007 and 1-2 stay as they are."""
    import openpyxl

    book, out = openpyxl.Workbook(), io.BytesIO()
    sheet = book.active
    sheet.title, sheet.freeze_panes = "Grades", "A2"
    for row in rows:
        sheet.append(row)
    for column in sheet.columns:
        for cell in column:
            cell.data_type, cell.number_format = "s", "@"
        column[0].font = openpyxl.styles.Font(bold=True)
        width = min(WIDEST_COLUMN, max(len(cell.value) for cell in column))
        sheet.column_dimensions[column[0].column_letter].width = width + 2
    sheet.auto_filter.ref = sheet.dimensions
    book.save(out)
    return out.getvalue()
