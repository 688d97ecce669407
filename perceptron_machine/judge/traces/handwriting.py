"""The ways in which people fill in a table, brought to the way that a program prints one."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Mapping
from fractions import Fraction
from functools import lru_cache

from ...data.cells import FLAGS
from .numerals import number_in

LIKELY_NAMES = {
    "sample": ("point", "pattern", "example"),
    "label": ("t", "d", "desired", "class", "y"),
    "score": ("net", "sum", "w·x", "w.x", "w*x", "weighted sum"),
    "corrected": ("mistake", "misclassified", "wrong", "update", "updated", "correction", "action"),
}
"""People also give our columns these names. Each is ambiguous, and counts only if its cells fit."""
AS_ABOVE = {"-", "--", "\u2013", "\u2014", '"', "''", "\u3003", "same", "unchanged", "no change"}
"""People write these dashes, ditto marks and words for "the same as in the row above"."""
WORDS = {
    "label": {"+": "1", "positive": "1", "-": "-1", "\u2212": "-1", "negative": "-1"},
    "corrected": {"add": "1", "subtract": "1", "keep": "0", "none": "0", "no change": "0"},
}
COUNTS = {
    "pass": re.compile(r"(?:pass|epoch) ?([0-9]+)"),
    "sample": re.compile(r"(?:p|s|x|point|pattern|sample|example)[ _]?([0-9]+)"),
}
START = re.compile(r"(start|init|initial|initially|begin)( weights)?:?")
FRACTION = re.compile(r"[+-]?[0-9]{1,15}/[1-9][0-9]{0,14}")


@lru_cache(maxsize=4096)  # cells recur from row to row
def plain(column: str, cell: str) -> str:
    """Rewrite a cell as a program would print it: P1 as 1, 1/2 as 0.5, a ditto as a blank."""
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
    """Return whether all of these cells make sense as values of `column`, such as "label"."""
    filled = {plain(column, cell).lower() for cell in cells if not START.fullmatch(cell.lower())}
    filled.discard("")
    if column in WORDS:
        allowed = (0, 1, -1) if column == "label" else (0, 1)
        return bool(filled) and all(c in FLAGS or number_in(c) in allowed for c in filled)
    if column == "sample":
        return bool(filled) and all(cell.isdecimal() for cell in filled)
    return bool(filled) and all(number_in(cell) is not None for cell in filled)


def names_start(cells: list[str], columns: Mapping[str, int]) -> bool:
    """Return whether a row has a word such as "start" where its pass or its sample belongs."""
    return any(START.fullmatch(cells[columns[c]].lower()) for c in COUNTS if c in columns)
