"""Excel's workbooks, which openpyxl reads."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any

from perceptron_model.errors import InputError

from ...options import FileOptions
from .. import limits
from ..cells import fold, listing, quoted
from ..option_lists import skipped_rows
from ..source import Source
from ..table import Row, Table
from .archives import reporting_damage
from .rows import HEAD_ROWS, table_of_rows

BLOCK_ROWS = 1_000


@contextmanager
def read_workbook(source: Source, options: FileOptions, wanted: Collection[str]) -> Iterator[Table]:
    """The sheet that was asked for, or else the first visible one that has cells."""
    import openpyxl

    with reporting_damage(source):
        book = openpyxl.load_workbook(source.file, read_only=True, data_only=True)
    with closing(book):
        sheets = _sheets(book.worksheets, options.get("sheet"), source.name)
        for sheet in sheets:
            rows = _rows(sheet, source, skipped_rows(options))
            if head := list(islice(rows, HEAD_ROWS)):
                break
        try:
            table = _table(source.name, head, rows, options, wanted)
            if len(book.worksheets) > 1:
                table.notes.append(f"sheet {quoted(sheet.title)} of {len(book.worksheets)}")
            yield table
        except InputError as error:
            if len(sheets) > 1:
                error.args = (
                    f"{error} That is in the sheet {quoted(sheet.title)}; `sheet` chooses among "
                    f"{listing([other.title for other in sheets])}.",
                )
            raise


def _table(
    source: str, head: list[Row], rest: Iterator[Row], options: FileOptions, wanted: Collection[str]
) -> Table:
    width = max((len(cells) for _, cells in head), default=0)

    def padded(rows: list[Row]) -> list[Row]:
        """A sheet does not store the empty cells at the end of a row."""
        return [(number, cells + [""] * (width - len(cells))) for number, cells in rows]

    def batches() -> Iterator[list[Row]]:
        while rows := list(islice(rest, BLOCK_ROWS)):
            yield padded(rows)

    return table_of_rows(source, padded(head), batches(), options, wanted)


def _sheets(sheets: list[Any], wanted: str | int | None, source: str) -> list[Any]:
    """The sheet that was asked for, or else the visible ones."""
    if wanted is None:
        found = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    else:
        found = [sheet for sheet in sheets if fold(sheet.title) == fold(str(wanted))]
        found = found or [sheet for n, sheet in enumerate(sheets, 1) if str(n) == str(wanted)]
    if not found:
        titles = listing([sheet.title for sheet in sheets])
        raise InputError(f"{source} has the sheets {titles}. Choose one with `sheet`.")
    return found


def _rows(sheet: Any, source: Source, skip: list[range]) -> Iterator[Row]:
    sheet.reset_dimensions()  # the stated ones can be far too large, or too small
    rows = enumerate(sheet.iter_rows(values_only=True), 1)
    while True:
        with reporting_damage(source):
            some = list(islice(rows, BLOCK_ROWS))
        if not some:
            return
        limits.check_size(source.name, some[-1][0], 1)
        for number, values in some:
            cells = ["" if value is None else str(value) for value in values]
            first = next((cell for cell in cells if cell.strip()), None)
            if first and not first.startswith("# ") and not any(number in r for r in skip):
                yield number, cells
