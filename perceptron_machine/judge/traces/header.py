"""Finding the row that names a table's columns, however a user's program spells them."""

from __future__ import annotations

import csv
import re
import unicodedata
from typing import NamedTuple

from ...data.formats.delimited import split_row

PLACES = ("pass", "sample", "unit")
MARKS = (*PLACES, "label", "overflow", "corrected")
"""These columns hold counts, labels and flags.

The other known ones hold scores, weights and inputs.
"""
OTHER_NAMES = {"epoch": "pass", "bias": "w0", "target": "label"}
SEPARATORS = ",;\t| "

_WEIGHT = re.compile(r"(?:w|weights?)[_ \[(]?([0-9]{1,6})[\])]?")
_TRIMMINGS = re.compile(r"^new (?=w|b)|\?$| \((?:bias|b|w0|y/n|yes/no)\)$")


class Header(NamedTuple):
    """The names of a table's columns, and the separator between its cells.

    The names are in our spelling: lower case, with the weights as w0, w1 and so on.
    """

    names: list[str]
    separator: str

    def weights(self) -> dict[int, int]:
        """Return the position of each weight's column, by the weight's index."""
        return {int(name[1:]): k for k, name in enumerate(self.names) if _WEIGHT.fullmatch(name)}

    def cells(self, line: str) -> list[str]:
        """Split a line of the table into its cells."""
        return _split(line, self.separator, len(self.names))


def header_in(line: str) -> Header | None:
    """Read a line as a table's header, trying each separator. Return None if it is not one."""
    for separator in SEPARATORS:
        names = [_our_name(cell) for cell in _split(line, separator, 0)]
        if "w0" not in names and "a" not in names:  # beside an a, b is a gate's second input
            names = ["w0" if name == "b" else name for name in names]
        if len(names) > 1 and ("w1" in names or {"pass", "sample"} <= set(names)):
            return Header(names, separator)
    return None


def _our_name(cell: str) -> str:
    """Return our spelling of a column's name: w1 for "Weight[1]", and pass for "epoch"."""
    name = _TRIMMINGS.sub("", unicodedata.normalize("NFKC", cell).lower())
    weight = _WEIGHT.fullmatch(name)
    return f"w{int(weight[1])}" if weight else OTHER_NAMES.get(name, name)


def _split(line: str, separator: str, width: int) -> list[str]:
    """Split a line into cells, without the blank ones that pad it beyond `width`."""
    if separator == " ":
        return line.split()
    try:
        cells = split_row(line, separator)
    except csv.Error:  # a lone quote, as a simulator's message may have, is just text
        cells = line.split(separator)
    cells = [cell.strip() for cell in cells]
    while len(cells) > width and not cells[-1]:
        cells.pop()
    return cells
