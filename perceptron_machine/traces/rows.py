"""A trace as text, row by row. `bare.py` adds what a table from a user's testbench needs."""

from __future__ import annotations

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike
from perceptron_model.formats import Format

from ..data.cells import COMMENT
from ..data.source import Source, text_chunks
from .header import MARKS, PLACES, Header, header_in
from .numerals import NUMBER, UNKNOWN_BITS, exact, number_in

NEWEST_VERSION = 3
OUTCOMES = ("converged", "cycle", "limit")
MOST_TITLE_LINES = 200
MOST_COUNT = 10**12 - 1


class Row(NamedTuple):
    """One row, in real units. `marks` holds whichever counts and flags the table has."""

    line: int
    marks: dict[str, int]
    score: Decimal | None
    weights: dict[int, Decimal]


@contextmanager
def opened(path: PathLike) -> Iterator[Any]:
    """The bytes of a file, which may be packed with gzip."""
    try:
        with gzip.open(path) if Path(path).suffix == ".gz" else Path(path).open("rb") as file:
            yield file
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {reason}. Name a trace file.") from None


def lines_of(file: Any, name: str) -> Iterator[str]:
    try:
        for chunk in text_chunks(Source(name, file, live=not file.seekable(), limited=False), None):
            yield from io.StringIO(chunk)
    except InputError:
        raise InputError(f"{name} is not a trace: it is not lines of plain text.") from None


class Text:
    """A table's lines, read as far as the header at once, and the rest as they are asked for.

    `version` is None for a bare table. `settings` and `ending` are the comments above and below
    the rows, and `line` is the number of the line at hand.
    """

    def __init__(self, name: str, lines: Iterable[str]) -> None:
        self.name, self._lines = name, enumerate(lines, 1)
        self.version: int | None = None
        self.settings: dict[str, str] = {}
        self.ending: dict[str, str] = {}
        self.line = 0
        self.header = self._find_header()

    def body(self) -> Iterator[str]:
        return self._content(self.ending)

    def cells(self, line: str) -> list[str]:
        try:
            return self.header.cells(line)
        except csv.Error:
            self.fail("its quotes cannot be read")

    def edited(self, what: str, line: int | None = None) -> InputError:
        remedy = "Correct it." if self.version is None else "It was edited or cut; write it again."
        return InputError(f"{self.name}{f', line {line}' if line else ''}: {what}. {remedy}")

    def fail(self, what: str) -> NoReturn:
        raise self.edited(what, self.line)

    def _find_header(self) -> Header:
        for line in self._content(self.settings):
            try:
                if header := header_in(line):
                    return header
            except csv.Error:
                self.fail("its quotes cannot be read")
            if self.line > MOST_TITLE_LINES:
                break
        if self.version is not None:
            raise self.edited("the row that names the columns is missing")
        raise InputError(
            f"{self.name} has no row that names a trace's columns. Start it with one such as "
            "pass,sample,w0,w1,w2."
        )

    def _content(self, comments: dict[str, str]) -> Iterator[str]:
        """The lines that are neither blank nor comments, which a spreadsheet pads and quotes."""
        for number, line in self._lines:
            self.line = number
            plain = line.strip().strip(',;\t" ')
            if not COMMENT.match(plain):
                if plain:
                    yield line.strip(" \r\n")
            elif found := re.fullmatch(r"#\s*perceptron-trace\b\s*(.*)", plain, re.IGNORECASE):
                if self.version is not None or comments is self.ending:
                    self.fail("a second trace starts here")
                self.version = self._version(found[1])
            elif found := re.fullmatch(r"#\s*([\w-]+):\s*(.*)", plain):
                comments[found[1].lower()] = found[2]

    def _version(self, text: str) -> int:
        if not re.fullmatch("[1-9][0-9]{0,8}", text):
            self.fail("the trace's version is not a number")
        if int(text) > NEWEST_VERSION:
            raise InputError(
                f"{self.name} is a trace of version {text}, and this release reads versions up to "
                f"{NEWEST_VERSION}. Upgrade perceptron-machine."
            )
        return int(text)


