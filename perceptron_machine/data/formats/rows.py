"""Makes a `Table` from the rows of a CSV file or spreadsheet, finding any titles and header.

The data starts at the first row that has no word in a column of numbers. Of the rows above it, the
one with the most filled cells is the header, and any before that are titles. If this is unclear,
the user is asked to say.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from statistics import multimode

from perceptron_model.errors import InputError, plural, warn

from .. import limits
from ..cells import FLAGS, MISSING, NO_NUMBER, Notation, fold, looks_numeric, quoted
from ..settings import ReadOptions
from ..table import SKIP_IT, Row, Table

HEAD_ROWS, HEAD_CELLS, MIN_HEAD_ROWS = 200, 20_000, 9
"""The limits on a table's head: the first rows, which show its header and its decimal mark."""
FEW_ROWS, ENOUGH_ROWS = 3, 20
"""Fewer than `FEW_ROWS` show nothing of a column. With `ENOUGH_ROWS`, a pattern is no chance."""
HEADER_OR_NOT = "Say `header=True` or `header=False`."


def take_head(source: str, rows: Iterator[Row]) -> list[Row]:
    """Take a table's first rows, for finding its header. If the rows are long, take fewer."""
    head: list[Row] = []
    for number, cells in islice(rows, HEAD_ROWS):
        limits.check_columns(source, len(cells))
        head.append((number, cells))
        if len(head) >= MIN_HEAD_ROWS and len(head) * len(cells) > HEAD_CELLS:
            break
    return head


def table_of_rows(
    source: str,
    rows: list[Row],
    options: ReadOptions,
    first_lines: Sequence[str] = (),
    comment: Sequence[str] = (),
    live: bool = False,
) -> Table:
    """Make a `Table` from a file's first `rows`. The caller adds the later rows.

    For a text file, `first_lines` holds those rows as written. `comment` holds the cells of the
    comment above them, which may name the columns. `live` is true for a pipe read as it arrives.
    """
    if not rows:
        raise InputError(f"{source} has no rows. It needs one for each sample.")
    row_names = options.header is not False and _has_row_names(source, rows, first_lines)
    if row_names:
        rows[0][1].insert(0, "")
    head = Head(source, rows)
    header, first = head.find_header(row_names or options.header, options.header_names(), live)
    data = rows[first:]
    names = [] if header is None else rows[header][1]
    if not names and options.header is None and head.looks_like_header(list(comment)):
        names = list(comment)

    full = [names, *(cells for _, cells in data if len(cells) == head.length)]
    width = max(map(_extent, full)) or head.length
    if 0 < len(names) < width:
        raise head.unclear(header or 0)
    table = Table(source, names[:width] or [""] * width, bool(names))
    table.blocks, table.maybe_header = table.blocks_of(data), options.header is None and not names
    if table.maybe_header and len(data) > 1 and counts_up(data[0][1]):
        where = f"{source}, row {data[0][0]}"
        doubt = f"{where} could be a header or data: it counts up like column numbers."
        # 0,1 is too common a sample to refuse, and a model's rows are rarely written by pandas.
        if width > 2 and options.model_names is None:
            raise InputError(f"{doubt} {HEADER_OR_NOT}")
        if width > 2 or options.model_names is None:
            warn(f"{doubt} {HEADER_OR_NOT} It is taken as data.")

    filled = {j for cells in full for j, cell in enumerate(cells) if cell.strip()}
    table.unused = table.empty = frozenset(range(width)) - filled
    table.notation = options.decimal or Notation.of(cell for _, cells in data for cell in cells)
    if titles := first - (header is not None):
        table.notes.append(f"{plural(titles, 'title row')} skipped")
    if table.notation.mark == ",":
        table.notes.append("decimal commas")
    numbered = _are_row_numbers([cells[0] for _, cells in data])
    if row_names or (names and not names[0].strip() and numbered):  # as R and pandas write them
        table.unused |= {0}
        table.notes.append(f"column 1 left out as row {'numbers' if numbered else 'names'}")
    return table


