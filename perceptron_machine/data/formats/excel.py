"""Reads a sheet of an Excel workbook, through openpyxl."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import Any

from perceptron_model.errors import InputError

from .. import limits
from ..cells import fold, listing, quoted
from ..settings import ReadOptions
from ..source import Source, reporting_damage
from ..table import Row, Table
from .rows import HEAD_ROWS, table_of_rows, take_head


@contextmanager
def read_workbook(source: Source, options: ReadOptions) -> Iterator[Table]:
    """Open as a table the sheet that was asked for, or else the first visible one with cells."""
    with _opened(source) as book:
        sheets = _candidate_sheets(book.worksheets, options.sheet, source.name)
        for sheet in sheets:
            rows = _rows(sheet, source.name, options)
            if head := take_head(source.name, rows):
                break
        # A sheet does not store the empty cells at the end of a row.
        width = max((len(cells) for _, cells in head), default=0)
        padded = ((n, cells + [""] * (width - len(cells))) for n, cells in chain(head, rows))
        try:
            table = table_of_rows(source.name, list(islice(padded, len(head))), options)
            table.blocks = chain(table.blocks, table.blocks_of(padded))
            if len(book.worksheets) > 1:
                table.notes.append(f"sheet {quoted(sheet.title)} of {len(book.worksheets)}")
            yield table
        except InputError as error:
            if len(sheets) > 1:
                choice = f"`sheet` chooses among {listing([other.title for other in sheets])}"
                error.args = (f"{error} That is in the sheet {quoted(sheet.title)}; {choice}.",)
            raise


def visible_sheets(source: Source) -> Iterator[list[list[str]]]:
    """Yield all the rows of each visible sheet as text, padded to the length of the longest."""
    with _opened(source) as book:
        for sheet in _candidate_sheets(book.worksheets, None, source.name):
            rows = [cells for _, cells in _all_rows(sheet, source.name, ".")]
            width = max(map(len, rows), default=0)
            yield [cells + [""] * (width - len(cells)) for cells in rows]


def _opened(source: Source) -> closing[Any]:
    import openpyxl

    with reporting_damage(source.name):
        return closing(openpyxl.load_workbook(source.file, read_only=True, data_only=True))


def _candidate_sheets(sheets: list[Any], wanted: str | None, source: str) -> list[Any]:
    """List the sheet that has the `wanted` name or number, or else all the visible ones."""
    found = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    if wanted is not None:
        found = [sheet for sheet in sheets if fold(sheet.title) == fold(wanted)]
        found = found or [sheet for n, sheet in enumerate(sheets, 1) if str(n) == wanted]
    if not found:
        titles = listing([sheet.title for sheet in sheets])
        raise InputError(f"{source} has the sheets {titles}. Choose one with `sheet`.")
    return found


def _rows(sheet: Any, source: str, options: ReadOptions) -> Iterator[Row]:
    """Yield a sheet's rows as text, without the blank, comment and skipped ones."""
    for number, cells in _all_rows(sheet, source, options.decimal.mark if options.decimal else "."):
        filled = [cell for cell in cells if cell.strip()]
        # A comment is one cell. A fuller row, such as the header "# of legs", is the table's.
        is_comment = len(filled) == 1 and filled[0].startswith(("# ", "% "))
        if filled and not is_comment and not options.skips(number):
            yield number, cells


def _all_rows(sheet: Any, source: str, mark: str) -> Iterator[Row]:
    """Yield a sheet's rows as text, with this decimal `mark` in its numbers."""

    def text(value: object) -> str:
        if isinstance(value, float):  # it must read the same way as the numbers stored as text
            return str(value).replace(".", mark)
        return "" if value is None else str(value)

    sheet.reset_dimensions()  # the stated ones can be far too large, or too small
    rows = enumerate(sheet.iter_rows(values_only=True), 1)
    while True:
        with reporting_damage(source):
            batch = list(islice(rows, HEAD_ROWS))
        if not batch:
            return
        for number, values in batch:
            limits.check_size(source, number, 1)
            yield number, list(map(text, values))
