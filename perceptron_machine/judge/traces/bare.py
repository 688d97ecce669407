"""Reading a *bare* table: training steps that a user's program printed, with no settings stated."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.formats import Format, to_signed

from ...data.cells import FLAGS
from . import numerals
from .header import PLACES
from .numerals import (
    BITS_PER_DIGIT,
    DIGITS,
    RADIX_NAMES,
    UNKNOWN_BITS,
    exact,
    number_in,
    score_grid,
)
from .table import TraceTable
from .text import TraceText

Line = tuple[int, list[str]]
"""A line of a table is held as its number in the file, and its cells."""


@dataclass(frozen=True)
class BareOptions:
    """The options that say how to read a user's table of training steps.

    With a `weight_format`, its values are fixed-point integers. `from_zero` means that it counts
    passes and samples from 0.
    """

    weight_format: Format | None = None
    input_format: Format | None = None
    from_zero: bool = False
    radix: int | None = None


class BareTable(TraceTable, ABC):
    """The base class for reading the numbers in a user's own table of training steps.

    They may be decimals, or fixed-point integers in binary, decimal or hex. `stated` is a weight
    format to fall back on, taken from the answer key. `messages` holds the numbers of the lines
    that are not rows, and `notes` tells the user what was assumed.
    """

    def __init__(self, text: TraceText, options: BareOptions, stated: Format | None) -> None:
        super().__init__(text)
        self.options, self.raw_format = options, options.weight_format
        self.messages: list[int] = []
        self.notes: list[str] = []
        # All lines are kept, as only a whole column shows its radix and its digits.
        worded = (line for line in text.body() if re.search(r"\w", line))  # and no rule of -----
        self._lines = self._rows_among([(text.line, text.header.cells(line)) for line in worded])
        for k, name in enumerate(text.header.names):
            if not name and not self.written([k]):  # the margin of a table drawn with |
                del self.unread[f"column {k + 1}"]

        self._radix = self._weights_radix(stated)
        if self.raw_format:
            self._drop_inputs("raw inputs are not read")
        if self.raw_format and not options.input_format and "score" in self.columns:
            self.unread["score"] = "raw scores need `input_format`"
            del self.columns["score"]
        self._radixes = {name: self._column_radix(k) for name, k in self.columns.items()}
        self._score_bits = self._score_width() if self._radixes.get("score", 10) != 10 else None

    @abstractmethod
    def _rows_among(self, lines: list[Line]) -> list[Line]:
        """Return the lines that are rows of the table, without other text such as log messages.

        The numbers of the lines left out are added to `self.messages`.
        """

    def _drop_inputs(self, reason: str) -> None:
        """Ignore the table's input columns (x1, x2, ...), and keep the `reason` for the user."""
        self.unread |= {f"x{j}": reason for j in self.inputs}
        self.known -= set(self.inputs.values())
        self.inputs = {}

    def written(self, positions: Iterable[int]) -> set[str]:
        """Return the set of numbers, as they are written, in the columns at these positions."""
        wanted, found = set(positions), set[str]()
        for _, cells in self._lines:
            found.update(cell for k, cell in enumerate(cells) if k in wanted)
        return {c for c in found if number_in(c) is not None or DIGITS[16].fullmatch(c)}

    def _is_message(self, cells: list[str]) -> bool:
        """Return whether a line is text, such as a log message, rather than a row of numbers."""
        if len(cells) == len(self.text.header.names):
            # A full row with just one word is taken for a damaged row.
            return sum(is_word(cells[k]) for k in self.known) > 1
        if len(cells) > max(self.known):
            return any(is_word(cells[k]) for k in self.known)
        return any(map(is_word, cells))

    def _weights_radix(self, stated: Format | None) -> int:
        """Decide whether the table's weights are in radix 2, 10 or 16, or refuse it if unclear.

        Binary and hex weights need a fixed-point format. If the user gave none, `stated` (the
        answer key's format) is used, provided that it has the right number of digits.
        """
        form, words = self.raw_format, self.written(self.weights.values())
        if self.options.radix:
            radix = self.options.radix
        else:
            radix, *others = numerals.possible_radixes(words, form.bits if form else None)
            if others:
                raise InputError(
                    f"{self.name} has weights such as {max(words)}, which may be hexadecimal or "
                    "decimal. Give `radix=16` or `radix=10`."
                )
        if radix == 10 or not words:
            return radix
        if form is None:
            digits = numerals.common_length(words)
            if not stated or digits != numerals.digits_for(stated.bits, radix):
                raise InputError(
                    f"{self.name} has weights such as {max(words)[:70]}, which look like raw words "
                    f"in {RADIX_NAMES[radix]}. Give their `weight_format`, or else `radix=10`."
                )
            self.raw_format = stated
        self.notes.append(
            f"The weights of {self.name} were read as {self.raw_format} in {RADIX_NAMES[radix]}."
        )
        return radix

    def _column_radix(self, position: int) -> int:
        """Decide the radix of a column that is not a weight: that of the weights, or else decimal.

        A testbench may print its counts with %d beside weights with %h, or print all alike.
        """
        if self._radix == 10:
            return 10
        cells = self.written([position])
        unlike_decimal = numerals.zero_padded(cells) or not all(map(str.isdigit, cells))
        if self._radix == 2 and not unlike_decimal:  # %0b pads neither the weights nor the counts
            unlike_decimal = not numerals.common_length(self.written(self.weights.values()))
        return self._radix if numerals.written_in(self._radix, cells) and unlike_decimal else 10

    def _score_width(self) -> int:
        """Return the width in bits of scores printed in binary or hex, to find their sign bit.

        It is the width that our own circuit has, unless the number of digits shows another.
        """
        assert self.raw_format and self.options.input_format
        inputs = max([1, *self.weights])
        ours = Design(inputs, self.options.input_format, self.raw_format, rate=1).score_format
        cells = self.written([self.columns["score"]])
        length = numerals.common_length(cells)
        fits = all(int(cell, self._radix) < 1 << ours.bits for cell in cells)
        if length is None or (fits and length == numerals.digits_for(ours.bits, self._radix)):
            return ours.bits
        return length * BITS_PER_DIGIT[self._radix]

    def _value(self, column: str, cell: str) -> Decimal:
        """Read a cell as a weight or a score, scaling it if it is a fixed-point integer."""
        form = self.raw_format
        if form is None:
            return super()._value(column, cell)
        raw = self._integer(column, cell)
        if column == "score":
            assert self.options.input_format
            grid = score_grid(form, self.options.input_format)
            return exact(to_signed(raw, self._score_bits) if self._score_bits else raw, grid)
        if self._radix != 10 and raw >> form.bits:  # a wider register repeats the sign
            raw = min(raw, to_signed(raw, len(cell) * BITS_PER_DIGIT[self._radix]))
        if not form.low <= raw < 1 << form.bits:
            self.text.fail(
                f"{column} is {cell[:70]}, which is no word of the {form.bits} bits of {form}"
            )
        return exact(to_signed(raw, form.bits), form)

    def _number(self, column: str, cell: str) -> Decimal:
        """Read a cell as a number, in the radix of its column."""
        radix = self._radixes.get(column, self._radix)
        if radix == 10 or UNKNOWN_BITS.fullmatch(cell):
            return super()._value(column, cell)
        if not DIGITS[radix].fullmatch(cell):
            self.text.fail(f"{column} is {cell[:30]!r}, which is not {RADIX_NAMES[radix]}")
        return Decimal(int(cell, radix))

    def _integer(self, column: str, cell: str) -> int:
        value = self._number(column, cell)
        if value != int(value):
            self.text.fail(f"{column} is {value}, but with `weight_format` values are raw integers")
        return int(value)

    def _mark(self, column: str, cell: str) -> int:
        """Read a cell that holds a pass or sample number, a label or a yes/no flag, as an integer.

        A table that counts from 0 is renumbered from 1, and a label of 0 is read as -1.
        """
        if column not in PLACES and cell.lower() in FLAGS:
            value = Decimal(FLAGS[cell.lower()])
        else:
            value = self._number(column, cell)
        if column in PLACES and self.options.from_zero:
            value += 1
        elif column in PLACES and value == 0:
            raise InputError(
                f"{self.name}, line {self.text.line}: {column} is 0, but a trace counts from 1. "
                "If this one counts from 0, add `from_zero`."
            )
        elif column == "label":
            # With %b or %h, a label of -1 is printed as all ones.
            all_ones = self._radix != 10 and re.fullmatch("11+|[37f]f*", cell.lower())
            value = Decimal(-1) if value == 0 or all_ones else value
        return self._checked_mark(column, value)


@lru_cache(maxsize=4096)  # cells recur from row to row
def is_word(cell: str) -> bool:
    """Return whether a cell holds text, rather than a number, a flag or unknown bits."""
    return bool(
        re.search(r"[^\W\d]{2}", cell)
        and cell.lower().lstrip("+-") not in (*FLAGS, "nan", "inf")
        and not (DIGITS[16].fullmatch(cell) or UNKNOWN_BITS.fullmatch(cell))
    )
