"""Writing the grade sheet as CSV and as xlsx, so that no student's text runs as a formula."""

from __future__ import annotations

import csv
import io
from typing import Any

from ...data.cells import FORMULA_STARTS
from ...learning.wording.notation import printable

Row = dict[str, Any]
"""A row of the grade sheet holds its cells by their headings."""
COLUMNS = (
    *("name", "student", "id", "result", "score", "mistake", "kind", "fault", "not checked"),
    *("feedback", "files not marked", "marked against"),
)
ALWAYS_SHOWN, WIDEST_COLUMN = ("result", "mistake", "kind", "fault"), 60


def _cells(rows: list[Row]) -> list[list[Any]]:
    """Lay out the headings and the rows. Columns that say nothing about this class are left out."""
    values = {name: {row.get(name) for row in rows} - {None, ""} for name in COLUMNS}
    if len(values["marked against"]) == 1:
        values["marked against"] = set()
    columns = [name for name in COLUMNS if values[name] or name in ALWAYS_SHOWN]
    cells = [[row.get(name) for name in columns] for row in rows]
    return [
        columns,
        *([c if isinstance(c, float) else printable(c or "") for c in r] for r in cells),
    ]


def as_csv(rows: list[Row]) -> bytes:
    """Write the grade sheet as a CSV that Excel opens correctly.

    It starts with the mark by which Excel knows UTF-8. Every cell is quoted, as some spreadsheets
    split at semicolons.
    """
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerows(map(_never_a_formula, row) for row in _cells(rows))
    return out.getvalue().encode("utf-8-sig")


def _never_a_formula(cell: str | float) -> str | float:
    """Put an apostrophe before a cell that a spreadsheet would otherwise run as a formula."""
    return f"'{cell}" if str(cell).lstrip().startswith(FORMULA_STARTS) else cell


def as_workbook(rows: list[Row]) -> bytes:
    """Write the grade sheet as xlsx. All but scores is text, so 007 and 1-2 stay as they are."""
    import openpyxl

    book, out = openpyxl.Workbook(), io.BytesIO()
    sheet = book.active
    sheet.title, sheet.freeze_panes = "Grades", "A2"
    for row in _cells(rows):
        sheet.append(row)
    for column in sheet.columns:
        for cell in column:
            if isinstance(cell.value, str):
                cell.data_type, cell.number_format = "s", "@"
        column[0].font = openpyxl.styles.Font(bold=True)
        width = min(WIDEST_COLUMN, max(len(str(cell.value)) for cell in column))
        sheet.column_dimensions[column[0].column_letter].width = width + 2
    sheet.auto_filter.ref = sheet.dimensions
    book.save(out)
    return out.getvalue()
