"""Says what a cell's text means: a number, a yes or no, a missing value, or a word."""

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
NO_NUMBER = frozenset({".", "..", "-", "--"})
"""The marks that statistics programs write for a missing number. Among words, they are words."""
FLAGS = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}
FORMULA_STARTS = ("=", "+", "-", "@")
COMMENT = re.compile(r" *(?:```|%(?![,;\t|])|#(?![,;\t|]|N/A|[A-Z/0]+[!?]))")
"""The pattern of a comment line's start. A column named "#", or an error like #N/A, is none."""

_SPACED = re.compile(r"[-+]?[0-9]{1,3}(?:[\xa0\u202f\u2009'’][0-9]{3})+(?:[.,][0-9]*)?")
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9][0-9]{0,2}(?:,[0-9]{3})+(\.[0-9]*)?"),
    ",": re.compile(r"[-+]?[1-9][0-9]{0,2}(?:\.[0-9]{3})+(,[0-9]*)?"),
}
"""The pattern, for each decimal mark, of a number whose thousands are grouped by the other mark."""

Key = float | str
"""A key is equal for all spellings of one label: ` Yes`, `y`, `1` and `+1.0` all have the key 1."""
Cells = list[str] | Array
"""The cells of one column, as text or as numbers. Among numbers, NaN is a missing cell."""
T = TypeVar("T")


def fold(text: str) -> str:
    """Return the text in lower case and with single spaces, for comparing names."""
    return " ".join(unicodedata.normalize("NFC", text).split()).casefold()


def quoted(text: str) -> str:
    """Return a user's text as a message shows it: short, on one line, and in quotes."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listing(texts: Sequence[str], most: int = 8) -> str:
    """Return the first few texts in quotes, and a count of the rest, for a message."""
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + more


@dataclass(frozen=True)
class Notation:
    """The way that a file writes numbers: with a point or a comma as its decimal `mark`.

    `stated` is true if the user chose the mark. Only then is the comma in `1,234` taken to group
    thousands, since it could also be a decimal comma.
    """

    mark: str = "."
    stated: bool = False

    @staticmethod
    def of(cells: Iterable[str]) -> Notation:
        """Choose decimal commas if some cell needs them, and no cell needs a decimal point."""
        marked = {cell for cell in cells if "," in cell or "." in cell}
        if not any("," in cell for cell in marked):
            return Notation()
        point = {cell for cell in marked if Notation(".", True).number(cell) is not None}
        comma = {cell for cell in marked if Notation(",", True).number(cell) is not None}
        return Notation("," if comma > point else ".")

    def number(self, cell: str) -> float | None:
        """Return the cell as a number, correctly rounded, or None if it is not one."""
        text = unquoted(cell.strip()).replace("−", "-")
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

    def value(self, cell: str) -> float:
        """Return a cell's number: 1 or 0 for yes or no, NaN if missing, infinity for a word."""
        number = self.number(cell)
        if number is not None:
            return number
        word = unquoted(fold(cell))
        return math.nan if word in MISSING or word in NO_NUMBER else FLAGS.get(word, math.inf)

    def name(self, cell: str) -> str:
        """Return a label's text tidied for showing and saving.

        Spaces around it are removed, and a decimal comma becomes a point: " 1,5" gives "1.5".
        """
        text = cell.strip()
        if unquoted(text) != text:
            return text if isinstance(key(text, self), str) else self.name(unquoted(text))
        if text.startswith("'") and text[1:].startswith(FORMULA_STARTS):
            return text[1:]  # a spreadsheet puts this mark in front to keep text as text
        number = self.number(text) if self.mark == "," or "," in text else None
        return text if number is None else number_name(number)

    def numbers(self, cells: Cells) -> Array:
        """Return a column's cells as numbers, with NaN if missing and infinity for a word."""
        if is_numeric(cells):
            return np.asarray(cells)
        written = texts(cells)
        if self.mark == "." and "_" not in "".join(written):
            with suppress(ValueError):  # most columns hold only what `float` reads, and far faster
                return np.array(written, dtype=np.float64)
        return np.array(each(self.value, written))

    def names(self, cells: Cells) -> list[str]:
        """Return a column's cells as tidied text, the form in which labels are shown and saved."""
        return each(self.name, texts(cells))


def unquoted(text: str, quote: str = "'") -> str:
    """Return the text without the quotes that Weka, MATLAB and Python put around a value."""
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == quote else text


def looks_numeric(cell: str) -> bool:
    """Tell whether the cell is a number with either decimal mark."""
    return any(Notation(mark, True).number(cell) is not None for mark in ".,")


def number_name(number: float) -> str:
    """Return a number as a label: without a final ".0", and empty for NaN."""
    return "" if math.isnan(number) else repr(number + 0.0).removesuffix(".0")


def key(name: str, notation: Notation | None = None) -> Key | None:
    """Return a form of a label that its other spellings share, or None if the label is missing.

    For example, `Yes`, `y` and `+1.0` all give 1.0, and `Cat` gives `cat`.
    """
    value = (notation or Notation()).value(name)
    if math.isinf(value) or unquoted(fold(name)) in NO_NUMBER:
        return fold(name)
    return None if math.isnan(value) else value


def is_word(cell: str) -> bool:
    """Tell whether the cell is text: not a number, a yes or no, or a missing cell."""
    return math.isinf(Notation().value(cell)) and not looks_numeric(cell)


def is_numeric(cells: Cells) -> bool:
    """Tell whether a column is an array of numbers, and not of text."""
    return isinstance(cells, np.ndarray) and cells.dtype.kind in "fiub"


def texts(cells: Cells) -> list[str]:
    """Return the cells of a column as a list of text."""
    if not isinstance(cells, np.ndarray):
        return cells
    return list(map(number_name if cells.dtype.kind == "f" else str, cells.tolist()))


def each(function: Callable[[str], T], cells: Cells) -> list[T]:
    """Apply a function to every cell. It is called only once for cells that are equal."""
    results = {cell: function(cell) for cell in dict.fromkeys(cells)}
    return list(map(results.__getitem__, cells))
