"""The grade sheet, as CSV and as a workbook. No name or message becomes a formula."""

from __future__ import annotations

import csv
import io
from collections.abc import Mapping

from ..data.cells import FORMULA_STARTS
from ..report.words import printable
from .grades import Grade, Gradebook

MOST_LETTERS, WIDEST_COLUMN = 500, 60
MISSING = "missing"


def slip_in_words(grade: Grade) -> str:
    """The known slips that fit, or what else is known of the kind of fault."""
    if grade.verdict.slips:
        return " or ".join(grade.verdict.slips)
    return "one slip, carried forward" if grade.carried_forward else ""


def rows_of(book: Gradebook, pages: Mapping[str, str]) -> list[list[str]]:
    """The names of the columns, a row for each submission, and one for each student without."""
    rows, duplicates = [], book.duplicates
    for one in book.submissions:
        others = [name for name in duplicates.get(one.student or "", ()) if name != one.name]
        rows.append(
            {
                "name": one.name,
                "student": one.student or "",
                "result": "pass" if one.passed else "fail",
                "mistake": slip_in_words(one),
                "kind": one.kind or "",
                "fault": one.reason[:MOST_LETTERS],
                "same task as": "; ".join(others),
                "not checked": "; ".join(left.check for left in one.verdict.not_checked),
                "feedback": pages[one.name],
            }
        )
    columns = [name for name in rows[0] if book.students or name not in ("student", "same task as")]
    rows += [{"student": student, "result": MISSING} for student in book.missing]
    return [columns, *([printable(row.get(name, "")) for name in columns] for row in rows)]


def as_csv(rows: list[list[str]]) -> bytes:
    """With the mark by which Excel knows UTF-8. All is quoted, as some split at semicolons."""
    out = io.StringIO()
    cells = (
        ["'" * cell.lstrip().startswith(FORMULA_STARTS) + cell for cell in row] for row in rows
    )
    csv.writer(out, quoting=csv.QUOTE_ALL).writerows(cells)
    return out.getvalue().encode("utf-8-sig")


def as_workbook(rows: list[list[str]]) -> bytes:
    """Every cell is text, so that 007 keeps its zeros and 1-2 is no date."""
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
