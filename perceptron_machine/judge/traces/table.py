"""Reading the rows of a trace, the table of training steps that this program writes, as numbers.

`bare` and `hand` extend this to users' tables.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

from perceptron_model.errors import InputError
from perceptron_model.formats import Format

from .header import MARKS, PLACES
from .numerals import NUMBER, UNKNOWN_BITS, exact, number_in
from .text import TraceText

OUTCOMES = ("converged", "cycle", "limit")
MOST_COUNT = 10**12 - 1
MOST_VALUES_KEPT = 100_000
"""A table with more weights than this in all of its rows is compared, but no slip is named."""


class Row(NamedTuple):
    """One row of a table of training steps, read as numbers.

    `marks` holds its whole numbers by column name, such as "pass", "sample", "label" and
    "overflow".
    """

    line: int
    marks: dict[str, int]
    score: Decimal | None
    weights: dict[int, Decimal]
    inputs: Mapping[int, Decimal] = {}


class TraceTable:
    """A reader of a table of training steps that this program wrote. It refuses a damaged one.

    `weights`, `inputs` and `columns` say where the recognised columns are. `unread` names the other
    columns, each with the reason why it is ignored. `kept` stores the rows read so far, or is None
    if they were too many.
    """

    raw_format: Format | None = None
    """The format of the weights if they are written as raw words, and not in real units."""

    def __init__(self, text: TraceText) -> None:
        self.text, self.name, self.settings = text, text.name, text.settings
        names = text.header.names
        self.weights = text.header.weights()
        self.columns = {name: names.index(name) for name in (*MARKS, "score") if name in names}
        numbers = range(1, min(max(self.weights, default=0), len(names)) + 1)
        has_inputs = {f"x{j}" for j in numbers} <= set(names)
        self.inputs = {j: names.index(f"x{j}") for j in numbers if has_inputs}
        self.known = {*self.weights.values(), *self.inputs.values(), *self.columns.values()}
        self.kept: list[Row] | None = []
        self.unread = {
            name or f"column {k + 1}": "a trace has no such column"
            for k, name in enumerate(names)
            if k not in self.known
        }
        named = [name for name in names if name]
        if len(set(named)) < len(named):
            text.fail("a column's name appears twice")
        if self.is_ours:
            several = text.version == 2 or "response-units" in self.settings
            wanted = ["pass", "sample", "label", "score"]
            if several:
                wanted.append("unit")
            wanted += [f"w{j}" for j in range(max(2, len(self.weights)))]
            if self.has_every_sample:
                wanted += ["corrected", *(f"x{j}" for j in numbers)]
            if missing := {*wanted, "overflow"}.difference(names):
                text.fail(f"the column {min(missing)} is missing")

    @property
    def has_every_sample(self) -> bool:
        """Whether the file has a row for every sample, and not only for the corrections."""
        version = self.text.version or 0
        return version == 4 or (version > 4 and "corrected" in self.columns)

    @property
    def is_ours(self) -> bool:
        """Whether the table is a trace that this program wrote, with its settings in comments."""
        return self.text.version is not None

    @property
    def weight_format(self) -> Format | None:
        return self.format("weight-format")

    @property
    def is_float(self) -> bool:
        """Whether the table states that it was worked out in floats or exact fractions."""
        return self.settings.get("engine") in ("float", "exact")

    def format(self, key: str) -> Format | None:
        """Return a format, such as "weight-format", from the comments above the table, or None."""
        try:
            return Format.parse(self.settings[key]) if key in self.settings else None
        except InputError:
            raise self.text.error(f"its {key} is not a format") from None

    def count(self, key: str, default: int) -> int:
        """Return a whole-number setting, such as "samples", from the comments above the table."""
        text = self.settings.get(key, str(default))
        if not re.fullmatch("[1-9][0-9]{0,11}", text):
            raise self.text.error(f"its setting {key} is not a count")
        return int(text)

    def start(self, unit: int) -> dict[int, Decimal]:
        """Return perceptron number `unit`'s start weights, as the file states them, or zeros."""
        words, width = self.settings.get("init", "").split(), len(self.weights)
        if not words:
            return dict.fromkeys(self.weights, Decimal(0))
        units = self.count("response-units", 1)
        if len(words) != units * width or unit > units:
            raise self.text.error("its start weights do not fit its columns")
        words = words[(unit - 1) * width : unit * width]
        if not all(NUMBER.fullmatch(word) and abs(float(word)) < 1e308 for word in words):
            raise self.text.error("its start weights are not numbers")
        form = self.weight_format
        values = [exact(form.nearest(float(w)), form) if form else Decimal(w) for w in words]
        return dict(zip(sorted(self.weights), values, strict=True))

    def start_row(self, unit: int) -> Row | None:
        """Return perceptron number `unit`'s start weights as a row, or None if none are shown."""
        return Row(0, {}, None, self.start(unit))

    def rows(self) -> Iterator[Row]:
        """Yield the table's rows, and store them in `self.kept` so that they can be read again."""
        # The file may be a pipe, which can be read only once.
        self.kept = []
        for count, row in enumerate(self, 1):
            if count * max(len(self.weights), 1) > MOST_VALUES_KEPT:
                self.kept = None
            elif self.kept is not None:
                self.kept.append(row)
            yield row

    def __iter__(self) -> Iterator[Row]:
        text, last_pass = self.text, 0
        for line in text.body():
            row = self._row(text.header.cells(line))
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

    def _check_width(self, cells: list[str]) -> None:
        width = len(self.text.header.names)
        if len(cells) != width:
            self.text.fail(f"the row fills {len(cells)} of {width} columns")

    def _row(self, cells: list[str]) -> Row:
        self._check_width(cells)
        marks = {c: self._mark(c, cells[k]) for c, k in self.columns.items() if c != "score"}
        weights = {j: self._value(f"w{j}", cells[k]) for j, k in self.weights.items()}
        inputs = {j: self._value(f"x{j}", cells[k]) for j, k in self.inputs.items()}
        score = self._value("score", cells[self.columns["score"]])
        return Row(self.text.line, marks, score, weights, inputs)

    def _value(self, column: str, cell: str) -> Decimal:
        """Read a cell as a number, or refuse it with its line and column."""
        value = number_in(cell)
        if value is None:
            if not cell:
                self.text.fail(f"{column} is blank")
            what = "unknown bits" if UNKNOWN_BITS.fullmatch(cell) else "not a number"
            self.text.fail(f"{column} is {cell[:30]!r}, {what}")
        return value

    def _mark(self, column: str, cell: str) -> int:
        """Read a cell that holds a pass or sample number, a label or a 0/1 flag, as an integer."""
        return self._checked_mark(column, self._value(column, cell))

    def _checked_mark(self, column: str, value: Decimal) -> int:
        """Return a count, a label or a flag as an integer, or refuse it if it is out of range."""
        if column in PLACES:
            if not 1 <= value <= MOST_COUNT or value != int(value):
                self.text.fail(f"{column} is {value:.17g}, which is not a count")
        elif value not in (allowed := (-1, 1) if column == "label" else (0, 1)):
            self.text.fail(f"{column} is {value:.17g}, not {allowed[0]} or 1")
        return int(value)
