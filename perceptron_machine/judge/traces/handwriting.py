"""The ways in which people fill in a table, brought to the way that a program prints one."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Mapping
from fractions import Fraction
from functools import lru_cache

from ...data.cells import FLAGS
from .numerals import number_in

# fmt: off
LIKELY_NAMES = {
    "sample": ("point", "pattern", "example"),
    "label": ("t", "d", "desired", "class", "y"),
    "score": ("net", "sum", "w·x", "w.x", "w*x", "weighted sum"),
    "corrected": ("mistake", "misclassified", "wrong", "update", "updated", "correction", "action"),
}
"""Names that may mean something else too. One counts only if its whole column reads that way."""
AS_ABOVE = frozenset({
    "-", "--", "\u2013", "\u2014", '"', "''", "\u3003", "same", "unchanged", "no change",
})
WORDS = {
    "label": {"+": "1", "positive": "1", "-": "-1", "\u2212": "-1", "negative": "-1"},
    "corrected": {"add": "1", "subtract": "1", "keep": "0", "none": "0", "no change": "0"},
}
# fmt: on
COUNTS = {
    "pass": re.compile(r"(?:pass|epoch) ?([0-9]+)"),
    "sample": re.compile(r"(?:p|s|x|point|pattern|sample|example)[ _]?([0-9]+)"),
}
START = re.compile(r"(start|init|initial|initially|begin)( weights)?:?")
FRACTION = re.compile(r"[+-]?[0-9]{1,15}/[1-9][0-9]{0,14}")


@lru_cache(maxsize=4096)  # cells recur from row to row
def plain(column: str, cell: str) -> str:
    """P1 is 1, 1/2 is 0.5, and a ditto mark is a blank. Any other cell stays as it is."""
    word = unicodedata.normalize("NFKC", cell).lower()
    if word in WORDS.get(column, ()):
        return WORDS[column][word]
    if word in AS_ABOVE:
        return ""
    if column in COUNTS:
        count = COUNTS[column].fullmatch(word)
        return count[1] if count else cell
    signed = re.sub("^[\u2013\u2212]", "-", word)  # as a word processor writes a minus
    if FRACTION.fullmatch(signed):
        return f"{float(Fraction(signed)):.15g}"
    return signed if cell.startswith("\u2013") else cell


def reads_as(column: str, cells: Collection[str]) -> bool:
    """Whether these cells, of a column with one of the `LIKELY_NAMES`, can be meant so."""
    filled = {plain(column, cell).lower() for cell in cells if not START.fullmatch(cell.lower())}
    filled.discard("")
    if column in WORDS:
        allowed = (0, 1, -1) if column == "label" else (0, 1)
        return bool(filled) and all(c in FLAGS or number_in(c) in allowed for c in filled)
    if column == "sample":
        return bool(filled) and all(cell.isdecimal() for cell in filled)
    return bool(filled) and all(number_in(cell) is not None for cell in filled)


def names_start(cells: list[str], columns: Mapping[str, int]) -> bool:
    """Whether a word such as 'start' stands where the pass or the sample belongs."""
    return any(START.fullmatch(cells[columns[c]].lower()) for c in COUNTS if c in columns)
