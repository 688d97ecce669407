"""Cutting the lines of a user's table into cells, below the header that names its columns."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import islice

from perceptron_model.errors import InputError

from ...data import limits
from ...data.cells import COMMENT, FLAGS
from ...data.formats.lines import cells_of
from ..words import DIGITS, UNKNOWN_BITS

SEPARATORS = ",;\t| "
MOST_TITLE_LINES = 5_000
_PAIR = re.compile(
    r"(?<![\w.])([^\W\d][\w.]*(?:[\[(]\d+[\])])?) *= *([^\s,;|=]+)(?! *=)(?![^\s,;|])"
)
"""The pattern of name=value in a log."""

Line = tuple[int, list[str]]
"""A line of a table is held as its number in the file, and its cells."""


@dataclass(frozen=True)
class Sheet:
    """A table as text: the `title` lines above it, its `headings`, and the `lines` below those.

    A sheet that `is_log` had name=value in its lines, and no header.
    """

    name: str
    title: list[str]
    headings: list[str]
    lines: list[Line]
    separator: str = ""

    @property
    def is_log(self) -> bool:
        return not self.separator

    def error(self, line: int, what: str) -> InputError:
        """Return an error that names the table and the line, and says what is wrong there."""
        return InputError(f"{self.name}, line {line}: {what}. Correct it.")

    def is_message(self, cells: list[str], columns: Collection[int]) -> bool:
        """Return whether a line is text, such as a simulator's message, by these of its cells.

        A full row with just one word is taken for a damaged row.
        """
        read = [cells[k] for k in columns] if len(cells) > max(columns) else cells
        is_full = len(cells) == len(self.headings) and sum(map(bool, cells)) > 1
        return sum(map(is_word, read)) > is_full or cells == self.headings or not any(read)

    def check_width(self, line: int, cells: list[str]) -> None:
        """Refuse a row that has too few cells, or too many."""
        if len(cells) != len(self.headings):
            raise self.error(line, f"the row fills {len(cells)} of {len(self.headings)} columns")


def read_sheet(name: str, lines: Iterable[str], is_header: Callable[[list[str]], bool]) -> Sheet:
    """Read a table below the first line whose names pass `is_header`, or raise `NoHeader`."""
    numbered, title = enumerate(lines, 1), list[str]()
    for number, line in islice(numbered, MOST_TITLE_LINES):
        if is_header([name for name, _ in _PAIR.findall(line)]):
            return _log(name, [*enumerate(title, 1), (number, line), *numbered])
        if header := header_in(line, is_header):
            headings, separator = header
            mark = "# " if line.startswith("# ") else ""  # as Questa starts every line
            rows = _rows(name, numbered, mark, separator, len(headings))
            return Sheet(name, title, headings, rows, separator)
        title.append(line)
    raise NoHeader(
        f"{name} has no row that names a trace's columns. Start it with one such as "
        "pass,sample,w0,w1,w2, or name its columns in a map for `ports`."
    )


class NoHeader(InputError):
    """The error for a file in which no line names the columns that are wanted."""


def header_in(line: str, is_header: Callable[[list[str]], bool]) -> tuple[list[str], str] | None:
    """Return the headings in a line and the separator between them, or None if it is no header."""
    for separator in SEPARATORS:
        headings = trimmed(cells_of(line.removeprefix("# "), separator), 0)
        if len(headings) > 1 and is_header(headings):
            return headings, separator
    return None


def _rows(
    name: str, lines: Iterable[tuple[int, str]], mark: str, separator: str, width: int
) -> list[Line]:
    """Cut the lines below a header into cells, without blank lines and comments."""
    rows = []
    for number, line in lines:
        row = line.removeprefix(mark)
        if re.search(r"\w", row) and not COMMENT.match(row.lstrip(',;"')):
            rows.append((number, trimmed(cells_of(row, separator), width)))
            limits.check_size(name, len(rows), width)
    return rows


def _log(name: str, lines: list[tuple[int, str]]) -> Sheet:
    """Make a sheet from lines of name=value, with a column for each name."""
    found = [(n, line, dict(_PAIR.findall(line))) for n, line in lines if re.search(r"\w", line)]
    headings = list(dict.fromkeys(name for *_, pairs in found for name in pairs))
    limits.check_size(name, len(found), len(headings))
    return Sheet(name, [], headings, [(n, [p.get(h, "") for h in headings]) for n, _, p in found])


def trimmed(cells: list[str], width: int) -> list[str]:
    """Drop the blank cells that pad a row beyond `width`."""
    while len(cells) > width and not cells[-1]:
        cells.pop()
    return cells


def is_word(cell: str) -> bool:
    """Return whether a cell holds text, rather than a number, a flag or unknown bits."""
    return bool(
        re.search(r"[^\W\d]{2}", cell)
        and cell.lower().lstrip("+-") not in (*FLAGS, "nan", "inf")
        and not re.fullmatch(r"-?0x[0-9a-f]+", cell, re.IGNORECASE)
        and not (DIGITS[16].fullmatch(cell) or UNKNOWN_BITS.fullmatch(cell))
    )
