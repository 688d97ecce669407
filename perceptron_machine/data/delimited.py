"""CSV and its kin: cells set apart by commas, semicolons, tabs, bars or spaces.

The `csv` module reads the first rows, and any batch that is not plain. Large plain batches go
to `bulk`, which gives the same cells much faster.
"""

from __future__ import annotations

import csv
import re
from collections import deque
from collections.abc import Collection, Iterator
from itertools import chain

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.formats import Array

from ..options import FileOptions
from . import bulk, limits
from .cells import COMMENT, fold, looks_numeric
from .heading import HEAD_CELLS, HEAD_ROWS, find_heading
from .options import skipped_rows
from .table import Block, Record, Table, blocks_of

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "bar": "|", "space": " "}
SAMPLE_CHARACTERS = 4_000

_STATED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_SPACES = re.compile("[ \t]+")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}( [0-9]{3})+([.,][0-9]*)?")
_HAS_NUMBER = re.compile(r'(?:^|[,;\t| ])"?[-+]?\.?[0-9]')


def read_delimited(
    source: str,
    chunks: Iterator[str],
    options: FileOptions,
    wanted: Collection[str],
    *,
    live: bool,
    prose: bool,
) -> Table:
    """With `prose`, a column holds free text, so that a tab-separated file has no quoting."""
    text = _Text(source, chunks, skipped_rows(options))
    sample = text.look_ahead(live, prose)
    stated = _STATED.fullmatch(text.lines[0]) if text.lines else None
    if stated:
        text.lines[0] = "\n"
    given = options.get("separator") or (stated and stated[1])
    if prose and sample and fold(sample[0]) in map(fold, wanted):
        given = given or "tab"  # the header of a lone column
    text.separator = _separator(given, sample, prose)
    text.quotes = not (prose and text.separator == "\t")

    head: list[Record] = []
    cells = 0
    for record in text.records():
        head.append(record)
        cells += len(record[1])
        limits.check_columns(source, len(record[1]))
        if len(head) >= HEAD_ROWS or (cells > HEAD_CELLS and len(head) > 8):
            break
    if not prose and head and all(_is_quoted_row(cells) for _, cells in head):
        raise InputError(
            f"{source}: each whole row is inside one pair of quotes, which makes it a single cell. "
            "Remove those quotes, or split the column in a spreadsheet (Text to Columns) and save "
            "it again."
        )
    quoted_start = all(line.startswith('"') for line in sample)
    heading = find_heading(
        head,
        source,
        options,
        wanted,
        live=live,
        comment=text.top_comment,
        quoted_start=quoted_start,
    )
    width = len(heading.names)

    def blocks(as_text: Collection[int]) -> Iterator[Block]:
        yield from blocks_of(
            chain(heading.data, text.records()), width, source, options, heading.empty
        )
        form = bulk.Form(text.separator, text.quotes, heading.notation, width, heading.empty)
        parsed = ((chunk, None) for chunk in chunks) if live else bulk.parse(chunks, form, as_text)
        text.chunks = (chunk for chunk, _ in parsed)  # for a quoted cell that spans two
        for chunk, columns in parsed:
            if columns and (rows := text.pass_over(len(columns[0]))) is not None:
                yield Block(rows, columns)
            else:
                text.add(chunk)
                yield from blocks_of(text.records(), width, source, options, heading.empty)
        for count, what in ((text.comments, "comment line"), (text.skipped, "row")):
            if count:
                heading.notes.append(f"{count:,} {what}{'s' * (count > 1)} skipped")

    if heading.notation.mark == ",":
        heading.notes.append("decimal commas")
    return heading.table(source, blocks)


def _is_quoted_row(cells: list[str]) -> bool:
    """Whether the cells are just one, which holds a whole row."""
    if any(map(str.strip, cells[1:])) or looks_numeric(cells[0]):
        return False
    return bool(re.search("[,;\t|]", cells[0])) or _holds_numbers(cells[0])


def _holds_numbers(cell: str) -> bool:
    """Whether a cell is several numbers with spaces between, and not one such as 12 500."""
    parts = cell.split()
    return len(parts) > 1 and all(map(looks_numeric, parts)) and not _THOUSANDS.fullmatch(cell)


def _mixes_spaces_and_tabs(lines: list[str]) -> bool:
    """Whether spaces set cells apart as well, so that every row gets the same number of them."""
    rows = [line.strip() for line in lines if "\t" in line.strip()]
    if len({len(row.split()) for row in rows}) != 1:
        return False
    return any(_holds_numbers(cell.strip()) for row in rows for cell in row.split("\t"))


