"""Reading a saved trace back into a `Trace`, and checking it for damage."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from perceptron_model.design import MAX_RESPONSES, Design
from perceptron_model.errors import InputError
from perceptron_model.files import PathLike
from perceptron_model.formats import Array, integer_type
from perceptron_model.trace import VERSION, Corrections, Presentations, SampleTrace, Trace

from ...data.cells import quoted
from ...data.formats.lines import cells_of, lines_of, open_lines
from ...signatures import public

MARK = re.compile(r'[\s,;"]*#\s*perceptron-trace\b\s*(.*?)[\s,;"]*', re.IGNORECASE)
"""The pattern of a trace's first line. A spreadsheet pads that line, and may quote it."""
NUMBER = re.compile(r"[+-]?[0-9]{1,400}([.,][0-9]{0,400})?([eE][+-]?[0-9]{1,3})?")
BLOCK_VALUES, MOST_COUNT = 1 << 16, 10**9


@public
def read_trace(path: PathLike) -> Trace:
    """Read back a record of training that the option `--trace` saved to a file.

    Raise `InputError` if the file is cut short, damaged or from a newer version of this program.

    The result's `steps`, each row's position in the run, are exact only if training took the
    samples in the given or the reversed order. Otherwise they just keep the rows in sequence.
    """
    with open_lines(path) as source:
        return parse_trace(source.name, lines_of(source, "a trace", MARK.fullmatch))


def parse_trace(name: str, lines: Iterable[str]) -> Trace:
    """Read a trace from the lines of the file `name`."""
    return _TraceFile(name, lines).trace()


