"""Reads CSV and similar text, whose separator is a comma, semicolon, tab, bar or space.

Comments and blank lines are set aside first. What remains are the records, each the text of one
row. `numpy.loadtxt` cuts them into cells, thousands at a time, and converts the numbers.
"""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from statistics import fmean
from typing import Any

import numpy as np

from perceptron_model.errors import InputError, plural
from perceptron_model.formats import Array

from .. import limits
from ..cells import COMMENT, fold, is_word, looks_numeric, unquoted
from ..settings import ReadOptions
from ..source import Lines
from ..table import Block, Table, block_rows
from .rows import HEAD_CELLS, HEAD_ROWS, MIN_HEAD_ROWS, table_of_rows, take_head

SEPARATORS = "\t;|,"
"""The usual separators, from the least to the most likely to stand inside a cell."""

_EXCEL_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
_HAS_NUMBER = re.compile(r'(?:^|[,;\t| ])"?[-+]?\.?[0-9]')
_DECIMAL_THEN_SPACE = re.compile(r" *[-+]?[0-9]+,[0-9]+ +[^ ,]")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}( [0-9]{3})+([.,][0-9]*)?")

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_CHARACTERS))


def read_delimited(lines: Lines, options: ReadOptions) -> Table:
    """Read lines of separated cells as a table."""
    reader = RecordReader(lines, options)
    head = take_head(lines.name, ((n, reader.cells(text)) for [n], [text] in reader.batches(1)))
    comment = reader.cells(reader.record(reader.top_comment))
    table = table_of_rows(lines.name, head, options, reader.first_lines, comment, lines.live)

    def rest() -> Iterator[Block]:
        while lines.has_more():
            for numbers, records in reader.batches(block_rows(len(table.names))):
                yield from reader.blocks(numbers, records, table)
        table.notes += [f"{plural(n, noun)} {what}" for (noun, what), n in reader.counts.items()]

    if reader.separator == " " and any("\t" in line.strip() for line in reader.first_lines):
        table.notes.append("spaces and tabs both separate")
    table.blocks = chain(table.blocks, rest())
    return table


def split_row(line: str, separator: str, following: Iterable[str] = ()) -> list[str]:
    """Cut a line into cells. A space as the separator stands for any run of spaces and tabs.

    A quoted cell may go on in the `following` lines. One that is never closed raises `csv.Error`.
    """
    taken = [line.replace("\t", " ").strip(" ") if separator == " " else line]

    def lines() -> Iterator[str]:
        yield taken[0] + "\n"
        for more in following:
            taken.append(more)
            yield more + "\n"
        raise csv.Error

    cells = next(csv.reader(lines(), delimiter=separator, skipinitialspace=True))
    if len(taken) > 1:  # a stray quote must not swallow the rows after it
        next(csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=True))
    return cells


