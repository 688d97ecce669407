"""The convergence proof's quantities: margin, radius and the bound on corrections."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from ..errors import InputError
from ..formats import Array
from .points import EPSILON, Points
from .separation import Line, nearest_to_origin


@dataclass(frozen=True)
class Margin:
    """A line's margin on some samples, and the limit on corrections that follows from it.

    `line` is the weights, bias included, scaled to length 1. `margin` is the smallest label * score
    of any sample. `radius` is the length of the longest sample, with its bias input. `best` says
    that no line has a wider margin. The limits hold for every order of samples.
    """

    line: tuple[float, ...]
    margin: float
    radius: float
    best: bool = False

    @property
    def bound(self) -> float:
        """The most corrections that plain training from zero weights can take: (radius/margin)²."""
        return self.bound_from([0] * len(self.line), 1)

    def bound_from(
        self, start: Sequence[float | Fraction], rate: float, rule_margin: float = 0
    ) -> float:
        """Return the most corrections that training from the weights `start` can take.

        `rule_margin` is the margin that the learning rule asks for.
        """
        # The proof measures weights in units of the rate. After k corrections, their projection on
        # `line` is at least `along + k * margin`. Their squared length is at most
        # `square + k * growth**2`. A projection cannot exceed the length, so k is at most the
        # larger root of a quadratic.
        growth = self.growth(rate, rule_margin)
        scaled = np.array(start, dtype=np.float64) / rate / growth
        along, square = float(scaled @ self.line), float(scaled @ scaled)
        ratio = growth / self.margin
        half = ratio / 2 - along
        root = ratio * (half + math.hypot(half, math.sqrt(max(0.0, square - along * along))))
        if not math.isfinite(root):
            raise InputError("The mistake bound is too large to work out. Give a smaller `margin`.")
        return float(f"{root:.12g}")  # so that a bound of 27 is not 26.999999999999996

    def growth(self, rate: float, rule_margin: float) -> float:
        """Return the convergence proof's limit g on how fast the weights can grow.

        One correction adds at most (g * rate)**2 to the squared length of the weight vector.
        """
        return math.hypot(self.radius, math.sqrt(2 * rule_margin / rate))


def radius(points: Points) -> float:
    """Return the length of the longest sample, with its bias input."""
    with np.errstate(over="ignore"):
        longest = float(np.sqrt(np.einsum("ij,ij->i", points.signed, points.signed).max()))
    if longest > 1e100:
        raise InputError("The inputs are too large to measure a margin. Use `scale='standard'`.")
    return longest


def margin_of(points: Points, line: Sequence[Fraction]) -> Margin:
    """Measure the margin of a line. It is 0 or less if the line does not separate the samples."""
    peak = max(map(abs, line))
    line = [value / peak for value in line]
    w = np.array(line, dtype=np.float64)
    length, longest = math.hypot(*w), radius(points)
    scores = points.signed @ w
    least = float(scores.min())
    doubt = 2 * (len(w) + 4) * EPSILON * length * longest
    if abs(least) < doubt * 1e9:  # so much cancels that floats have few digits left
        near = np.flatnonzero(scores <= least + doubt)
        rows = near[np.unique(points.signed[near], axis=0, return_index=True)[1]]
        least = float(min(points.score(line, row) for row in rows.tolist()))
    return Margin(tuple((w / length).tolist()), least / length, longest)


def best_margin(points: Points, known: Line) -> Margin:
    """Find the line that separates the samples by the widest margin, and return its `Margin`.

    `known` is any line that separates them. It is measured instead if the margin is too thin for
    the solver's floats.
    """
    found = margin_of(points, known)
    w, _ = nearest_to_origin(points.signed / found.radius)
    if w is None or not w.any():
        return found
    best = margin_of(points, [Fraction(value) for value in (w[0] * points.bias_input, *w[1:])])
    return replace(best, best=True) if best.margin >= found.margin * (1 - 1e-6) else found


def unit_samples(points: Points) -> Array:
    """Negate the negative samples, and scale every sample to length 1."""
    return np.asarray(points.signed / np.linalg.norm(points.signed, axis=1, keepdims=True))


def unit_margin(points: Points, line: Sequence[float], *, best: bool) -> Margin:
    """Return the margin of `line` once every sample is scaled to length 1.

    With `best`, the line with the widest such margin is found and measured instead.
    """
    samples, lines = unit_samples(points), [np.array(line)]
    if best and (w := nearest_to_origin(samples)[0]) is not None:
        lines.append(w / np.linalg.norm(w))
    delta, chosen = max((float((samples @ w).min()), tuple(w.tolist())) for w in lines)
    return Margin(chosen, delta, 1.0, best)