class _TraceFile:
    """A reader of one trace file. Its comments go into `settings` above the rows, or `ending`."""

    def __init__(self, name: str, lines: Iterable[str]) -> None:
        self._name, self._line, self._is_marked = name, 0, False
        self._settings, self._ending = dict[str, str](), dict[str, str]()
        self._header: list[str] = []
        self._last_pass, self._last_step = 1, -1
        self._lines = self._content(lines)

    def _error(self, what: str) -> InputError:
        remedy = "It was edited or cut; write it again."
        return InputError(f"{self._name}, line {self._line}: {what}. {remedy}")

    def _content(self, lines: Iterable[str]) -> Iterator[str]:
        """Yield the header and the rows, and take in the comments."""
        for self._line, line in enumerate(lines, 1):
            plain = line.strip(',;\t" \r')
            if mark := MARK.fullmatch(line):
                self._check_version(mark[1])
            elif setting := re.fullmatch(r"#\s*([\w-]+):\s*(.*)", plain):
                (self._ending if self._header else self._settings)[setting[1].lower()] = setting[2]
            elif self._is_marked and plain and not plain.startswith(("#", "%", "```")):
                yield line

    def _check_version(self, version: str) -> None:
        if self._is_marked:
            raise self._error("a second trace starts here")
        if not re.fullmatch("[1-9][0-9]{0,8}", version):
            raise self._error("the trace's version is not a number")
        if int(version) > VERSION:
            raise InputError(
                f"{self._name} is a trace of version {version}, and this release reads versions "
                f"up to {VERSION}. Upgrade perceptron-machine."
            )
        self._is_marked = True

    def _count(self, key: str, default: int, most: int = MOST_COUNT) -> int:
        """Return a setting that is a whole number, such as "samples", up to `most`."""
        text = self._settings.get(key, str(default))
        if not re.fullmatch("[1-9][0-9]{0,17}", text):
            raise self._error(f"its setting {key} is not a count")
        return min(int(text), most)

    def trace(self) -> Trace:
        """Read the whole file."""
        header = next(self._lines, "")
        if not self._is_marked:
            raise InputError(
                f"{self._name} does not start with '# perceptron-trace'. Only `diff` reads bare "
                "tables."
            )
        separator = next((mark for mark in ";\t|," if mark in header), " ")
        self._header = [name.lower() for name in cells_of(header, separator)]
        trace = self._empty()
        rows = (self._row(cells_of(line, separator)) for line in self._lines)
        while block := list(islice(rows, 1 + BLOCK_VALUES // len(self._header))):
            trace.append(self._part(trace, block))
        if self._ending.get("outcome") not in ("converged", "cycle", "limit"):
            raise InputError(
                f"{self._name} is cut short: it does not end with its outcome, as in "
                "'# outcome: converged'. Write it again."
            )
        trace.ending = self._ending
        return trace

    def _empty(self) -> Trace:
        """Make a `Trace` without rows, and note what each of its columns may hold."""
        features = max(1, sum(name.startswith("w") for name in self._header) - 1)
        units = self._count("response-units", 1, MAX_RESPONSES)
        x = w = score = None
        if "weight-format" in self._settings:
            try:
                stated: list[Any] = [self._settings.get(f"{n}-format") for n in ("input", "weight")]
                design = Design(features, stated[0], stated[1], rate=1)
            except InputError:
                raise self._error("no design has its input-format and weight-format") from None
            x, w, score = design.input_format, design.weight_format, design.score_format
        kind = SampleTrace if "corrected" in self._header else Trace
        trace = kind(features, units, score, w, self._settings)
        self._forms = {"x": x, "w": w, "score": score}
        self._allowed: dict[str, Any] = {
            "pass": range(1, self._count("max-passes", MOST_COUNT) + 1),
            "sample": range(1, self._count("samples", MOST_COUNT) + 1),
            "unit": range(1, units + 1),
            "label": (-1, 1),
            **dict.fromkeys(("corrected", "overflow"), (0, 1)),
        }
        if missing := set(trace.columns).difference(self._header):
            raise self._error(f"the column {min(missing)} is missing")
        if sorted(filter(None, self._header)) != sorted(trace.columns):
            raise self._error("it has a column too many")
        return trace

    def _row(self, cells: list[str]) -> dict[str, Any]:
        """Read one row, as its values by their columns."""
        row = {n: self._value(n, c) for n, c in zip(self._header, cells, strict=False) if n and c}
        filled, width = sum(map(bool, cells)), sum(map(bool, self._header))
        if not len(row) == filled == width:
            raise self._error(f"the row fills {filled} of {width} columns")
        if self._ending.get("outcome"):
            raise self._error("a row follows the outcome")
        if row["pass"] < self._last_pass:
            raise self._error("the passes go backwards")
        self._last_pass = row["pass"]
        return row

    def _value(self, column: str, cell: str) -> Any:
        """Read a cell as a count, as a flag, or as a float or the integer of a fixed-point one."""
        form = self._forms.get(column.rstrip("0123456789"))
        value = _number(cell, form and form.one)
        if value is None:
            raise self._error(f"{column} is {quoted(cell)}, not a number")
        if allowed := self._allowed.get(column):
            if value % 1 or int(value) not in allowed:
                between = "to" if isinstance(allowed, range) else "or"
                raise self._error(
                    f"{column} is {cell[:30]}, not {allowed[0]} {between} {allowed[-1]}"
                )
            return int(value)
        if form and (value % 1 or not form.low <= value <= form.high):
            raise self._error(f"{column} is {cell[:30]}, which {form} cannot hold")
        return int(value) if form else value

    def _part(self, trace: Trace, rows: list[dict[str, Any]]) -> Corrections:
        """Convert some rows into arrays."""

        def column(name: str) -> Array:
            form = self._forms.get(name.rstrip("0123456789"))
            kind = int if name in self._allowed else integer_type(form.bits) if form else float
            return np.array([row.get(name, 1) for row in rows], kind)

        def columns(name: str, first: int) -> Array:
            return np.column_stack([column(f"{name}{j}") for j in range(first, trace.features + 1)])

        passes, samples, count = column("pass"), column("sample"), len(self._allowed["sample"])
        order = self._settings.get("order", "given")
        within = {"given": samples - 1, "reversed": count - samples}.get(order, 0)
        steps = (passes - 1) * count + within
        if order not in ("given", "reversed"):
            rank = np.arange(len(rows))
            steps = np.maximum(np.maximum.accumulate(steps - rank), self._last_step + 1) + rank
        self._last_step = int(steps[-1])
        places = steps, passes, samples, column("unit") - 1, column("label")
        part = Corrections(*places, column("score"), columns("w", 0), column("overflow") == 1)
        if not isinstance(trace, SampleTrace):
            return part
        corrected = column("corrected") == 1
        return Presentations(**vars(part), inputs=columns("x", 1), corrected=corrected)


@lru_cache(maxsize=4096)  # cells recur from row to row
def _number(cell: str, one: int | None) -> Any:
    """Return a cell's number exactly, times `one`, or as a float if that is None."""
    text = cell.replace("\u2212", "-").replace(",", ".")
    if not NUMBER.fullmatch(text) or math.isinf(float(text)):
        return None
    return Fraction(text) * one if one else float(text)
