"""Which column of a user's table holds what, and what the words that people write there mean."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection
from fractions import Fraction
from functools import lru_cache

from ...data.cells import FLAGS
from ..words import number_in

PLACES = "pass", "sample", "unit"
MARKS = *PLACES, "label", "prediction", "error", "corrected", "overflow"
"""These columns hold counts, classes and flags. The others hold scores, weights and inputs."""
OTHER_NAMES = {
    "epoch": "pass",
    "bias": "w0",
    "target": "label",
    **dict.fromkeys(("pred", "predicted", "y_pred", "ypred", "yhat", "y_hat", "ŷ"), "prediction"),
}
LIKELY_NAMES = {
    "sample": ("point", "pattern", "example"),
    "label": ("t", "d", "yd", "y_d", "y_true", "desired", "expected", "class", "y"),
    "score": ("net", "sum", "w·x", "w.x", "w*x", "weighted sum", "activation"),
    "prediction": ("output", "out", "o", "guess", "answer", "actual", "y_out", "y"),
    "error": ("e", "err", "error"),
    "corrected": ("mistake", "misclassified", "wrong", "update", "updated", "correction", "action"),
}
"""People also give our columns these names. Each is ambiguous, and counts only if its cells fit."""
AS_ABOVE = {"-", "--", "\u2013", "\u2014", '"', "''", "\u3003", "same", "unchanged", "no change"}
"""People write these dashes, ditto marks and words for "the same as in the row above"."""
_SIGNS = {"+": "1", "positive": "1", "-": "-1", "\u2212": "-1", "negative": "-1"}
WORDS = {
    "label": _SIGNS,
    "prediction": _SIGNS,
    "corrected": {"add": "1", "subtract": "1", "keep": "0", "none": "0", "no change": "0"},
}
ALLOWED = {
    **dict.fromkeys(("label", "prediction"), (-1, 0, 1)),
    **dict.fromkeys(("corrected", "overflow"), (0, 1)),
    "error": (-2, -1, 0, 1, 2),
}
COUNTS = {
    "pass": re.compile(r"(?:pass|epoch) ?([0-9]+)"),
    "sample": re.compile(r"(?:p|s|x|point|pattern|sample|example)[ _]?([0-9]+)"),
}
START = re.compile(r"(start|init|initial|initially|begin)( weights)?:?", re.IGNORECASE)
FINAL = re.compile(r"(final|answer|result)( weights| w)? ?[:=]?", re.IGNORECASE)
CLOSING = re.compile(r"(^|\W*[ (])(converge[ds]?|done|finished|stop|end)\W*$", re.IGNORECASE)
"""People write these words in any cell at which training ends. They say nothing about its value."""
TICKS = set("x\u00d7\u221a\u2611\u2612\u2705\u2713\u2714\u2715\u2717\u2718\u274c")
"""These are ticks and crosses. Under "corrected", some people mean yes by each, and others no."""
_NUMBERED = re.compile(r"(w|x)(?:eights?)?[_ \[(]?([0-9]{1,6})[\])]?")
_TRIMMINGS = re.compile(r"^new (?=w|b)|\?$| \((?:bias|b|w0|y/n|yes/no)\)$")
_FRACTION = re.compile(r"([+-]?)(?:([0-9]{1,15}) )?([0-9]{1,15}/[1-9][0-9]{0,14})")
_ONE_CHARACTER_FRACTION = re.compile("(?<=[0-9])(?=[\u00bc-\u00be\u2150-\u215e])")


def our_names(headings: list[str]) -> list[str]:
    """Return our spelling of each heading: w1 for "Weight[1]", and pass for "epoch"."""
    names = []
    for heading in headings:
        name = _TRIMMINGS.sub("", unicodedata.normalize("NFKC", heading).lower())
        found = _NUMBERED.fullmatch(name)
        names.append(f"{found[1]}{int(found[2])}" if found else OTHER_NAMES.get(name, name))
    if "w0" not in names and "a" not in names:  # beside an a, b is a gate's second input
        names = ["w0" if name == "b" else name for name in names]
    return names


def names_steps(headings: list[str]) -> bool:
    """Return whether these are the headings of a table of training steps."""
    names = set(our_names(headings))
    has_result = not names.isdisjoint(("score", "prediction", "corrected"))
    return "w1" in names or {"pass", "sample"} <= names or ("x1" in names and has_result)


def certain_columns(names: list[str]) -> dict[str, int]:
    """Return the position of each column whose name is one of ours, by its field."""
    fields = {*MARKS, "score"} - {"error"}
    return {name: k for k, name in enumerate(names) if name in fields or _NUMBERED.fullmatch(name)}


def all_columns(names: list[str], rows: Collection[list[str]]) -> dict[str, int]:
    """Return the position of each column that can be read, by its field.

    One with an ambiguous name counts if its cells in `rows` fit: "net", if it holds numbers.
    """
    columns = certain_columns(names)
    for field, others in LIKELY_NAMES.items():
        for k in (names.index(name) for name in others if name in names):
            is_coordinate = names[k] == "y" and "x" in names
            is_free = field not in columns and k not in columns.values() and not is_coordinate
            if is_free and _reads_as(field, {row[k] for row in rows}):
                columns[field] = k
    return columns


def _reads_as(field: str, cells: Collection[str]) -> bool:
    """Return whether all of these cells make sense as values of `field`, such as "label"."""
    named = {cell for cell in cells if START.fullmatch(cell) or FINAL.fullmatch(cell)}
    filled = {plain_cell(field, cell) for cell in cells if cell not in named} - {""}
    if field == "corrected":
        filled = {"1" if cell in TICKS else cell for cell in filled}
    if field in ALLOWED:
        return bool(filled) and all(number_in(cell) in ALLOWED[field] for cell in filled)
    if field == "sample":
        return bool(filled) and all(cell.isdecimal() for cell in filled)
    return bool(filled) and all(number_in(cell) is not None for cell in filled)


@lru_cache(maxsize=4096)  # cells recur from row to row
def plain_cell(field: str, cell: str) -> str:
    """Rewrite a cell as a program would print it: P1 as 1, 1 1/2 as 1.5, a ditto as a blank.

    Of a sum that is worked out, such as -1-6+4=-3, only the result is kept.
    """
    word = unicodedata.normalize("NFKC", _ONE_CHARACTER_FRACTION.sub(" ", cell)).lower()
    word = word.removesuffix("\N{VARIATION SELECTOR-16}")  # which a phone puts after a tick
    if word in WORDS.get(field, ()):
        return WORDS[field][word]
    if field in ALLOWED and word in FLAGS:
        return f"{FLAGS[word]:.0f}"
    if field == "corrected" and word in TICKS:
        return word
    if word in AS_ABOVE:
        return ""
    if field in COUNTS:
        count = COUNTS[field].fullmatch(word)
        return count[1] if count else cell
    working, _, result = cell.rpartition("=")
    if re.search("[0-9]", working) and result.strip():
        return plain_cell(field, result.strip())
    signed = re.sub("^[\u2013\u2212]", "-", word)  # as a word processor writes a minus
    if fraction := _FRACTION.fullmatch(signed.replace("\N{FRACTION SLASH}", "/")):
        sign, whole, part = fraction.groups()
        return f"{sign}{float(int(whole or 0) + Fraction(part)):.15g}"
    return signed if cell.startswith("\u2013") else cell