def _has_row_names(source: str, head: list[Row], lines: Sequence[str]) -> bool:
    """Tell whether each row starts with a name that has no header cell, as the R language writes.

    There are two signs: the names are in quotes while numbers are not, or they count 1, 2, 3.
    """
    (top, names), *body = head
    starts = [cells[0].strip() for _, cells in body]
    if len(body) < 2 or body[0][0] > top + 1 or len(names) < 2 or "number" in map(_kind, names):
        return False
    if len(set(starts)) < len(starts) or any(_extent(c) != len(names) + 1 for _, c in body):
        return False
    in_quotes = all(line.startswith('"') for line in lines)
    if in_quotes and any(re.search(r'"[,;\t ][-+]?\.?[0-9]', line) for line in lines):
        return not any("." in start and looks_numeric(start) for start in starts)
    if numbered := starts[0] == "1" and counts_up(starts) and len(starts) > FEW_ROWS:
        warn(
            f"{source}: the header has one name fewer than the rows have cells, so column 1 is "
            "taken for row names and left out. If it is an input, add the missing name."
        )
    return numbered


def _are_row_numbers(cells: Sequence[str]) -> bool:
    """Tell whether the cells are whole numbers that all differ."""
    return all(cell.strip().isdecimal() for cell in cells) and len(set(cells)) == len(cells) > 1


def counts_up(cells: Sequence[str]) -> bool:
    """Tell whether the cells read 0,1,2 or 1,2,3, as pandas and spreadsheets number columns."""
    names = [cell.strip() for cell in cells[: _extent(cells)]]
    counts = ([str(start + j) for j in range(len(names))] for start in (0, 1))
    return len(names) > 1 and names in counts


def _extent(cells: Sequence[str]) -> int:
    """Count a row's cells, without the blank ones at its end."""
    return next((j for j in range(len(cells), 0, -1) if cells[j - 1].strip()), 0)


def _filled(cells: Sequence[str]) -> int:
    """Count the cells that are not blank."""
    return sum(bool(cell.strip()) for cell in cells)


def _kind(cell: str) -> str:
    """Classify a cell as "missing", "number", "word" or "letter".

    Yes and no count as numbers. A letter is a lone y or n, which may be a value or a column's name.
    """
    word = fold(cell)
    if word in MISSING or word in NO_NUMBER:
        return "missing"
    if word in FLAGS:
        return "letter" if len(word) == 1 else "number"
    return "number" if looks_numeric(cell) and not word.isalpha() else "word"


