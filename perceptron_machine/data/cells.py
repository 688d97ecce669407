"""What a cell's text means: a number, yes or no, nothing, or a word."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from perceptron_model.formats import Array

MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null"})
FLAGS = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}
FORMULA_STARTS = ("=", "+", "-", "@")
COMMENT = re.compile(r" *(?:```|%(?![,;\t|])|#(?![,;\t|]|N/A|[A-Z/0]+[!?]))")
"""The start of a line to skip. Not a column named "#", nor a spreadsheet's error such as #N/A."""

_SPACED = re.compile(r"[-+]?[0-9]{1,3}(?:[\xa0\u202f\u2009'’][0-9]{3})+(?:[.,][0-9]*)?")
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9][0-9]{0,2}(?:,[0-9]{3})+(\.[0-9]*)?"),
    ",": re.compile(r"[-+]?[1-9][0-9]{0,2}(?:\.[0-9]{3})+(,[0-9]*)?"),
}

Key = float | str
"""Equal for two spellings of one label: ` Yes`, `y`, `1` and `+1.0` are all 1."""


Cells = Sequence[str] | Array
"""Some rows of one column. In an array of numbers, NaN is a missing cell."""

T = TypeVar("T")


def fold(text: str) -> str:
    """Without the differences of letter case and spacing."""
    return " ".join(unicodedata.normalize("NFC", text).split()).casefold()


def quoted(text: str) -> str:
    """A user's text for a message: short, on one line, and in quotes."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listing(texts: Sequence[str], most: int = 8) -> str:
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@dataclass(frozen=True)
class Notation:
    """How a file writes numbers. `1,234` is taken as thousands only if the user `stated` so."""

    mark: str = "."
    stated: bool = False

    @staticmethod
    def of(cells: Iterable[str]) -> Notation:
        """Decimal commas if some cell can only be read with one, and none only with a point."""
        marked = {cell for cell in cells if "," in cell or "." in cell}
        if not any("," in cell for cell in marked):
            return Notation()
        point, comma = (
            {cell for cell in marked if Notation(mark, True).number(cell) is not None}
            for mark in ".,"
        )
        return Notation("," if comma - point and not point - comma else ".")

    def number(self, cell: str) -> float | None:
        """The cell as a number, correctly rounded, or None if it is not one."""
        text = _unquoted(cell.strip()).replace("−", "-")
        other = "," if self.mark == "." else "."
        if other in text:
            grouped = _GROUPED[self.mark].fullmatch(text)
            if not grouped or not (self.stated or grouped[1]):
                return None
            text = text.replace(other, "")
        elif _SPACED.fullmatch(text):
            text = re.sub(r"[^-+.,0-9]", "", text)
        try:
            return None if "_" in text else float(text.replace(",", "."))
        except ValueError:
            return None

    def value(self, cell: str) -> float | None:
        """Also 1 and 0 for yes and no, and NaN for a missing cell."""
        number = self.number(cell)
        if number is not None:
            return number
        word = _unquoted(fold(cell))
        return math.nan if word in MISSING else FLAGS.get(word)

    def name(self, cell: str) -> str:
        """A label as it is shown and saved: tidied, and with a decimal point if it has a comma."""
        text = cell.strip()
        if _unquoted(text) != text:
            return text if self.value(text) is None else self.name(_unquoted(text))
        if text.startswith("'") and text[1:].startswith(FORMULA_STARTS):
            return text[1:]  # the mark by which a spreadsheet keeps text as text
        number = self.number(text) if self.mark == "," or "," in text else None
        return text if number is None else number_name(number)

    def numbers(self, cells: Cells) -> Array:
        """A column's values, with NaN where one is missing and infinity where it is no number."""
        if is_numeric(cells):
            return np.asarray(cells)
        written = texts(cells)
        if self.mark == "." and "_" not in "".join(written):
            with suppress(ValueError):  # most columns hold only what Python reads, and far faster
                return np.array(written, dtype=np.float64)
        return np.array([math.inf if v is None else v for v in each(self.value, written)])

    def names(self, cells: Cells) -> list[str]:
        return each(self.name, texts(cells))


def _unquoted(text: str) -> str:
    """Without the single quotes that Weka, MATLAB and Python put around a value."""
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == "'" else text


def looks_numeric(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    return any(Notation(mark, True).number(cell) is not None for mark in ".,")


def number_name(number: float) -> str:
    return "" if math.isnan(number) else repr(number + 0.0).removesuffix(".0")


def key(name: str) -> Key | None:
    """None stands for a missing label."""
    value = Notation().value(name)
    if value is None or math.isinf(value):
        return fold(name)
    return None if math.isnan(value) else value


def is_word(cell: str) -> bool:
    """Whether the cell is text: not a number, a yes or no, or a missing cell."""
    return isinstance(key(cell), str) and not looks_numeric(cell)


def is_numeric(cells: Cells) -> bool:
    return isinstance(cells, np.ndarray) and cells.dtype.kind in "fiub"


def texts(cells: Cells) -> list[str]:
    if not isinstance(cells, np.ndarray):
        return list(cells)
    return list(map(number_name if cells.dtype.kind == "f" else str, cells.tolist()))


def each(function: Callable[[str], T], cells: Sequence[str] | Array) -> list[T]:
    """The function of every cell. It is called only once for cells that are alike."""
    results = {cell: function(cell) for cell in dict.fromkeys(cells)}
    return [results[cell] for cell in cells]
