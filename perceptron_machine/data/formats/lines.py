"""Reads a text file, a workbook or a DataFrame as lines of text, for tables that are not samples.

Such a table, like a trace or a class list, may have any other text above it and between its rows.
"""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike

from ..source import OLD_EXCEL, ZIP, Lines, NotText, Source, is_workbook, open_source
from .delimited import split_row
from .excel import visible_sheets


@contextmanager
def open_lines(path: PathLike) -> Iterator[Source]:
    """Open a file of any size, which is then read a piece at a time, as often as is needed."""
    with open_source(path, limited=False) as source:
        yield replace(source, streamed=True)


def lines_of(source: Source, kind: str, is_heading: Callable[[str], object]) -> Iterator[str]:
    """Yield the lines of a text file, or the rows of a workbook as CSV.

    `kind` says in errors what the file should be. Of a workbook's sheets, the first with a line
    that `is_heading` is taken.
    """
    source.file.seek(0)
    start = source.start(len(ZIP))
    if start == OLD_EXCEL:
        raise InputError(f"{source.name} is an old or locked Excel file. Save it as xlsx or CSV.")
    if start == ZIP and is_workbook(source):
        sheets = [list(map(_csv_line, rows)) for rows in visible_sheets(source)]
        yield from max(sheets, key=lambda lines: (any(map(is_heading, lines)), any(lines)))
        return
    try:
        yield from Lines(source)
    except NotText:
        raise InputError(f"{source.name} is not {kind}: it is not lines of plain text.") from None


def frame_lines(frame: Any) -> Iterator[str]:
    """Yield the rows of a DataFrame as lines of CSV. An index that has a name becomes a column."""
    frame = frame.reset_index() if any(frame.index.names) else frame
    yield _csv_line(map(str, frame.columns))
    for row in frame.astype(object).where(frame.notna(), "").itertuples(index=False):
        yield _csv_line(str(value).removesuffix(".0") for value in row)


def cells_of(line: str, separator: str) -> list[str]:
    """Cut a line into cells without their spaces. A lone quote, as a message may have, is text."""
    with suppress(csv.Error):
        return [cell.strip() for cell in split_row(line, separator)]
    return [cell.strip() for cell in line.split(separator)]


def _csv_line(cells: Iterable[str]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(" ".join(cell.split()) for cell in cells)
    return text.getvalue()
