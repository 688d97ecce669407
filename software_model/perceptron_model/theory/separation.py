"""Decides whether a line separates the samples, with a proof either way.

Multiply each sample by its label. By Gordan's theorem, either some line scores all of these above
0, or positive multiples of some of them add up to zero, but never both. Floating-point solvers only
suggest which. The answer is always checked in exact arithmetic.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

import numpy as np

from ..errors import GoalError
from ..formats import Array
from .points import Points

Line = tuple[Fraction, ...]
"""A line, as its exact weights with the bias first."""

EXACT_ALONE_UP_TO = 8
"""With this few inputs the exact simplex is quick without a hint from floating point."""
PLAIN_SOLVER_UP_TO = 10_000
"""With this few values the plain least squares are done before SciPy would have loaded."""
EXACT_SIMPLEX_UP_TO = 100
TWINS_UP_TO = 20_000


@dataclass(frozen=True)
class Certificate:
    """A proof that no line separates the classes.

    Each of the `samples`, counted from 1, needs label * score > 0. Multiply those inequalities by
    the `multipliers` and add them up: the weights cancel, which leaves the impossible 0 > 0.
    """

    samples: tuple[int, ...]
    multipliers: tuple[int, ...]

    def summary(self) -> dict[str, object]:
        """Convert the proof for JSON. Multipliers are text, as they can be huge."""
        return {"samples": self.samples, "multipliers": [str(Decimal(m)) for m in self.multipliers]}

    def holds(self, points: Points) -> bool:
        """Check, in exact arithmetic, that this really proves that no line separates `points`."""
        table, _ = points.integers([sample - 1 for sample in self.samples])
        sums = np.array(self.multipliers, dtype=object) @ table
        return min(self.multipliers) > 0 and not any(sums)


def separate(points: Points) -> Line | Certificate:
    """Find a line with every sample strictly on its own side, or the proof that there is none."""
    found = _separate(points)
    if isinstance(found, Certificate) or points.bias_input:
        return found
    return Fraction(0), *found[1:]  # a bias that weighs nothing may have come out as anything


def _separate(points: Points) -> Line | Certificate:
    if twins := _twins(points):
        return twins
    inputs = points.x.shape[1]
    rows = [int(points.labels.argmin()), int(points.labels.argmax())]
    if inputs > EXACT_ALONE_UP_TO:
        line, rows = _suggest(points)
        if line and not points.wrong(line, 1):
            return line
        if certificate := _cancelling(points, rows):
            return certificate
    if inputs > EXACT_SIMPLEX_UP_TO:
        raise GoalError(
            "The classes come too close for float64 to tell whether a line separates them, and "
            f"exact search stops at {EXACT_SIMPLEX_UP_TO} inputs. Use `drop` on some columns."
        )
    while True:  # settle a few samples exactly, then take in those that their line gets wrong
        found = _simplex(points, sorted(set(rows)))
        if isinstance(found, Certificate):
            return found
        more = points.wrong(found, inputs + 2)
        if not more:
            return found
        rows += more


def _twins(points: Points) -> Certificate | None:
    """Look for a point that is in both classes, which proves that no line separates them."""
    seen: dict[bytes, int] = {}
    for row, values in enumerate(points.x[:TWINS_UP_TO] + 0.0):
        first = seen.setdefault(values.tobytes(), row)
        if points.labels[first] != points.labels[row]:
            return Certificate((first + 1, row + 1), (1, 1))
    return None


def nearest_to_origin(signed: Array) -> tuple[Array | None, list[int]]:
    """Find the shortest weights w that score every row of `signed` at least 1.

    A row is a sample times its label. Return w, or None if there is none, and the rows that decide
    the answer.

    The method is Lawson and Hanson's non-negative least squares. It solves for a few rows, adds
    those that the answer gets most wrong, and repeats until none is wrong.
    """
    if signed.size <= PLAIN_SOLVER_UP_TO:
        from .least_squares import nnls
    else:
        from scipy.optimize import nnls  # type: ignore[no-redef]

    count, width = signed.shape
    batch = max(200, width)
    working = np.unique(np.linspace(0, count - 1, 2 * batch).astype(np.int64))
    target = np.append(np.zeros(width), 1.0)
    while True:
        matrix = np.vstack([signed[working].T, np.ones(len(working))])
        amounts, residual = nnls(matrix, target, maxiter=100 * len(working))
        support = working[amounts > 1e-13 * amounts.max()]
        if residual < 1e-12:
            return None, support.tolist()
        # The sum of the rows cancels badly where the margin is thin; solving for w does not.
        w = np.linalg.lstsq(signed[support], np.ones(len(support)), rcond=1e-14)[0]
        scores = signed @ w
        scores[working] = np.inf
        worst = np.flatnonzero(scores < 1 - 1e-9)
        if not len(worst):
            return w, support.tolist()
        working = np.union1d(working, worst[np.argsort(scores[worst])[:batch]])


def _suggest(points: Points) -> tuple[Line | None, list[int]]:
    """Look for a separating line in floats, which are inexact. Return it, or None if there seems to
    be none, and the indices of the few samples on which that answer rests.
    """
    # The columns are first brought to one scale, which changes no answer but helps the solver.
    low, high = points.x.min(axis=0) / 2, points.x.max(axis=0) / 2
    middle, spread = high + low, np.where(high > low, high - low, 1.0)
    if not points.bias_input:  # only a bias can make up for a shift
        peak = np.maximum(high, -low)
        middle, spread = np.zeros_like(middle), np.where(peak > 0, peak, 1.0)
    w, rows = nearest_to_origin(replace(points, x=(points.x - middle) / spread).signed)
    if w is None:
        return None, rows
    slopes = [Fraction(a) / Fraction(b) for a, b in zip(w[1:], spread, strict=True)]
    slopes = [Fraction(float(s)) if abs(s) < 1e300 else s for s in slopes]
    bias = Fraction(w[0]) - sum(s * Fraction(m) for s, m in zip(slopes, middle, strict=True))
    return (bias, *slopes), rows


def _cancelling(points: Points, rows: Sequence[int]) -> Certificate | None:
    """Try to prove that no line separates the samples in `rows`. Return the proof, or None.

    The proof is a positive multiplier for each sample, under which they cancel exactly.
    """
    from flint import fmpz_mat

    basis, nullity = fmpz_mat(points.integers(rows)[0].T.tolist()).nullspace()
    if not nullity:
        return None
    amounts = [int(basis[k, 0]) for k in range(len(rows))]
    sign = 1 if max(amounts) > 0 else -1
    certificate = _certificate(rows, [sign * amount for amount in amounts])
    return certificate if certificate.holds(points) else None


def _certificate(rows: Sequence[int], amounts: Sequence[int]) -> Certificate:
    """Make the proof that no line exists from sample `rows` and their multipliers, `amounts`."""
    common = math.gcd(*amounts)
    kept = sorted((row + 1, a // common) for row, a in zip(rows, amounts, strict=True) if a)
    return Certificate(tuple(row for row, _ in kept), tuple(amount for _, amount in kept))


def _simplex(points: Points, rows: Sequence[int]) -> Line | Certificate:
    """Return a line that separates the samples in `rows`, or the proof that there is none.

    The simplex method of linear programming seeks multipliers that add up to 1 and make the samples
    cancel. If there are none, its last table holds a separating line (the dual values). All
    arithmetic is in whole numbers, so it is exact. Pivots follow Bland's rule, which cannot loop
    for ever.
    """
    signed, scales = points.integers(rows)
    count, size = len(rows), len(scales) + 1
    table = np.zeros((size + 1, count + size + 1), dtype=object)
    table[: size - 1, :count] = signed.T
    table[size - 1, :count] = table[size - 1, -1] = 1
    table[-1] = -table[:-1].sum(axis=0)
    table[:-1, count:-1] = np.identity(size, dtype=np.int64).astype(object)
    basis, divisor = list(range(count, count + size)), 1
    while table[-1, -1] and len(entering := np.flatnonzero(table[-1, :count] < 0)):
        column = int(entering[0])
        row = min(
            (k for k in range(size) if table[k, column] > 0),
            key=lambda k: (Fraction(table[k, -1], table[k, column]), basis[k]),
        )
        pivot_row = table[row].copy()
        table = (table * pivot_row[column] - np.outer(table[:, column], pivot_row)) // divisor
        table[row], basis[row], divisor = pivot_row, column, pivot_row[column]
    if table[-1, -1]:
        duals = table[-1, count : count + size - 1] - divisor
        return tuple(Fraction(d * scale, divisor) for d, scale in zip(duals, scales, strict=True))
    used = [k for k in range(size) if basis[k] < count]
    certificate = _certificate([rows[basis[k]] for k in used], [table[k, -1] for k in used])
    assert certificate.holds(points)
    return certificate