class Table:
    """The rows of one of our traces.

    `weights` and `columns` give the positions of the weights and of the other columns that we know.
    `unread` holds the rest, each with the reason.
    """

    def __init__(self, text: Text) -> None:
        self.text, self.name, self.settings = text, text.name, text.settings
        names = text.header.names
        self.weights = text.header.weights()
        self.columns = {name: names.index(name) for name in (*MARKS, "score") if name in names}
        self.known = {*self.weights.values(), *self.columns.values()}
        self.unread = {
            name or f"column {k + 1}": "a trace has no such column"
            for k, name in enumerate(names)
            if k not in self.known
        }
        named = [name for name in names if name]
        if len(set(named)) < len(named):
            text.fail("a column's name appears twice")
        if text.version is not None:
            several = text.version == 2 or "response-units" in self.settings
            wanted = ["pass", "sample", *["unit"] * several, "label", "score"]
            wanted += [f"w{j}" for j in range(max(2, len(self.weights)))]
            if missing := {*wanted, "overflow"}.difference(names):
                text.fail(f"the column {min(missing)} is missing")

    @property
    def is_float(self) -> bool:
        return self.settings.get("engine") == "float"

    def format(self, key: str) -> Format | None:
        """A format that the comments state."""
        try:
            return Format.parse(self.settings[key]) if key in self.settings else None
        except InputError:
            raise self.text.edited(f"its {key} is not a format") from None

    def whole(self, key: str, default: int) -> int:
        """A count that the comments state."""
        text = self.settings.get(key, str(default))
        if not re.fullmatch("[1-9][0-9]{0,11}", text):
            raise self.text.edited(f"its setting {key} is not a count")
        return int(text)

    def start(self, unit: int) -> dict[int, Decimal]:
        """A unit's start weights, as the comments state them, or else zeros."""
        words, width = self.settings.get("init", "").split(), len(self.weights)
        if not words:
            return dict.fromkeys(self.weights, Decimal(0))
        units = self.whole("response-units", 1)
        if len(words) != units * width or unit > units:
            raise self.text.edited("its start weights do not fit its columns")
        words = words[(unit - 1) * width : unit * width]
        if not all(NUMBER.fullmatch(word) and abs(float(word)) < 1e308 for word in words):
            raise self.text.edited("its start weights are not numbers")
        form = self.format("weight-format")
        values = [exact(form.nearest(float(w)), form) if form else Decimal(w) for w in words]
        return dict(zip(sorted(self.weights), values, strict=True))

    def __iter__(self) -> Iterator[Row]:
        text, last_pass = self.text, 0
        for line in text.body():
            row = self._row(text.cells(line))
            if "outcome" in text.ending:
                text.fail("a row follows the outcome")
            if row.marks["pass"] < last_pass:
                text.fail("the passes go backwards")
            last_pass = row.marks["pass"]
            yield row
        if text.ending.get("outcome") not in OUTCOMES:
            raise InputError(
                f"{self.name} is cut short: it does not end with its outcome, as in "
                "'# outcome: converged'. Write it again."
            )

    def _row(self, cells: list[str]) -> Row:
        width = len(self.text.header.names)
        if len(cells) != width:
            self.text.fail(f"the row fills {len(cells)} of {width} columns")
        marks = {c: self._mark(c, cells[k]) for c, k in self.columns.items() if c != "score"}
        weights = {j: self._value(f"w{j}", cells[k]) for j, k in self.weights.items()}
        score = None
        if "score" in self.columns:
            score = self._value("score", cells[self.columns["score"]])
        return Row(self.text.line, marks, score, weights)

    def _value(self, column: str, cell: str) -> Decimal:
        value = number_in(cell)
        if value is None:
            what = "unknown bits" if UNKNOWN_BITS.fullmatch(cell) else "not a number"
            self.text.fail(f"{column} is {cell[:30]!r}, {what}")
        return value

    def _mark(self, column: str, cell: str) -> int:
        return self._checked_mark(column, self._value(column, cell))

    def _checked_mark(self, column: str, value: Decimal) -> int:
        if column in PLACES:
            if not 1 <= value <= MOST_COUNT or value != int(value):
                self.text.fail(f"{column} is {value:.17g}, which is not a count")
        elif value not in (allowed := (-1, 1) if column == "label" else (0, 1)):
            self.text.fail(f"{column} is {value:.17g}, not {allowed[0]} or 1")
        return int(value)