class RecordReader:
    """A reader that finds the rows in CSV text, and cuts them into cells.

    A record is the text of one row. It is one line, unless a quoted cell holds a line break.
    `first_lines` are the first lines that are neither blank nor comments. `top_comment` is the last
    comment above the rows, which may name the columns. `counts` counts the skipped and unusual
    lines, so that the user can be told.
    """

    def __init__(self, lines: Lines, options: ReadOptions) -> None:
        self._lines, self._options = lines, options
        self.counts: Counter[tuple[str, str]] = Counter()
        self.top_comment, self._started = "", False
        separator = options.separator
        if lines.has_more() and (stated := _EXCEL_SEPARATOR.fullmatch(lines.buffered[0])):
            separator = separator or stated[1]
            next(iter(lines))
        self.first_lines = self._look_ahead()
        self.separator = separator or _choose_separator(self.first_lines, options)
        self._bare_quotes = options.prose and self.separator == "\t"  # as in a text message
        # These rows start with a word, so another row of the table may start with # or %.
        first = self.first_lines[:MIN_HEAD_ROWS]
        self._text_rows = self._starting_with_words(first[len(first) // 2 :])

    def _look_ahead(self) -> list[str]:
        """Return the first lines that have content, without using them up."""
        lines, options = self._lines, self._options
        while options.skips(lines.number + 1) and lines.has_more():  # so as not to hold them all
            next(iter(lines))
            self.counts["row", "skipped"] += 1
        found: list[str] = []
        seen = 0
        while len(found) < HEAD_ROWS and (seen < len(lines.buffered) or lines.read_more()):
            line = lines.buffered[seen]
            seen += 1
            if line.strip() and not COMMENT.match(line) and not options.skips(lines.number + seen):
                found.append(line)
            # Wait for as few lines of a pipe as will do, and hold as few long ones of a file.
            if found and seen == len(lines.buffered):
                is_enough = len(found) > 1 or options.prose or _HAS_NUMBER.search(found[0])
                if len(found) >= MIN_HEAD_ROWS or seen > HEAD_CELLS or (lines.live and is_enough):
                    break
        return found

    def batches(self, size: int) -> Iterator[tuple[list[int], list[str]]]:
        """Yield the row numbers and the text of up to `size` rows at a time.

        Stop when a pipe has no more ready. If a line is bad, the rows before it are yielded before
        the error is raised, so that a stream can still classify them.
        """
        lines = self._lines
        numbers: list[int] = []
        records: list[str] = []
        try:
            while ready := lines.ready(size - len(records)):
                if _are_plain_numbers(ready) and not self._options.skip_rows:
                    numbers += lines.pass_over(len(ready))  # for speed, all at once
                    records += ready
                    self._started = True
                else:
                    for number, record in self._records_among(len(ready)):
                        numbers.append(number)
                        records.append(record)
                if len(records) == size:
                    yield numbers, records
                    numbers, records = [], []
        except InputError:
            if records:
                yield numbers, records
            raise
        if records:
            yield numbers, records

    def _records_among(self, count: int) -> Iterator[tuple[int, str]]:
        """Yield the number and the text of each row that starts in the next `count` lines."""
        for line in islice(self._lines.take(), count):
            number = self._lines.number
            if self._options.skip_rows and self._options.skips(number):
                self.counts["row", "skipped"] += 1
            elif "-" <= line < ":" or self._has_content(line):  # the first test is the quicker
                self._started = True
                yield number, self._whole_record(line) if '"' in line else line

    def _whole_record(self, line: str) -> str:
        """Return the text of the row that starts with `line`, reading on if a quote is open."""
        where = f"{self._lines.name}, row {self._lines.number}"
        if record := self.record(line, self._lines):
            return record
        raise InputError(
            f"{where} opens a quote that is not closed. Close it, or put the cell in quotes and "
            'write each quote inside it as "".'
        )

    def record(self, line: str, following: Iterable[str] = ()) -> str:
        """Return the text of the row that starts with `line`, or "" if a quote is never closed.

        A quoted cell may go on in the `following` lines. Irregular quoting is rewritten as standard
        CSV, the only kind that NumPy reads.
        """
        if not self._bare_quotes and line.count('"') % 2 == 0 and ' "' not in line:
            return line
        cells = [unquoted(cell, '"') for cell in line.split("\t")]
        try:
            cells = cells if self._bare_quotes else split_row(line, self.separator, following)
        except csv.Error:
            return ""
        return self.separator.join('"' + cell.replace('"', '""') + '"' for cell in cells)

    def _cut(self, records: Iterable[str], dtype: Any) -> Array:
        """Cut the text of rows into cells of type `dtype`, or raise ValueError if one won't fit."""
        delimiter = None if self.separator == " " else self.separator
        return np.loadtxt(
            records, dtype, comments=None, delimiter=delimiter, quotechar='"', ndmin=1
        )

    def cells(self, record: str) -> list[str]:
        """Cut the text of one row into cells, however many it has."""
        return list(self._cut([record], object)) if record.strip() else []

    def blocks(self, numbers: list[int], records: list[str], table: Table) -> Iterator[Block]:
        """Split the text of some rows (`records`) into cells, and return them as batches of rows.

        `numbers` holds each row's number in the file.
        """
        width = len(table.names)
        length = max(width, len(self.cells(records[0])))  # rows may end in blank cells
        blank = [*table.empty, *range(width, length)]
        number_columns = table.number_columns if table.notation.mark == "." else frozenset()
        # For speed, columns of numbers are converted at once if all their cells are plain, finite
        # numbers. Otherwise they stay text, to be converted later.
        for floats in number_columns, frozenset[int]():
            with suppress(ValueError):
                types = [(f"f{j}", float if j in floats else object) for j in range(length)]
                cut = self._cut(records, types)
                columns = [cut[f] if kind is float else cut[f].tolist() for f, kind in types]
                is_finite = all(np.isfinite(columns[j]).all() for j in floats)
                has_stray = any("".join(map(str, columns[j])).strip() for j in blank)
                if is_finite and not has_stray and len(cut) == len(records):
                    return iter([Block(np.array(numbers), columns[:width])])
        # Some row has a length of its own. Cut each alone, so that the table can trim or name it.
        return table.blocks_of(zip(numbers, map(self.cells, records), strict=True))

    def _has_content(self, line: str) -> bool:
        """Tell whether a line starts a row, and is neither blank nor a comment."""
        if mark := COMMENT.match(line):
            is_data = self._is_data(line)
            as_data = "row", "with # or % in front read as data"
            self.counts[as_data if is_data else ("comment line", "skipped")] += 1
            if not is_data and not self._started:
                self.top_comment = line[mark.end() :]
            return is_data
        may_turn_to_text = self._started and not self._text_rows and line[:1].isalpha()
        if may_turn_to_text and is_word(line.partition(self.separator)[0]):
            self._text_rows = self._starting_with_words([line])
        return bool("".join(line.replace(self.separator, "").split()).replace('""', ""))

    def _starting_with_words(self, lines: list[str]) -> list[list[str]]:
        """Return the cells of those lines whose first cell is a word."""
        rows = (self.cells(self.record(line)) for line in lines)
        return [cells for cells in rows if cells and is_word(cells[0])]

    def _is_data(self, line: str) -> bool:
        """Tell whether a line that looks like a comment is really a row, such as `#2,3,yes`."""
        cells = self.cells(self.record(line))
        if not cells:  # a quoted cell is open, so this is a row if the next lines close it
            self._lines.has_more()
            after = list(islice(self._lines.buffered, MIN_HEAD_ROWS)) or [""]
            return not COMMENT.match(after[0]) and bool(self.record(line, after))
        # The line must be like one of the rows that start with a word. Above the table, where most
        # comments are, it must also hold a number or a cell that those rows have.
        known = {cell.strip() for row in self._text_rows for cell in row[1:]}
        likely = self._started or any(looks_numeric(c) or c.strip() in known for c in cells[1:])
        has_text = bool(cells[0].strip("#%` "))
        return has_text and likely and any(_is_like(cells, row) for row in self._text_rows)


def _are_plain_numbers(lines: list[str]) -> bool:
    """Tell whether every line starts with a digit, a minus or a point, and holds no quote."""
    return min(lines) >= "-" and max(lines) < ":" and '"' not in "".join(lines)


def _is_like(cells: list[str], row: list[str]) -> bool:
    """Tell whether there are as many cells as `row` has, and no word where it has a number."""
    numbers = (cell for cell, usual in zip(cells, row, strict=True) if looks_numeric(usual))
    return len(cells) == len(row) and not any(map(is_word, numbers))


def _choose_separator(lines: list[str], options: ReadOptions) -> str:
    """Guess the character that separates the cells in these lines, such as a comma or a tab.

    Of the separators that occur in most lines, the one that gives the most regular table wins. If
    none does, cells are split at spaces. For a table with free text, a tab is preferred.
    """
    body = lines[len(lines) // 3 :][-20:]  # titles are at the top
    common = [s for s in SEPARATORS if 2 * sum(s in line for line in body) > len(body)]
    is_lone_column = lines and fold(lines[0]) in options.header_names()
    if options.prose and ("\t" in common or not common or is_lone_column):
        return "\t"  # the spaces and commas of prose are mostly its own
    if not common or (common == ["\t"] and _mixes_spaces_and_tabs(lines)):
        return " "
    scores = {separator: _table_score(body, separator) for separator in common}
    best = [separator for separator in common if scores[separator] == max(scores.values())]
    if best == [","] and all(_DECIMAL_THEN_SPACE.match(line) for line in body if "," in line):
        best.append(" ")  # 1,5 3 up may be three cells or two
    if len(best) > 1:
        raise InputError(
            f"The rows hold both {best[0]!r} and {best[1]!r}, and either could set the cells "
            "apart. Say which with `separator`."
        )
    return best[0]


def _table_score(lines: list[str], separator: str) -> float:
    """Score a possible separator: higher if it gives rows of equal length and clean cells.

    A number is the cleanest cell, and text that still holds another separator the least clean.
    """

    def cell_score(cell: str) -> float:
        if looks_numeric(cell):
            return 1
        return 0 if any(other in cell for other in SEPARATORS) else 0.5

    rows = [re.sub('"[^"]*"', "text", line).split(separator) for line in lines if separator in line]
    agreeing = max(Counter(map(len, rows)).values(), default=0)
    return agreeing * fmean(cell_score(cell) for row in rows for cell in row[:100])


def _mixes_spaces_and_tabs(lines: list[str]) -> bool:
    """Tell whether spaces separate numbers as well as tabs do, with as many cells in every row."""
    rows = [line.strip() for line in lines if "\t" in line.strip()]
    spaced = [cell.strip() for row in rows for cell in row.split("\t") if len(cell.split()) > 1]
    numbers = (all(map(looks_numeric, c.split())) for c in spaced if not _THOUSANDS.fullmatch(c))
    return len({len(row.split()) for row in rows}) == 1 and any(numbers)
