"""Deciding whether two traces' values count as equal, though one may be rounded for print."""

from __future__ import annotations

from collections import defaultdict
from decimal import Decimal
from fractions import Fraction

from perceptron_model.formats import Format

from .bare import BareTable
from .numerals import number_in, score_grid
from .table import TraceTable
from .waves import Wave

FLOAT_NOISE = Fraction(1, 10**12)
"""Floats that are added in another order differ by less than this share of their size."""


class Precision:
    """The precision to which a table's weights or scores are written, to allow for rounding.

    The numbers in `cells` count as unrounded if all are integers, or if the fixed-point format
    `grid` holds all of them exactly.
    """

    def __init__(self, cells: set[str], grid: Format | None) -> None:
        values = [value for value in map(number_in, cells) if value is not None]
        self.finest = min(map(_last_place, values), default=0)
        on_grid = grid and all((Fraction(v) * grid.one).denominator == 1 for v in values)
        self.exact = bool(on_grid) or all(_is_whole(value) for value in values)

    def slack(self, value: Decimal) -> Fraction:
        """Return the largest rounding error that a written number may have: 0.005 for 0.25."""
        if self.exact:
            return Fraction(0)
        # A 1 among numbers such as 0.25 stands for 1.00.
        return Fraction(10) ** (self.finest if _is_whole(value) else _last_place(value)) / 2


def _last_place(value: Decimal) -> int:
    """Return the power of ten of a number's last written digit: -2 for 0.25."""
    return int(value.as_tuple().exponent)


def _is_whole(value: Decimal) -> bool:
    """Return whether a number is written like 12 or 1e3, and so shows no sign of rounding."""
    return _last_place(value) == 0 or (_last_place(value) > 0 and len(value.as_tuple().digits) == 1)


def _digits(source: TraceTable | Wave, other: TraceTable | Wave, *, score: bool) -> Precision:
    """Return the precision to which the weights in `source`, or its scores, are written.

    Only decimals in a user's table may have been rounded. All other values count as exact.
    """
    if not isinstance(source, BareTable) or source.raw_format:
        return Precision(set(), None)
    grid = other.weight_format
    if not score:
        return Precision(source.written(source.weights.values()), grid)
    inputs = other.format("input-format") if isinstance(other, TraceTable) else None
    grid = score_grid(grid, inputs) if grid and inputs else None
    return Precision(source.written(k for c, k in source.columns.items() if c == "score"), grid)


def _input_step(source: TraceTable | Wave) -> Fraction:
    """Return the smallest step of a trace's input format, or 0 if it states none."""
    form = source.format("input-format") if isinstance(source, TraceTable) else None
    return form.value(1) if form else Fraction(0)


class Closeness:
    """Decides whether numbers from two records of training are close enough to count as equal.

    They must agree to within `tolerance` or, without one, to as many digits as were written.
    `rounded` becomes true once two numbers have agreed only thanks to such rounding.
    """

    def __init__(self, a: TraceTable | Wave, b: TraceTable | Wave, tolerance: float | None) -> None:
        self.tolerance = None if tolerance is None else Fraction(repr(float(tolerance)))
        self.rounded = False
        self._sources = a, b
        self._input_step = max(_input_step(a), _input_step(b))
        self._weights = _digits(a, b, score=False), _digits(b, a, score=False)
        self._scores = _digits(a, b, score=True), _digits(b, a, score=True)
        self._noisy = any(
            isinstance(key, TraceTable) and key.is_float and isinstance(table, BareTable)
            for key, table in ((a, b), (b, a))
        )
        self._largest: dict[str, Decimal] = defaultdict(Decimal)

    def apart(self, field: str, a: Decimal | None, b: Decimal | None) -> bool:
        """Return whether two scores or weights differ. None, for unknown bits, differs from all."""
        if a is None or b is None:
            return True
        if self._noisy:
            self._largest[field] = max(self._largest[field], min(abs(a), abs(b)))
        if a == b:
            return False
        gap = abs(Fraction(a) - Fraction(b))
        if self.tolerance is not None:
            return gap > self.tolerance
        noise = self._noise(field)
        in_a, in_b = self._scores if field == "score" else self._weights
        if gap > noise + max(in_a.slack(a), in_b.slack(b)):
            return True
        self.rounded |= gap > noise
        return False

    def slack(self, source: TraceTable, field: str, value: Decimal) -> Fraction:
        """Return how far a score or a weight, as written, may lie from its true value."""
        if self.tolerance is not None:
            return self.tolerance
        digits = self._scores if field == "score" else self._weights
        return digits[self._sources.index(source)].slack(value)

    def input_slack(self, value: Decimal) -> Fraction:
        """Return how far a written input may lie from the input that was used.

        It may be shown with few digits, or as it was before it was rounded to the input format.
        """
        rounded = Fraction(0) if value == int(value) else Fraction(10) ** _last_place(value) / 2
        return max(self.tolerance or Fraction(0), rounded + self._input_step / 2)

    def inputs_apart(self, a: Decimal, b: Decimal) -> bool:
        """Return whether two inputs differ by more than rounding to fewer digits would explain."""
        shorter = max(a, b, key=lambda value: _last_place(value.normalize()))
        return a != b and abs(Fraction(a) - Fraction(b)) > self.input_slack(shorter)

    def _noise(self, field: str) -> Fraction:
        """Return how much floating-point rounding error to allow in the score or weight `field`."""
        # It is in proportion to the largest value so far, not to the current one. Large terms that
        # cancel to nearly 0 still leave their rounding errors behind.
        terms = self._largest.values() if field == "score" else [self._largest[field]]
        return FLOAT_NOISE * Fraction(max(terms, default=0))