class Head:
    """The first rows of a table, examined to find where the header and the data start.

    `length` is the usual number of cells in a row of data. `extent` is the length of the longest
    such row, not counting blank cells at its end. `numeric` lists the columns that mostly hold
    numbers.
    """

    def __init__(self, source: str, head: list[Row]) -> None:
        self.source, self.kind = source, cache(_kind)
        self.numbers = [number for number, _ in head]
        self.rows = rows = [cells for _, cells in head]
        body = [row for row in rows if "number" in map(self.kind, row)]
        body = body or [row for row in rows[1:] if "letter" in map(self.kind, row)] or rows
        lengths = multimode(map(len, reversed(body)))
        self.length = len(rows[0]) if len(rows[0]) in lengths else lengths[0]
        body = [row for row in body if len(row) == self.length]
        self.extent = max(map(_extent, body))
        counts = [Counter(map(self.kind, column)) for column in zip(*body, strict=True)]
        self.numeric = [j for j, n in enumerate(counts) if n["number"] + n["letter"] > n["word"]]
        # One letter among several numbers may be the header's own, as in 0,1,y.
        lone = {j for j, n in enumerate(counts) if n["letter"] == 1 and n["number"] > 1}
        self._lettered = {j for j, n in enumerate(counts) if n["letter"]} - lone

    def find_header(
        self, stated: bool | None, names: set[str], live: bool
    ) -> tuple[int | None, int]:
        """Return the index of the header row (or None), and that of the first row of data.

        `stated` is whether the user said there is a header, or None. `names` holds known column
        names, which help to spot it. `live` is true for a pipe, whose later rows cannot be awaited.
        """
        rows = self.rows
        if stated is False:
            return None, 0
        titles = next((i for i in range(len(rows)) if not self._is_title(i)), 0)
        data = (i for i in range(titles, len(rows)) if not self._word_columns(rows[i]))
        first = next(data, len(rows))
        # A gap sets a title apart, so of equally full rows take that with most blank lines above.
        candidates = [i for i in range(first) if self.looks_like_header(rows[i])]
        candidates.sort(key=lambda i: (_filled(rows[i]), self.numbers[i] - i), reverse=True)
        fitting = (i for i, row in enumerate(rows[: first + 1]) if self._fits(row))
        named = [i for i in fitting if names & set(map(fold, rows[i]))]
        top = (candidates or named or [titles])[0]
        is_header = stated or top in named or self._numbers_the_columns(top)
        if not is_header and (candidates or (not self.numeric and self.length > 1)):
            is_header = not self._recurs(top)
            # With no numbers to go by, only many rows can show that these words never come again.
            if is_header and not candidates and len(rows) - top <= ENOUGH_ROWS:
                if not live:
                    raise self.unclear(top)
                is_header = False
        if not is_header:
            is_apart = self._gap_after(first - 1) and not any(map(self._has_number, rows[:first]))
            if candidates or (first > titles and not is_apart):
                raise self.unclear(top)
            return None, first
        for i in range(top + 1, first):
            if not self._has_number(rows[i]) and not self._recurs(i):
                raise InputError(
                    f"{self.source}: rows {self.numbers[top]} and {self.numbers[i]} both look "
                    f"like a header. Remove the one that is a title, or units.{SKIP_IT}"
                )
        return top, top + 1

    def looks_like_header(self, row: list[str]) -> bool:
        """Tell whether a row fits the table, and has only words where the data has numbers."""
        has_names = bool(self._word_columns(row)) and not self._has_number(row)
        return has_names and self._fits(row) and (self.extent == 1 or _filled(row) > 1)

    def unclear(self, index: int) -> InputError:
        """Return the error for a row that can be taken neither as the header nor as data."""
        where, cells = f"{self.source}, row {self.numbers[index]}", self.rows[index]
        if not self._fits(cells):
            # To skip a header that is one name short could make an input of the row numbers.
            return InputError(
                f"{where} has {plural(len(cells), 'cell')}, but the rows below have "
                f"{self.length:,}. If it is the header, give it one name for each column. If not, "
                f"remove it.{'' if len(cells) == self.length - 1 else SKIP_IT}"
            )
        cause = "the table has no numbers to tell by"
        if words := self._word_columns(cells):
            cause = f"column {words[0] + 1} has {quoted(cells[words[0]])}, which is not a number"
        return InputError(f"{where} could be a header or data: {cause}. {HEADER_OR_NOT}")

    def _word_columns(self, row: list[str]) -> list[int]:
        """List the columns of numbers in which this row has a word, as a header would.

        A lone y or n counts as a word, unless the column uses those letters for yes and no.
        """
        kinds = [(j, self.kind(row[j])) for j in self.numeric if j < len(row)]
        return [j for j, k in kinds if k == "word" or (k == "letter" and j not in self._lettered)]

    def _has_number(self, row: list[str]) -> bool:
        """Tell whether a row has a number in some numeric column."""
        return any(self.kind(row[j]) == "number" for j in self.numeric if j < len(row))

    def _fits(self, row: list[str]) -> bool:
        """Tell whether a row is as long as the data's rows, blank cells at the end aside."""
        return len(row) >= self.extent and _extent(row) <= self.length

    def _gap_after(self, index: int) -> bool:
        """Tell whether a blank or skipped line follows the row at this index."""
        return index + 1 < len(self.rows) and self.numbers[index + 1] > self.numbers[index] + 1

    def _is_title(self, index: int) -> bool:
        """Tell whether the row at `index` looks like a title above the table.

        A title is a single cell of text, or a row without numbers that has the wrong length and is
        followed by a blank or skipped line.
        """
        row = self.rows[index]
        kinds = set(map(self.kind, row))
        if self.extent > 1 and _filled(row) == 1 and "word" in kinds:
            return True
        return "number" not in kinds and not self._fits(row) and self._gap_after(index)

    def _recurs(self, index: int) -> bool:
        """Tell whether a word in the row at `index` is repeated lower down in its column.

        Labels repeat and column names do not, so this suggests that the row is data.
        """
        for j, cell in enumerate(self.rows[index]):
            below = (fold(row[j]) for row in self.rows[index + 1 :] if j < len(row))
            if self.kind(cell) == "word" and j not in self.numeric and fold(cell) in below:
                return True
        return False

    def _numbers_the_columns(self, index: int) -> bool:
        """Tell whether the row at `index` is a header such as 0,1,2, unlike the rows below it."""
        row, *below = self.rows[index:]
        columns = list(zip(*below, strict=False))
        if below and not row[0].strip():  # pandas leaves a blank above its row numbers
            return counts_up(row[1:]) and _are_row_numbers(columns[0])
        if not counts_up(row) or len(below) < (FEW_ROWS if len(row) > 2 else ENOUGH_ROWS):
            return False
        # Some column must have only words or fractions below, where this row has a whole number.
        for column in columns:
            cells = [cell.strip() for cell in column if self.kind(cell) != "missing"]
            if len(cells) >= FEW_ROWS and not any(cell.lstrip("+-").isdecimal() for cell in cells):
                return True
        return False