def _separator(given: str | None, lines: list[str], prose: bool) -> str:
    if given:
        separator = SEPARATORS.get(given.lower(), given)
        if len(separator) != 1 or separator in '"\r\n' or not separator.isascii():
            raise InputError(
                f"`separator` takes one character, or comma, semicolon, tab, bar or space; not "
                f"{given!r}."
            )
        return separator
    every, lines = lines, lines[len(lines) // 3 :][-20:]  # titles are at the top
    usual = [s for s in ",;\t|" if 2 * sum(s in line for line in lines) > len(lines)]
    if prose and ("\t" in usual or not usual):  # its spaces and commas are mostly its own
        return "\t"
    if usual == ["\t"] and _mixes_spaces_and_tabs(every):
        return " "
    if len(usual) < 2:
        return usual[0] if usual else " "
    from clevercsv import Detector

    share = SAMPLE_CHARACTERS // len(lines)
    longest = max(map(len, lines))
    sample = "".join(lines) if longest <= share else "".join(_start(s, share) for s in lines)
    dialect = Detector().detect(sample, delimiters=usual)
    if dialect is None or dialect.delimiter not in usual:
        raise InputError(
            f"The rows hold both {usual[0]!r} and {usual[1]!r}, and either could set the cells "
            "apart. Say which with `separator`."
        )
    return str(dialect.delimiter)


def _start(line: str, length: int) -> str:
    return line[:length].rstrip("\n") + "\n"


class _Text:
    """The lines at hand, and the count of those gone by."""

    def __init__(self, source: str, chunks: Iterator[str], skip: list[range]) -> None:
        self.source, self.chunks, self._skip = source, chunks, skip
        self.lines: deque[str] = deque()
        self.separator, self.quotes = ",", True
        self.number = self.comments = self.skipped = 0
        self.top_comment: Record | None = None
        self._started = False

    def add(self, chunk: str) -> None:
        self.lines.extend(line + "\n" for line in chunk[:-1].split("\n"))

    def _is_skipped(self, number: int) -> bool:
        return any(number in rows for rows in self._skip)

    def look_ahead(self, live: bool, prose: bool) -> list[str]:
        """Fetch enough lines to see the table's form; of a live source, as few as will do."""
        content: list[str] = []
        for chunk in self.chunks:
            self.add(chunk)
            content = [
                line
                for number, line in enumerate(self.lines, self.number + 1)
                if line.strip() and not COMMENT.match(line) and not self._is_skipped(number)
            ][:HEAD_ROWS]
            if not content:  # so that a long preamble is neither kept nor read twice
                deque(self.records(), maxlen=0)
            elif len(content) > (1 if live else 8) or (
                live and (prose or _HAS_NUMBER.search(content[0]))
            ):
                break
        return content

    def pass_over(self, count: int) -> Array | None:
        """The numbers of the next rows, read elsewhere; None if one of them must be skipped."""
        first = self.number + 1
        if any(rows.start < first + count and first < rows.stop for rows in self._skip):
            return None
        self.number += count
        return np.arange(first, first + count)

    def records(self) -> Iterator[Record]:
        """The rows in the lines at hand, without the blank, comment and skipped ones."""
        while self.lines:
            line = self.lines.popleft()
            self.number += 1
            number = self.number
            if self._skip and self._is_skipped(number):
                self.skipped += 1
            elif mark := COMMENT.match(line):
                self.comments += 1
                if not self._started and '"' not in line:
                    self.top_comment = number, self._cells(line[mark.end() :])
            elif any(map(str.strip, cells := self._cells(line))):
                self._started = True
                yield number, cells

    def _cells(self, line: str) -> list[str]:
        if '"' not in line or not self.quotes:
            if self.separator == " ":
                return _SPACES.split(line.strip(" \t\n"))
            cells = line[:-1].split(self.separator)
            return cells if '"' not in line else [_unquoted(cell) for cell in cells]
        first = self.number
        lines = [line.replace("\t", " ").lstrip(" ") if self.separator == " " else line]
        try:
            cells = self._parse(self._continued(lines), strict=False)
            if len(lines) > 1:  # a stray quote must not swallow the rows after it
                self._parse(iter(lines), strict=True)
        except csv.Error:
            raise InputError(
                f"{self.source}, row {first} opens a quote that is not closed as a cell's should "
                'be. Close it, or put the cell in quotes and write each quote inside it as "".'
            ) from None
        return cells

    def _parse(self, lines: Iterator[str], *, strict: bool) -> list[str]:
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=strict)
        return next(reader)

    def _continued(self, lines: list[str]) -> Iterator[str]:
        """The line, then as many more as the reader asks for, which are added to `lines`."""
        yield lines[0]
        size = 0
        while size <= limits.MAX_LINE_CHARACTERS:
            if not self.lines:
                chunk = next(self.chunks, None)
                if chunk is None:
                    break
                self.add(chunk)
            lines.append(self.lines.popleft())
            self.number += 1
            size += len(lines[-1])
            yield lines[-1]
        raise csv.Error


def _unquoted(cell: str) -> str:
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
