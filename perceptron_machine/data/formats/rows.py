"""Rows of text, from a CSV or a sheet, as a `Table`: named, of one width, and without titles."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from perceptron_model.errors import InputError, check_choice, warn

from ...options import FileOptions
from ..cells import Notation, counted, fold
from ..header import Head, are_row_numbers, counts_up, extent_of, has_row_names
from ..option_lists import bad_row
from ..table import Row, Table, in_blocks

HEAD_ROWS, HEAD_CELLS = 200, 20_000
"""How much of a table's start is studied to find its header and its decimal mark."""


def table_of_rows(
    source: str,
    head: list[Row],
    rest: Iterable[Iterable[Row]],
    options: FileOptions,
    wanted: Collection[str],
    *,
    live: bool = False,
    comment: list[str] | None = None,
    quoted_start: bool = False,
    quoted_as_r: bool = False,
) -> Table:
    """The table whose first rows are `head`, and whose `rest` come in batches.

    `wanted` names mark a header. The `comment` just above the rows may be one, too.
    `quoted_start` says that the rows start with a quoted cell, and `quoted_as_r` that their
    numbers have no quotes besides.
    """
    if not head:
        raise InputError(f"{source} has no rows. It needs one for each sample.")
    stated = options.get("header")
    row_names = stated is not False and has_row_names(head, quoted_start)
    if row_names and not quoted_as_r:
        warn(
            f"{source}: the header has one name fewer than the rows have cells, so column 1 is "
            "taken for row names and left out. If it is an input, add the missing name."
        )
    if row_names:
        head = [(head[0][0], ["", *head[0][1]]), *head[1:]]
    rows = Head(head, source, options)
    header, first = rows.split(row_names or stated, set(map(fold, wanted)), live)
    data = head[first:]
    names = [] if header is None else head[header][1]
    if not names and comment and stated is None and rows.is_header(comment):
        names = comment

    full = [names, *(cells for _, cells in data if len(cells) == rows.length)]
    width = max(map(extent_of, full)) or rows.length
    if names and len(names) < width:
        raise rows.unclear(header or 0)
    filled = {j for cells in full for j, cell in enumerate(cells) if cell.strip()}
    empty = frozenset(range(width)) - filled
    batches = (_checked(batch, width, empty, source, options) for batch in chain([data], rest))
    table = Table(
        source,
        names[:width] or [""] * width,
        bool(names),
        in_blocks(batches),
        _notation(options, data),
        unused=empty,
        header_guessed=stated is None,
        can_skip_rows=True,
    )

    if titles := first - (header is not None):
        table.notes.append(f"{counted(titles, 'title row')} skipped")
    if table.notation.mark == ",":
        table.notes.append("decimal commas")
    numbered = are_row_numbers([cells[0].strip() for _, cells in data])
    if row_names or (names and not names[0].strip() and numbered):  # as R and pandas write them
        table.unused |= {0}
        table.notes.append(f"column 1 left out as row {'numbers' if numbered else 'names'}")
    if stated is None and not names and len(data) > 1 and counts_up(data[0][1]):
        table.counting_row = data[0][0]
    return table


def _checked(
    rows: Iterable[Row], width: int, empty: Collection[int], source: str, options: FileOptions
) -> Iterator[Row]:
    """The rows, cut to `width`. Cells beyond that, and those in `empty` columns, must be blank."""
    for number, cells in rows:
        if len(cells) < width or any(map(str.strip, cells[width:])):
            fault = (
                f"{source}, row {number} has {counted(len(cells), 'cell')}, but the table has "
                f"{counted(width, 'column')}. Correct the row (a cell that holds the separator "
                "needs quotes), or"
            )
            raise bad_row(fault, number, options)
        for j in empty:
            if cells[j].strip():
                fault = (
                    f"{source}, row {number} has a value in column {j + 1}, which has no name and "
                    "is empty above. Name the column, or"
                )
                raise bad_row(fault, number, options)
        yield number, cells[:width]


def _notation(options: FileOptions, data: list[Row]) -> Notation:
    if decimal := options.get("decimal"):
        check_choice("decimal", decimal, ("point", "comma"))
        return Notation("." if decimal == "point" else ",", stated=True)
    return Notation.of(chain.from_iterable(cells for _, cells in data))
