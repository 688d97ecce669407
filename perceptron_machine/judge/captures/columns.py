"""Reading a table whose rows are clocks: the CSV of a logic analyser, or any table of signals.

Vivado's layout is that which AMD's ChipScoPy writes: "Sample in Buffer", "Sample in Window",
"TRIGGER" and the probes, above a row of radixes. Signal Tap's lists each bus and its radix under
"Groups:", and then has "Data:" and a header that starts with "time unit".
"""

from __future__ import annotations

import re
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from typing import Any

from perceptron_model.errors import InputError

from ...data.cells import FLAGS, quoted
from ..tables.numerals import Numerals
from ..tables.sheet import Sheet
from ..words import UNKNOWN_BITS, Word, bits_of
from .capture import Capture, Instants, Signal, tidy_path

RADIXES = {"bin": 2, "oct": 8, "hex": 16, "dec": 10, "sig": 10, "uns": 10}
"""The radixes, by the first letters of the analysers' names for them."""


def is_from_analyser(headings: list[str]) -> bool:
    """Return whether a header is that of Vivado's logic analyser, or of Signal Tap."""
    return bool(headings) and headings[0].lower().startswith(("sample in buffer", "time unit"))


class AnalyserCsv(Capture):
    """The CSV of Vivado's ILA or of Signal Tap. `radix` is for a bus that the file gives none."""

    def __init__(self, sheet: Sheet, radix: int | None) -> None:
        signals = [Signal.named(name, k, 1) for k, name in enumerate(sheet.headings)]
        # Signal Tap may follow a bus with its bits, which need no radix.
        paths = {signal.path for signal in signals}
        signals = [s for s in signals if not {f"{s.path}[{k}]" for k in (s.left, s.right)} <= paths]
        super().__init__(sheet.name, signals, is_window=True)
        self._sheet, self._lines, self._radix = sheet, sheet.lines, radix
        groups = [line.rstrip(", ").split(",") for line in sheet.title if "=" in line]
        named = {tidy_path(cells[0].partition("=")[0]): cells[-1] for cells in groups}
        self._radixes = [named.get(tidy_path(name), "") for name in sheet.headings]
        if sheet.lines and sheet.lines[0][1][0].lower().startswith("radix"):
            (line, self._radixes), *self._lines = sheet.lines
            sheet.check_width(line, self._radixes)

    def instants(self, columns: set[Any]) -> Instants:
        sheet, line = self._sheet, 0
        signals = {signal.column: signal for signal in self.signals if signal.column in columns}
        is_vivado = sheet.headings[1].lower() == "sample in window"
        for line, cells in self._lines:
            sheet.check_width(line, cells)
            now = {k: self._bits(line, signal, cells[k]) for k, signal in signals.items()}
            # Either marks a sample that was not stored with X, and a new window starts at 0.
            is_missing = all(
                set(cell) <= {"x", "X"} for cell in cells[1 + 3 * is_vivado :]
            ) and not any("0" in v or "1" in v for v in now.values())
            if is_missing or (is_vivado and cells[1] == "0" and cells[0] != "0"):
                yield f"line {line}", None
            if not is_missing:
                yield f"line {line}", now
        yield f"line {line}", None

    def _bits(self, line: int, signal: Signal, cell: str) -> Any:
        """Return the bits of a cell."""
        bits, stated = signal.bits or 1, self._radixes[signal.column].strip()
        radix = RADIXES.get(stated[:3].lower(), self._radix if bits > 1 else 2)
        if radix is None:
            raise InputError(
                f"{self.name} gives {signal.path} {f'in {stated}' if stated else 'no radix'}. "
                "Export it in hexadecimal with its radix, or give `radix`."
            )
        if UNKNOWN_BITS.fullmatch(cell):
            return "x" * bits
        if re.fullmatch(r"-?\w{1,5000}", cell):
            try:
                word = int(cell.rstrip("hH"), radix)
            except ValueError:
                word = 1 << bits
            if -(1 << bits - 1) <= word < 1 << bits:
                return bits_of(word, bits)
        what = f"{signal.path} is {quoted(cell)}, which is no word of {bits} bits in radix {radix}"
        raise self._sheet.error(line, what)


class SignalTable(Capture):
    """Any table or log with a column for each signal. The signals `weights` decide its radix."""

    def __init__(
        self, sheet: Sheet, weights: Collection[str], bits: int | None, radix: int | None
    ) -> None:
        signals = [Signal.named(name, k, None) for k, name in enumerate(sheet.headings)]
        super().__init__(sheet.name, signals, is_window=False)
        self._sheet, self._weights, self._bits, self._radix = sheet, weights, bits, radix

    def instants(self, columns: set[Any]) -> Instants:
        sheet, line = self._sheet, 0
        rows = [(n, cells) for n, cells in sheet.lines if not sheet.is_message(cells, columns)]
        for line, cells in rows:
            sheet.check_width(line, cells)
        names = {k: sheet.headings[k] for k in columns}
        written = {name: {cells[k] for _, cells in rows} for k, name in names.items()}
        main = [names[k] for name in self._weights for k in self.need(name).columns if k in names]
        numerals = Numerals(sheet, written, main or list(written), self._bits, self._radix)
        is_real, widths = numerals.has_fractions, {s.column: s.bits for s in self.signals}

        def word(line: int, k: int, cell: str) -> Word:
            if cell.lower() in FLAGS:
                return int(FLAGS[cell.lower()])
            value: Any = numerals.read(line, names[k], cell or "x")
            if isinstance(value, Decimal):
                value = Fraction(value) if is_real else int(value)
            bits = widths[k]
            return bits_of(value, bits) if bits and not is_real else value

        for line, cells in rows:
            yield f"line {line}", {k: word(line, k, cells[k]) for k in columns}
        yield f"line {line}", None
