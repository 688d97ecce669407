"""Telling a table's titles and header from its data, by its first rows.

A row is data if it has no word in a column that holds numbers below. Of the rows above the data,
the fullest is the header and the ones before it are titles. Anything less clear is refused.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache

from perceptron_model.errors import InputError

from ..options import FileOptions
from .cells import FLAGS, MISSING, counted, fold, looks_numeric, quoted
from .option_lists import bad_row
from .table import Row

ENOUGH_ROWS = 20
"""In this many rows of words, a first row that shares nothing with the others is a header."""
FEW_ROWS = 3
"""Fewer rows than this show nothing of what is usual in a column."""
HEADER_OR_NOT = "`header=True` or `header=False`"


def are_row_numbers(cells: list[str]) -> bool:
    return all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells) > 1


def has_row_names(head: list[Row], quoted_start: bool) -> bool:
    """Whether this is R's form: each row starts with its own name, which the header leaves out."""
    (top, names), *body = head
    if len(body) < 2 or body[0][0] > top + 1 or len(names) < 2:
        return False
    if any(len(cells) != len(names) + 1 or not cells[-1].strip() for _, cells in body):
        return False
    starts = [cells[0].strip() for _, cells in body]
    if "value" in map(_kind, names) or len(set(starts)) < len(starts):
        return False
    numbered = starts == [str(n + 1) for n in range(len(starts))] and len(starts) > FEW_ROWS
    return numbered or (quoted_start and not any("." in n and looks_numeric(n) for n in starts))


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells read 0,1,2 or 1,2,3, as pandas and spreadsheets name columns."""
    names = [cell.strip() for cell in cells[: extent_of(cells)]]
    counts = ([str(start + j) for j in range(len(names))] for start in (0, 1))
    return len(names) > 1 and names in counts


def extent_of(cells: Sequence[str]) -> int:
    """How far a row's cells reach, the blank ones at its end aside."""
    return next((j for j in range(len(cells), 0, -1) if cells[j - 1].strip()), 0)


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


