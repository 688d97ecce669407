"""Reading a table of training steps as a person fills it in: with a start row, words and blanks."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from ...data.cells import FLAGS
from .bare import BareOptions, BareTable, Line, is_word
from .header import PLACES
from .numerals import number_in
from .table import Row, TraceTable
from .text import TraceText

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


class HandTable(BareTable):
    """A user's table of training steps, printed by a program or filled in by hand.

    A blank weight is unchanged, and a blank pass is the one above. Other blanks are not checked.
    `key` is the answer key, if there is one, and gives the start weights if this table has none.
    `by_hand` is whether the table has anything that a program would not have printed.
    """

    def __init__(self, text: TraceText, options: BareOptions, key: TraceTable | None) -> None:
        self._key, self.by_hand = key, False
        self._start_lines: list[Line] = []
        super().__init__(text, options, key.weight_format if key else None)
        for column in ("label", "score"):
            k = self.columns.get(column)
            if k is not None and not all(cells[k] for _, cells in self._lines if k < len(cells)):
                self.unread[column] = "where it is blank"
        self.starts: dict[int | None, Row] = {}
        for number, cells in self._start_lines:
            self.text.line = number
            unit = cells[self.columns["unit"]] if "unit" in self.columns else ""
            weights = {j: self._value(f"w{j}", cells[k]) for j, k in self.weights.items()}
            row = Row(self.text.line, {}, None, weights)
            self.starts[self._mark("unit", unit) if unit else None] = row

    def start_row(self, unit: int) -> Row | None:
        return self.starts.get(unit) or self.starts.get(None)

    def start(self, unit: int) -> dict[int, Decimal]:
        row = self.start_row(unit)
        return row.weights if row else super().start(unit)

    def _rows_among(self, lines: list[Line]) -> list[Line]:
        lines = [(number, self._full_width(cells)) for number, cells in lines]
        self._adopt_columns([cells for _, cells in lines if self._is_full(cells)])
        rows: list[Line] = []
        for number, written in lines:
            cells = self._plain(written)
            if not rows and self._is_start(cells, lines):
                self._start_lines.append((number, cells))
                self.by_hand = True
            elif self._is_text(cells):
                self.messages.append(number)
            else:
                self.by_hand |= cells != written or self._looks_handwritten(cells)
                rows.append((number, cells))
        return self._without_unused(self._with_places(rows))

    def _is_full(self, cells: list[str]) -> bool:
        """Return whether a line has a cell for every column."""
        return len(cells) == len(self.text.header.names)

    def _full_width(self, cells: list[str]) -> list[str]:
        """Pad a row that has too few cells with blank ones, if it is clear which are missing."""
        # A row may end where its weights would begin, and the row for the start may have only
        # weights.
        width, positions = len(self.text.header.names), sorted(self.weights.values())
        if len(cells) == 1 + len(positions) < width and START.fullmatch(cells[0].lower()):
            placed = dict(zip(positions, cells[1:], strict=True))
            return [placed.get(k, "" if k else cells[0]) for k in range(width)]
        ends_early = self.text.header.separator != " " and len(cells) <= min(positions, default=0)
        return cells + [""] * (width - len(cells)) if ends_early else cells

    def _adopt_columns(self, rows: list[list[str]]) -> None:
        """Work out what columns with ambiguous headings hold, by looking at their cells.

        For example, a column headed "net" is taken for the score if it holds numbers. Input columns
        that do not hold numbers are ignored from here on.
        """
        names = self.text.header.names
        if not self.unread and not self.inputs:
            return
        rows = [row for row in rows if not self._is_text(self._plain(row))]
        for column, others in LIKELY_NAMES.items():
            # Beside an x, y is a coordinate.
            name = next((n for n in others if n in names and (n != "y" or "x" not in names)), None)
            if name and column not in self.columns:
                k = names.index(name)
                if reads_as(column, [row[k] for row in rows]):
                    self.columns[column] = k
                    self.known.add(k)
                    del self.unread[name]
        inputs = [row[k] for row in rows for k in self.inputs.values()]
        if any(inputs) and not reads_as("input", inputs):
            self._drop_inputs("they are not numbers")

    def _plain(self, cells: list[str]) -> list[str]:
        """Rewrite a row's handwritten cells as plain numbers, such as 1/2 as 0.5 and P1 as 1."""
        if not self._is_full(cells):
            return cells
        named = {k: column for column, k in self.columns.items()}
        return [plain(named.get(k, ""), c) if k in self.known else c for k, c in enumerate(cells)]

    def _is_start(self, cells: list[str], lines: list[Line]) -> bool:
        """Return whether a row shows the weights before training, rather than a training step."""
        # Such a row has weights, and names no sample. A sample 0 also marks the start, unless the
        # table counts from 0.
        weights = [cells[k] for k in self.weights.values()] if self._is_full(cells) else []
        if not any(weights) or any(map(is_word, weights)):
            return False
        if names_start(cells, self.columns):
            return True
        if "sample" not in self.columns:
            return False
        sample = cells[self.columns["sample"]]
        if sample != "0" or self.options.from_zero:
            return not sample
        # If other rows have a 0 too, the table counts from 0, and this row is a sample.
        places = [self.columns[c] for c in ("pass", "sample") if c in self.columns]
        full = (row for _, row in lines if self._is_full(row))
        return sum(any(row[k] == "0" for k in places) for row in full) == 1

    def _is_text(self, cells: list[str]) -> bool:
        """Return whether a line is a message or a remark, even if padded with blank cells."""
        filled = [cell for cell in cells if cell]
        return (len(filled) == 1 and is_word(filled[0])) or self._is_message(cells)

    def _looks_handwritten(self, cells: list[str]) -> bool:
        """Return whether a row has a blank, a yes or a no, which a program seldom prints."""
        known = [cells[k].lower() for k in self.known if k < len(cells)]
        return any(cell in ("", "yes", "no", "y", "n") for cell in known)

    def _with_places(self, rows: list[Line]) -> list[Line]:
        """Fill in each blank pass number from the row above.

        If a sample has a row for each class, blank sample numbers are filled in too. A row that
        holds only a pass is a heading, and is dropped.
        """
        repeated = ["pass", "sample"] if "unit" in self.columns else ["pass"]
        above = {self.columns[c]: "" for c in repeated if c in self.columns}
        if "pass" in self.columns:
            above[self.columns["pass"]] = "0" if self.options.from_zero else "1"
        filled = []
        for number, cells in rows:
            written = [k for k, cell in enumerate(cells) if cell]
            is_heading = self._is_full(cells) and written == [self.columns.get("pass")]
            if self._is_full(cells):
                above = {k: cells[k] or cell for k, cell in above.items()}
                cells = [above.get(k, cell) for k, cell in enumerate(cells)]
            if not is_heading:
                filled.append((number, cells))
        return filled

    def _without_unused(self, rows: list[Line]) -> list[Line]:
        """Drop the rows at the end of a handed-out table in which the student wrote no answer."""
        working = [self.columns[c] for c in ("score", "corrected") if c in self.columns]
        answers = [*working, *self.weights.values()]
        while working and rows:
            _, last = rows[-1]
            if not self._is_full(last) or any(last[k] for k in answers):
                break
            rows.pop()
        return rows

    def __iter__(self) -> Iterator[Row]:
        latest: dict[int, dict[int, Decimal]] = {}
        for number, cells in self._lines:
            self.text.line = number
            self._check_width(cells)
            marks = {
                column: self._mark(column, cells[k])
                for column, k in self.columns.items()
                if column != "score" and (cells[k] or column in PLACES)
            }
            unit = marks.get("unit", 1)
            before = latest.get(unit) or self._first_weights(unit)
            latest[unit] = weights = {
                j: self._value(f"w{j}", cells[k]) if cells[k] else before[j]
                for j, k in self.weights.items()
            }
            if "corrected" in self.columns:
                marks.setdefault("corrected", int(weights != before))
            score = cells[self.columns["score"]] if "score" in self.columns else ""
            inputs = {
                j: x for j, k in self.inputs.items() if (x := number_in(cells[k])) is not None
            }
            value = self._value("score", score) if score else None
            yield Row(self.text.line, marks, value, weights, inputs)

    def _first_weights(self, unit: int) -> dict[int, Decimal]:
        """Return perceptron `unit`'s start weights: from this table, or else the answer key."""
        key = self._key
        from_key = key and not self.start_row(unit) and unit <= key.count("response-units", 1)
        start = key.start(unit) if key and from_key else self.start(unit)
        return {j: start.get(j, Decimal(0)) for j in self.weights}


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
