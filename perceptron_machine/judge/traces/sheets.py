"""Turning workbooks and DataFrames into lines of CSV, so that one reader serves every table."""

from __future__ import annotations

import csv
import io
import numbers
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import Any

from perceptron_model.errors import InputError

from ...data.opening import OLD_EXCEL, ZIP
from ...data.source import Source, is_workbook, reporting_damage

MOST_SHEET_ROWS = 100_000
SHEET_DIGITS = 15
"""A workbook's numbers are read to this many digits. Any more hold only rounding errors."""


def holds_workbook(source: Source) -> bool:
    """Return whether a file is an xlsx workbook. An old or locked Excel file is refused."""
    start = source.start(len(ZIP))
    if start == OLD_EXCEL:
        raise InputError(f"{source.name} is an old or locked Excel file. Save it as xlsx or CSV.")
    return start == ZIP and is_workbook(source)


def workbook_lines(source: Source, is_heading: Callable[[str], object]) -> list[str]:
    """Return the rows of one sheet of an Excel workbook, as lines of CSV.

    It takes the first visible sheet with a row that the function `is_heading` accepts. If there is
    none, it takes the first sheet that is not empty.
    """
    import openpyxl

    first: list[str] = []
    with (
        reporting_damage(source.name),
        closing(openpyxl.load_workbook(source.file, read_only=True, data_only=True)) as book,
    ):
        for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
            sheet.reset_dimensions()  # the stated ones can be far too large, or too small
            rows = list(islice(sheet.iter_rows(values_only=True), MOST_SHEET_ROWS + 1))
            if len(rows) > MOST_SHEET_ROWS:
                raise InputError(
                    f"{source.name} has over {MOST_SHEET_ROWS:,} rows. Save it as CSV."
                )
            width = max(map(len, rows), default=0)
            lines = [_line([*row, *[None] * (width - len(row))], SHEET_DIGITS) for row in rows]
            if any(map(is_heading, lines)):
                return lines
            first = first or lines
    return first


def frame_lines(frame: Any) -> Iterator[str]:
    """Yield the rows of a DataFrame as lines of CSV. An index that has a name becomes a column."""
    frame = frame.reset_index() if any(frame.index.names) else frame
    yield _line(frame.columns)
    for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False):
        yield _line(row)


def _line(values: Iterable[Any], digits: int | None = None) -> str:
    """Write a row's values as one line of CSV, with floats to so many `digits` or else in full."""

    def cell(value: Any) -> str:
        if isinstance(value, numbers.Real) and not isinstance(value, numbers.Rational):
            return f"{value:.{digits}g}" if digits else repr(float(value)).removesuffix(".0")
        return "" if value is None else " ".join(str(value).split())

    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(map(cell, values))
    return text.getvalue()
