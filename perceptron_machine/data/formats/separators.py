"""Which character sets a text's cells apart, and the cutting of a row at it."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from statistics import fmean

from perceptron_model.errors import InputError

from .. import limits
from ..cells import looks_numeric

NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "bar": "|", "space": " "}
USUAL = "\t;|,"
"""From the least to the most likely to stand inside a cell."""

_QUOTED = re.compile('"[^"]*"')
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}( [0-9]{3})+([.,][0-9]*)?")

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_CHARACTERS))


def split_row(line: str, separator: str, following: Iterable[str] = ()) -> list[str]:
    """A row's cells. A space as the separator stands for any run of spaces and tabs.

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


def named_separator(name: str) -> str:
    separator = NAMES.get(name.lower(), name)
    if len(separator) != 1 or separator in '"\r\n' or not separator.isascii():
        raise InputError(
            "`separator` takes one character, or comma, semicolon, tab, bar or space; not "
            f"{name!r}."
        )
    return separator


def likeliest_separator(lines: list[str], prose: bool) -> str:
    """Of the usual ones that most lines hold, the one that makes the best table; else a space."""
    body = lines[len(lines) // 3 :][-20:]  # titles are at the top
    common = [s for s in USUAL if 2 * sum(s in line for line in body) > len(body)]
    if prose and ("\t" in common or not common):  # its spaces and commas are mostly its own
        return "\t"
    if not common or (common == ["\t"] and _mixes_spaces_and_tabs(lines)):
        return " "
    if len(common) == 1:
        return common[0]
    tidiness = {separator: _tidiness(body, separator) for separator in common}
    best, *as_good = (s for s in common if tidiness[s] == max(tidiness.values()))
    if as_good:
        raise InputError(
            f"The rows hold both {best!r} and {as_good[0]!r}, and either could set the cells "
            "apart. Say which with `separator`."
        )
    return best


def _tidiness(lines: list[str], separator: str) -> float:
    """Higher if more rows agree on their length, and if their cells look more like values."""
    rows = [_QUOTED.sub("text", line).split(separator) for line in lines if separator in line]
    agreeing = max(Counter(map(len, rows)).values())
    return agreeing * fmean(_cell_score(cell) for row in rows for cell in row[:100])


def _cell_score(cell: str) -> float:
    """A number is best, and a cell that still holds a separator worst."""
    if looks_numeric(cell):
        return 1
    return 0 if any(separator in cell for separator in USUAL) else 0.5


def _mixes_spaces_and_tabs(lines: list[str]) -> bool:
    """Whether spaces set cells apart as well, so that every row gets the same number of them."""
    rows = [line.strip() for line in lines if "\t" in line.strip()]
    if len({len(row.split()) for row in rows}) != 1:
        return False
    return any(holds_numbers(cell.strip()) for row in rows for cell in row.split("\t"))


def holds_numbers(cell: str) -> bool:
    """Whether a cell is several numbers with spaces between, and not one such as 12 500."""
    parts = cell.split()
    return len(parts) > 1 and all(map(looks_numeric, parts)) and not _THOUSANDS.fullmatch(cell)