class Head:
    """A table's first rows, and what is usual in those of them that look like data.

    `length` is their commonest count of cells, and `extent` how far their filled cells reach.
    `numeric` are the columns that mostly hold numbers, and `lettered` those with a lone y or n.
    """

    def __init__(self, head: list[Row], source: str, options: FileOptions) -> None:
        self.head, self.source, self.options = head, source, options
        self.rows = [cells for _, cells in head]
        self.kind = cache(_kind)
        body = (
            [row for row in self.rows if "value" in map(self.kind, row)]
            or [row for row in self.rows[1:] if "letter" in map(self.kind, row)]
            or self.rows
        )
        lengths = Counter(map(len, reversed(body)))
        top = len(self.rows[0])  # between equally common lengths, the first row's decides
        self.length = max(lengths, key=lambda n: (lengths[n], n == top))
        body = [row for row in body if len(row) == self.length]
        self.extent = max(map(extent_of, body))
        tallies = [Counter(map(self.kind, column)) for column in zip(*body, strict=True)]
        self.numeric = [j for j, n in enumerate(tallies) if n["value"] + n["letter"] > n["word"]]
        if len(self.rows) == 1 and not any(n["value"] for n in tallies):
            self.numeric = [] if any(n["word"] for n in tallies) else self.numeric
        self.lettered = {j for j, n in enumerate(tallies) if n["letter"]}

    def _has(self, row: Sequence[str], kind: str) -> bool:
        """Whether a row has that kind of cell in a column of numbers."""
        for j in self.numeric:
            found = self.kind(row[j]) if j < len(row) else "missing"
            if kind == ("word" if found == "letter" and j not in self.lettered else found):
                return True
        return False

    def _fits(self, row: Sequence[str]) -> bool:
        return len(row) >= self.extent and extent_of(row) <= self.length

    def _is_title(self, row: Sequence[str]) -> bool:
        return self.extent > 1 and _filled(row) == 1 and "word" in map(self.kind, row)

    def is_header(self, row: Sequence[str]) -> bool:
        words = self._has(row, "word") and not self._has(row, "value")
        return words and self._fits(row) and not self._is_title(row)

    def _gap_after(self, index: int) -> bool:
        return index + 1 < len(self.head) and self.head[index + 1][0] > self.head[index][0] + 1

    def _recurs(self, index: int) -> bool:
        """Whether a word of this row comes again below it, as a label would."""
        return any(
            fold(cell) in (fold(row[j]) for row in self.rows[index + 1 :] if j < len(row))
            for j, cell in enumerate(self.rows[index])
            if self.kind(cell) == "word" and (not self.numeric or j not in self.numeric)
        )

    def split(self, header: bool | None, wanted: set[str], live: bool) -> tuple[int | None, int]:
        """The index of the header, if there is one, and of the first row of data."""
        if header is False:
            return None, 0
        rows, count = self.rows, len(self.rows)
        titles = next((i for i, row in enumerate(rows) if not self._is_title(row)), 0)
        if self._numbers_columns(titles):
            return titles, titles + 1
        first = next((i for i in range(titles, count) if not self._has(rows[i], "word")), count)
        while first < count - 1 and not self._fits(rows[first]) and self._only_words(first):
            first += 1
        found = self._fullest([i for i in range(first) if self.is_header(rows[i])])
        if found is None:
            named = (i for i, row in enumerate(rows[: first + 1]) if wanted & set(map(fold, row)))
            found = next((i for i in named if self._fits(rows[i])), titles if header else None)
        elif not header and self._recurs(found) and not wanted & set(map(fold, rows[found])):
            raise self.unclear(found)
        if found is None and not self.numeric:
            found = self._header_of_words(first, live)
        if found is not None:
            self._refuse_second_header(found, first)
            return found, found + 1
        for i in range(first):
            apart = self._gap_after(first - 1) and not self._has(rows[i], "value")
            if not (self._is_title(rows[i]) or apart):
                raise self.unclear(i)
        return None, first

    def _numbers_columns(self, index: int) -> bool:
        """Whether this row counts up from 0 or 1, and is plainly unlike the rows below it."""
        row, below = self.rows[index], self.rows[index + 1 :]
        if len(below) < 2 or not all(map(self._fits, [row, *below])):
            return False
        columns = [[cell.strip() for cell in column] for column in zip(*below, strict=False)]
        if not row[0].strip():  # above pandas' row numbers
            return counts_up(row[1:]) and are_row_numbers(columns[0])
        if not counts_up(row) or len(below) < (FEW_ROWS if len(row) > 2 else ENOUGH_ROWS):
            return False
        filled = ([cell for cell in column if self.kind(cell) != "missing"] for column in columns)
        # Some column has only words or fractions below, where this row has a whole number.
        return any(
            len(cells) >= FEW_ROWS and not any(cell.lstrip("+-").isdecimal() for cell in cells)
            for cells in filled
        )

    def _only_words(self, index: int) -> bool:
        return self._gap_after(index) and "value" not in map(self.kind, self.rows[index])

    def _fullest(self, candidates: list[int]) -> int | None:
        """Of equally full rows the first, unless an empty row sets it apart as a title."""
        best = None
        for i in candidates:
            apart = best is not None and any(map(self._gap_after, range(best, i)))
            if best is None or _filled(self.rows[i]) + apart > _filled(self.rows[best]):
                best = i
        return best

    def _header_of_words(self, first: int, live: bool) -> int | None:
        """With no numbers to go by, only repeated words tell data from names."""
        if self._recurs(first) or self.length == 1:
            return None
        if len(self.rows) - first > ENOUGH_ROWS:
            return first
        if live:
            return None
        raise self.unclear(first)

    def _refuse_second_header(self, header: int, first: int) -> None:
        for i in range(header + 1, first):
            if not self._has(self.rows[i], "value") and not self._recurs(i):
                above, below = self.head[header][0], self.head[i][0]
                fault = (
                    f"{self.source}: rows {above} and {below} both look like a header (or a title, "
                    "or units). Remove the one that is not, or"
                )
                raise bad_row(fault, below, self.options)

    def unclear(self, index: int) -> InputError:
        number, cells = self.head[index]
        if not self._fits(cells):
            fault = (
                f"{self.source}, row {number} has {counted(len(cells), 'cell')}, but the rows "
                f"below have {self.length:,}. If it is the header, give it one name for each "
                "column (in quotes, if a name holds the separator); else"
            )
            if len(cells) == self.length - 1:  # if it is skipped, row numbers may be learned from
                return InputError(f"{fault} remove it.")
            return bad_row(fault, number, self.options)
        words = [j for j in self.numeric if self.kind(cells[j]) == "word"] if self.numeric else []
        why = (
            f"column {words[0] + 1} has {quoted(cells[words[0]])}, which is not a number"
            if words
            else "the table has no numbers to tell by"
        )
        return InputError(
            f"{self.source}, row {number} could be a header or data: {why}. Say {HEADER_OR_NOT}, "
            "or correct the row."
        )


def _kind(cell: str) -> str:
    """Missing, value, word or letter: a lone y or n, which may be a value or a name."""
    word = fold(cell)
    if word in MISSING:
        return "missing"
    if word in FLAGS:
        return "letter" if len(word) == 1 else "value"
    return "value" if looks_numeric(cell) and not word.isalpha() else "word"
