"""CSV and its kin: cells set apart by commas, semicolons, tabs, bars or spaces."""

from __future__ import annotations

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from perceptron_model.errors import InputError

from ...options import FileOptions
from .. import limits
from ..cells import COMMENT, counted, fold, is_word, looks_numeric
from ..option_lists import skipped_rows
from ..source import Lines
from ..table import Row, Table
from .rows import HEAD_CELLS, HEAD_ROWS, table_of_rows
from .separators import holds_numbers, likeliest_separator, named_separator, split_row

FEWEST_LINES = 9
"""So many lines show a file's form, however long they are."""

_EXCEL_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
_BARE_NUMBER = re.compile(r'"[,;\t ][-+]?\.?[0-9]')
_HAS_NUMBER = re.compile(r'(?:^|[,;\t| ])"?[-+]?\.?[0-9]')


def read_delimited(
    lines: Lines, options: FileOptions, wanted: Collection[str], *, prose: bool
) -> Table:
    """`wanted` names mark a header. With `prose`, a column holds free text."""
    reader = _Reader(lines, options, wanted, prose)
    head: list[Row] = []
    size = 0
    for number, cells in islice(reader.rows_buffered(), HEAD_ROWS):
        limits.check_columns(lines.name, len(cells))
        head.append((number, cells))
        size += len(cells)
        if size > HEAD_CELLS and len(head) >= FEWEST_LINES:
            break
    if not prose and head and all(_is_quoted_row(cells) for _, cells in head):
        raise InputError(
            f"{lines.name}: each whole row is inside one pair of quotes, which makes it a single "
            "cell. Remove those quotes, or split the column in a spreadsheet (Text to Columns) and "
            "save it again."
        )

    def batches() -> Iterator[Iterable[Row]]:
        while lines.wait():
            yield reader.rows_buffered()
        table.notes += reader.notes()

    quoted_start = all(line.startswith('"') for line in reader.first_lines)
    table = table_of_rows(
        lines.name,
        head,
        batches(),
        options,
        wanted,
        live=lines.live,
        comment=reader.top_comment,
        quoted_start=quoted_start,
        quoted_as_r=quoted_start and any(map(_BARE_NUMBER.search, reader.first_lines)),
    )
    return table


def _is_quoted_row(cells: list[str]) -> bool:
    """Whether the cells are just one, which holds a whole row."""
    if any(map(str.strip, cells[1:])) or looks_numeric(cells[0]):
        return False
    return bool(re.search("[,;\t|]", cells[0])) or holds_numbers(cells[0])


class _Reader:
    """Cuts lines into rows of cells, and leaves out the blank, comment and skipped ones.

    `top_comment` is the cells of the last comment above the rows, which may name the columns.
    """

    def __init__(
        self, lines: Lines, options: FileOptions, wanted: Collection[str], prose: bool
    ) -> None:
        self._lines, self._skip, self._prose = lines, skipped_rows(options), prose
        self._comments = self._skipped = self._marked = 0
        self._started = False
        self._text_rows: list[list[str]] = []
        self.top_comment: list[str] | None = None

        given = options.get("separator")
        if lines.wait() and (stated := _EXCEL_SEPARATOR.fullmatch(lines.buffered[0])):
            given = given or stated[1]
            next(lines)
        self._separator = ","
        self.first_lines = self._look_ahead()
        if prose and self.first_lines and fold(self.first_lines[0]) in map(fold, wanted):
            given = given or "tab"  # the header of a lone column
        self._separator = (
            named_separator(given) if given else likeliest_separator(self.first_lines, prose)
        )
        self._mixed = self._separator == " " and any("\t" in s.strip() for s in self.first_lines)
        first = self.first_lines[:FEWEST_LINES]
        below_header = (self._cells(line, alone=True) for line in first[len(first) // 2 :])
        self._text_rows = [cells for cells in below_header if cells and is_word(cells[0])]

    def _look_ahead(self) -> list[str]:
        """The first lines with content, without using them up."""
        lines = self._lines
        while True:
            numbered = enumerate(lines.buffered, lines.number + 1)
            content = (
                line
                for number, line in numbered
                if line.strip() and not COMMENT.match(line) and not self._is_skipped(number)
            )
            found = list(islice(content, HEAD_ROWS))
            if not found:  # so that a long preamble is neither kept nor read twice
                list(self.rows_buffered())
            if (found and self._show_form(found)) or not lines.read_more():
                return found

    def _show_form(self, found: list[str]) -> bool:
        """Whether these lines are enough. A pipe is waited on for as few as will do."""
        if not self._lines.live:
            return len(found) >= FEWEST_LINES or len(self._lines.buffered) > HEAD_CELLS
        return len(found) > 1 or self._prose or bool(_HAS_NUMBER.search(found[0]))

    def _is_skipped(self, number: int) -> bool:
        return any(number in rows for rows in self._skip)

    def rows_buffered(self) -> Iterator[Row]:
        while self._lines.buffered:
            line = next(self._lines)
            number = self._lines.number
            if self._skip and self._is_skipped(number):
                self._skipped += 1
            elif (mark := COMMENT.match(line)) and not self._is_data(line):
                self._comments += 1
                if not self._started and '"' not in line:
                    self.top_comment = self._cells(line[mark.end() :])
            elif any(map(str.strip, cells := self._cells(line))):
                if self._started and not self._text_rows and _starts_with_text(cells):
                    self._text_rows.append(cells)
                self._started = True
                self._marked += bool(mark)
                yield number, cells

    def _is_data(self, line: str) -> bool:
        """Whether a line that starts as a comment does is a row, such as `#2,3,yes`.

        It must be like one of the first rows that start with text. Above the table, where most
        comments are, it must also hold a number or a cell that those rows have.
        """
        cells = self._cells(line, alone=True)
        if not cells or not cells[0].strip("#%` "):
            return False
        known = {cell for row in self._text_rows for cell in row[1:]}
        likely = self._started or any(looks_numeric(cell) or cell in known for cell in cells[1:])
        return likely and any(_is_like(cells, row) for row in self._text_rows)

    def _cells(self, line: str, *, alone: bool = False) -> list[str]:
        """Cut a line into cells. Taken `alone`, a line that leaves a quote open has none."""
        if self._prose and self._separator == "\t":  # a lone quote in a message is just text
            return [_unquoted(cell) for cell in line.split("\t")]
        number = self._lines.number
        try:
            return split_row(line, self._separator, following=() if alone else self._lines)
        except csv.Error:
            if alone:
                return []
            raise InputError(
                f"{self._lines.name}, row {number} opens a quote that is not closed as a cell's "
                "should be. Close it, or put the cell in quotes and write each quote inside it as "
                '"".'
            ) from None

    def notes(self) -> list[str]:
        counts = (self._comments, "comment line"), (self._skipped, "row")
        notes = [f"{counted(count, what)} skipped" for count, what in counts if count]
        if self._marked:
            notes.append(f"{counted(self._marked, 'row')} with # or % in front read as data")
        return notes + ["spaces and tabs both separate"] * self._mixed


def _starts_with_text(cells: list[str]) -> bool:
    return cells[0][:1].isalpha() and is_word(cells[0])  # the first test is the quick one


def _is_like(cells: list[str], row: list[str]) -> bool:
    """Whether there are as many cells as a row has, and no word where it has a number."""
    numbers = (cell for cell, usual in zip(cells, row, strict=True) if looks_numeric(usual))
    return len(cells) == len(row) and not any(map(is_word, numbers))


def _unquoted(cell: str) -> str:
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
