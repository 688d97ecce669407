"""Comparing two tables of training steps row by row, when both number their samples.

One table may list only corrections, while the other also lists samples that needed none. Such an
extra row must come in its proper place, and show the weights that the other table has there.
"""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal

from .closeness import Closeness
from .header import PLACES
from .numerals import exact
from .result import NotCompared, TraceDiff, TraceDifference, value_text
from .table import MOST_COUNT, Row, TraceTable

OTHER_ARITHMETIC = "the two differ in arithmetic"


def diff_by_samples(a: TraceTable, b: TraceTable, closeness: Closeness) -> TraceDiff:
    """Compare two tables that both have a column `sample`, and return their first difference."""
    comparison = _RowComparison(a, b, closeness)
    found = comparison.first_difference()
    for side in comparison.sides:  # read to the end, so that a file that is cut short is refused
        for _ in side.rows:
            pass
    compared = list(comparison.places)
    if comparison.inputs:
        compared.append("inputs")
    compared += comparison.marks
    if comparison.scores:
        compared.append("score")
    if comparison.same_values and comparison.indices:
        compared.append("weights")
    notes = [
        f"{table.name} has no weights and no column corrected, so each row counts as a correction."
        for table in (a, b)
        if found and not table.weights and "corrected" not in table.columns
    ]
    drift = min(float(comparison.drift), 1e308)  # JSON has no infinity
    left_out = tuple(comparison.not_compared())
    names = a.name, b.name
    agreed = comparison.agreed
    return TraceDiff(names, tuple(compared), agreed, found, drift, tuple(notes), left_out)


def same_arithmetic(a: TraceTable, b: TraceTable) -> bool:
    """Return whether two tables use the same arithmetic, so that their values must be equal.

    A user's table is assumed to match the other, unless one holds fixed-point integers and the
    other floats.
    """
    if a.is_ours and b.is_ours:
        keys = "input-format", "weight-format"
        stated = [key for key in keys if key in a.settings and key in b.settings]
        return a.is_float == b.is_float and all(a.format(key) == b.format(key) for key in stated)
    return not ((a.raw_format or b.raw_format) and (a.is_float or b.is_float))


class _Cursor:
    """A position in one of the two tables being compared. `row` is the current row, or None.

    `latest` holds the last row read for each class's perceptron. `states_corrections` is whether
    the table says which rows are corrections. If not, that must be told from its weights.
    """

    def __init__(self, table: TraceTable) -> None:
        self.table, self.rows = table, table.rows()
        self.row = next(self.rows, None)
        self.latest: dict[int, Row] = {}
        self.last_correction: Row | None = None
        self.last_unmatched: Row | None = None
        self.start_unknown = False
        self.states_corrections = table.is_ours or "corrected" in table.columns or not table.weights

    def advance(self, unit: int) -> None:
        """Move on to the next row, and keep the current one as the latest for perceptron `unit`."""
        assert self.row
        self.latest[unit], self.row = self.row, next(self.rows, None)


