"""Reading the numbers of a table, in the radix in which each of its columns was printed."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from decimal import Decimal

from perceptron_model.errors import InputError

from ...data.cells import quoted
from ..words import (
    DIGITS,
    PREFIXED,
    RADIX_NAMES,
    UNKNOWN_BITS,
    Printed,
    common_length,
    number_in,
    radix_of,
    written_in,
    zero_padded,
)
from .sheet import Sheet

_DATE = re.compile(r"\d+([-/])\d+\1\d+( |$)|\d+[-. ]+[^\W\d]{3}|[^\W\d]{3}[- ]\d")


class Numerals:
    """Reads the cells of some columns of a sheet. `cells` holds all those of each, by its name.

    The columns `main`, which are words of `bits` bits if that is known, decide the `radix`, unless
    the user gave one. A testbench may print its counts with %d beside weights with %h.
    """

    def __init__(
        self,
        sheet: Sheet,
        cells: Mapping[str, Collection[str]],
        main: Collection[str],
        bits: int | None,
        radix: int | None,
    ) -> None:
        self._sheet = sheet
        self.numbers = {
            name: {c for c in column if number_in(c) is not None or DIGITS[16].fullmatch(c)}
            for name, column in cells.items()
        }
        self.words = set[str]().union(*(self.numbers[name] for name in main))
        are_prefixed = all(map(PREFIXED.fullmatch, self.words))  # each then states its own radix
        found = 10 if are_prefixed else radix or radix_of(self.words, bits)
        if found is None:
            raise InputError(
                f"{sheet.name} has words such as {max(self.words)}, which may be hexadecimal or "
                "decimal. Give `radix=16` or `radix=10`."
            )
        self.radix = found
        self._radixes = {n: self.radix if n in main else self._radix_of(n) for n in self.numbers}
        self._is_padded = {name: bool(common_length(c)) for name, c in self.numbers.items()}

    @property
    def has_fractions(self) -> bool:
        """Whether some number is written with a fraction, and so cannot be a raw word."""
        return any("." in c or "," in c for column in self.numbers.values() for c in column)

    def _radix_of(self, name: str) -> int:
        """Return the radix of a column that is not a main one: theirs, or else decimal."""
        cells, length = self.numbers[name], common_length(self.words)
        if self.radix == 10 or not written_in(self.radix, cells):
            return 10
        is_like_them = common_length(cells) == length or (self.radix == 2 and not length)  # %0b
        is_decimal = all(map(str.isdigit, cells)) and not zero_padded(cells) and not is_like_them
        return 10 if is_decimal else self.radix

    def read(self, line: int, name: str, cell: str) -> Decimal | Printed | str:
        """Read a cell of the column `name`. One with unknown bits is returned as it is."""
        radix = self._radixes[name]
        if radix != 10 and DIGITS[radix].fullmatch(cell):
            bits = len(cell) * (radix.bit_length() - 1) if self._is_padded[name] else 256
            return Printed(int(cell, radix), bits)
        if radix == 10 and (number := number_in(cell)) is not None:
            return number
        if UNKNOWN_BITS.fullmatch(cell):
            return cell
        if _DATE.match(cell):
            date = f"the date {quoted(cell)}, as a spreadsheet makes of a fraction such as 3/2"
            raise self._sheet.error(line, f"{name} is {date}")
        wanted = "a number" if radix == 10 else RADIX_NAMES[radix]
        raise self._sheet.error(
            line, f"{name} is {f'{quoted(cell)}, not {wanted}' if cell else 'blank'}"
        )