class _RowComparison:
    """A row-by-row comparison of two tables of training steps, up to their first difference.

    `key` is whichever of the two serves as the answer key. `same_values` is whether their weights
    and scores must be equal, and `marks` names the label and flag columns that must be.
    """

    def __init__(self, a: TraceTable, b: TraceTable, closeness: Closeness) -> None:
        self.sides, self.closeness = (_Cursor(a), _Cursor(b)), closeness
        self.key = b if b.is_ours and not a.is_ours else a
        self.order = self.key.settings.get("order")
        self.agreed, self.drift = 0, Decimal(0)

        self.shared = a.columns.keys() & b.columns.keys()
        alike = same_arithmetic(a, b)
        self.same_values = alike or closeness.tolerance is not None
        self.places = [column for column in PLACES if column in self.shared]
        flags = ["label", "overflow"] if alike else ["label"]
        self.marks = [column for column in flags if column in self.shared]
        self.scores = self.same_values and "score" in self.shared
        self.inputs = sorted(a.inputs.keys() & b.inputs.keys()) if self.same_values else []
        self.indices = sorted(a.weights.keys() & b.weights.keys())

    def first_difference(self) -> TraceDifference | None:
        """Return the first difference between the two tables, or None if they agree.

        Rows for the same sample are compared. A row that only one table has must not be a
        correction.
        """
        a, b = self.sides
        missed = None  # a row that left the weights alone where the other table corrects
        while a.row or b.row:
            uncorrected = [side for side in self.sides if side.row and not self._corrects(side)]
            if a.row and b.row and self._place(a.row) == self._place(b.row):
                found = self._compare(a.row, b.row, corrected=len(uncorrected) < 2)
                lone = uncorrected[0] if len(uncorrected) == 1 else None
                if lone is None or self._may_hide_a_correction(lone, a.row, b.row):
                    if found:
                        return found
                    self._take_both(corrected=len(uncorrected) < 2)
                    missed = None
                    continue
                shows_in_values = found and not lone.states_corrections
                missed = found if shows_in_values else self._different_corrections()
            if not uncorrected:
                return missed or self._different_corrections()
            side = min(uncorrected, key=lambda side: self._when(side.row))
            if found := self._check_uncorrected(side):
                return missed or found
        return None

    def _unit(self, row: Row) -> int:
        """Return the number of the perceptron that a row is for, as each class may have its own.

        It is 1 unless both tables have a column "unit".
        """
        return row.marks["unit"] if "unit" in self.places else 1

    def _place(self, row: Row) -> list[int]:
        """Return a row's pass, sample and perceptron numbers, where both tables have them."""
        return [row.marks[column] for column in self.places]

    def _when(self, row: Row | None) -> list[int]:
        """Return a sort key that puts rows in the order of training, forward or reversed."""
        assert row
        direction = -1 if self.order == "reversed" else 1
        return [row.marks[c] * (direction if c == "sample" else 1) for c in self.places]

    def _other(self, side: _Cursor) -> _Cursor:
        first, second = self.sides
        return second if side is first else first

    def _corrects(self, side: _Cursor) -> bool:
        """Return whether a table's current row is a correction, by its flag or its weights."""
        assert side.row
        if side.states_corrections:
            return bool(side.row.marks.get("corrected", 1))
        return self._moves(side)

    def _moves(self, side: _Cursor) -> bool:
        """Return whether a table's current row changes the weights."""
        row, table = side.row, side.table
        assert row
        if before := side.latest.get(self._unit(row)):
            return any(row.weights[j] != before.weights[j] for j in self.indices or row.weights)
        start = self.key.start(self._unit(row))
        if form := table.raw_format:
            start = {j: exact(form.nearest(float(w)), form) for j, w in start.items()}
        first = Row(0, {}, None, start)
        return bool(self._unequal_weight(*self._in_order(side, row, first)))

    def _may_hide_a_correction(self, uncorrected: _Cursor, x: Row, y: Row) -> bool:
        """Return whether a row with unchanged weights could be a correction too small to see.

        That happens if the weights are saturated, or are written with few digits. `x` and `y` are
        the two tables' rows for one sample, and `uncorrected` is the table whose weights stayed.
        """
        if uncorrected.states_corrections:
            return False
        return not self._unequal_weight(x, y) or not self._moves(self._other(uncorrected))

    def _in_order(self, side: _Cursor, own: Row, other: Row) -> tuple[Row, Row]:
        """Put two rows in order: the first table's row, and then the second table's.

        `own` is from the table that `side` reads, and `other` stands for the other table.
        """
        return (own, other) if side is self.sides[0] else (other, own)

    def _unequal_weight(self, x: Row, y: Row) -> tuple[str, Decimal, Decimal] | None:
        """Return the name and both values of the first weight in which two rows differ, or None."""
        for j in self.indices:
            if self.closeness.apart(f"w{j}", x.weights[j], y.weights[j]):
                return f"w{j}", x.weights[j], y.weights[j]
        return None

    def _unequal_fields(
        self, x: Row, y: Row
    ) -> Iterator[tuple[str, Decimal | int | None, Decimal | int | None]]:
        """Yield the name and both values of each field in which two rows differ.

        Inputs come first, then the score and the weights, so that a cause comes before its effects.
        """

        def marks(column: str) -> Iterator[tuple[str, int, int]]:
            p, q = x.marks.get(column), y.marks.get(column)
            if column in self.marks and p is not None and q is not None and p != q:
                yield column, p, q

        for j in self.inputs:
            p, q = x.inputs.get(j), y.inputs.get(j)
            if p is not None and q is not None and self.closeness.inputs_apart(p, q):
                yield f"x{j}", p, q
        yield from marks("label")
        both_scored = self.scores and x.score is not None and y.score is not None
        if both_scored and self.closeness.apart("score", x.score, y.score):
            yield "score", x.score, y.score
        if self.same_values and (weight := self._unequal_weight(x, y)):
            yield weight
        yield from marks("overflow")

    def _compare(self, x: Row, y: Row, *, corrected: bool = True) -> TraceDifference | None:
        """Return the first difference between a row of each table, or None if they agree."""
        for field, p, q in self._unequal_fields(x, y):
            place = x.marks.get("pass", y.marks.get("pass")), x.marks["sample"]
            lines = [f"line {row.line}" if row.line else "its start" for row in (x, y)]
            values = value_text(p), value_text(q)
            return TraceDifference(
                self.agreed + corrected, *place, field, values, (lines[0], lines[1])
            )
        return None

    def _take_both(self, *, corrected: bool) -> None:
        """Accept the current rows of both tables as equal, and move on in both."""
        a, b = self.sides
        assert a.row and b.row
        gaps = (abs(a.row.weights[j] - b.row.weights[j]) for j in self.indices)
        self.drift = max([self.drift, *gaps])
        self.agreed += corrected
        unit = self._unit(a.row)
        for side in self.sides:
            side.last_correction = side.row if corrected else side.last_correction
            side.advance(unit)

    def _check_uncorrected(self, side: _Cursor) -> TraceDifference | None:
        """Check a row that makes no correction, and that the other table therefore leaves out.

        Its weights must equal the other table's latest. Return the difference found, or None.
        """
        other, row = self._other(side), side.row
        assert row
        if not self._lies_between(other.last_correction, row, other.row):
            return self._different_corrections()
        unit = self._unit(row)
        standing = other.latest.get(unit)
        if standing is None and other.table.start_row(unit):
            standing = Row(0, {}, None, other.table.start(unit))
        if standing is None:
            standing, side.start_unknown = row, True
        wanted = Row(standing.line, row.marks | {"overflow": 0}, row.score, standing.weights)
        found = self._compare(*self._in_order(side, row, wanted), corrected=False)
        side.last_unmatched = row
        side.advance(unit)
        return found

    def _lies_between(self, before: Row | None, row: Row, after: Row | None) -> bool:
        """Return whether `row` comes between the rows `before` and `after` in training order."""
        if row.marks["sample"] > self.key.count("samples", MOST_COUNT):
            return False
        if "pass" not in self.places:
            return True
        known = len(self.places) if self.order in ("given", "reversed") else 1
        times = [self._when(one)[:known] for one in (before, row, after) if one]
        return times == sorted(times)

    def _different_corrections(self) -> TraceDifference:
        """Describe the difference when the next correction is on another sample in each table."""
        said, lines, rows = [], [], []
        for side in self.sides:
            if side.row is None:
                said.append("nothing")
                lines.append("its end")
                continue
            uncorrected = not self._corrects(side)
            place = ", ".join(f"{c} {side.row.marks[c]}" for c in self.places)
            said.append(f"{place}, with no correction" if uncorrected else place)
            lines.append(f"line {side.row.line}")
            rows.append((uncorrected, self._when(side.row), side.row.marks))
        marks = min(rows, key=lambda row: row[:2])[2]
        return TraceDifference(
            self.agreed + 1,
            marks.get("pass"),
            marks["sample"],
            "correction",
            (said[0], said[1]),
            (lines[0], lines[1]),
        )

    def not_compared(self) -> Iterator[NotCompared]:
        """List the columns of either table that were not compared, each with the reason."""
        for side, other in self.sides, self.sides[::-1]:
            reasons = self._without_a_row(side, other.table)
            reasons |= self._without_a_column(side.table, other.table)
            if side.table is not self.key:
                reasons |= self._in_other_arithmetic()
            for column, reason in reasons.items():
                yield NotCompared(side.table.name, column, reason)

    def _without_a_row(self, side: _Cursor, other: TraceTable) -> dict[str, str]:
        """Return the columns that went unchecked because the `other` table has fewer rows.

        Each column's name maps to a reason to show to the user.
        """
        if side.last_unmatched is None:
            return {}
        columns: list[str] = [column for column in ("label", "score") if column in self.shared]
        reasons = dict.fromkeys(columns, f"in rows with no correction, which {other.name} lacks")
        limit = other.count("max-passes", MOST_COUNT)
        if side.last_unmatched.marks.get("pass", 1) > limit:
            reasons["pass"] = f"past {limit}, where {other.name} stops"
        if side.start_unknown:
            reasons["weights"] = f"before the first correction, as {other.name} gives no start"
        return reasons

    def _without_a_column(self, table: TraceTable, other: TraceTable) -> dict[str, str]:
        """Return the columns that only `table` has, each with a note that `other` lacks it."""
        columns = [f"w{j}" for j in sorted(table.weights.keys() - other.weights.keys())]
        if not table.is_ours:
            columns += [f"x{j}" for j in table.inputs if j not in other.inputs]
            columns += [c for c in table.columns if c not in self.shared and c != "corrected"]
        return dict.fromkeys(columns, f"{other.name} has no such column")

    def _in_other_arithmetic(self) -> dict[str, str]:
        """Return the columns that went unchecked because the two tables use different arithmetic.

        For example, one may be in floats and one in fixed point. Each column maps to a reason.
        """
        reasons = {}
        if not self.same_values:
            columns = [*self.shared & {"score"}, *(f"w{j}" for j in self.indices)]
            reasons = dict.fromkeys(columns, f"{OTHER_ARITHMETIC}; give `tolerance`")
        if "overflow" in self.shared and "overflow" not in self.marks:
            reasons["overflow"] = OTHER_ARITHMETIC
        return reasons
