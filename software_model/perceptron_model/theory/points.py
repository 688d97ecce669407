"""`Points`: two classes of samples, on which a separating line can be checked exactly."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np

from ..formats import Array
from ..training.job import Job

EPSILON = float(np.finfo(np.float64).eps)


@dataclass(frozen=True, eq=False)
class Points:
    """The samples that one perceptron has to separate: inputs `x`, with labels of +1 or -1.

    With `decimal`, exact arithmetic takes each value as it was typed, so 0.1 is exactly one tenth.
    Otherwise it takes the float's binary value. With a `bias_input` of 0, only lines through the
    origin count.
    """

    x: Array = field(repr=False)
    labels: Array = field(repr=False)
    decimal: bool = True
    bias_input: int = 1

    @classmethod
    def of(cls, job: Job, response: int = 0, *, rounded: bool = False) -> Points:
        """Make the points that perceptron number `response` learns from in a training job.

        With `rounded`, the inputs are first rounded to the circuit's input format.
        """
        design, x, labels = job.design, job.samples.x, job.samples.labels(response)
        if design.plugboard:
            x = design.plugboard.respond(x).astype(np.float64)
        elif rounded:
            x = design.input_format.real(design.raw_inputs(x))
        return cls(x, labels, not rounded, design.rule.bias_input)

    def __len__(self) -> int:
        return len(self.x)

    @cached_property
    def signed(self) -> Array:
        """The samples with the bias input in front, each times its label.

        A line separates the classes when it scores all of these above 0.
        """
        table = np.insert(self.x, 0, self.bias_input, axis=1)
        table *= self.labels[:, None]
        return table

    def exact(self, row: int) -> list[Fraction]:
        """Return one sample as fractions, with the bias input in front."""
        values = [float(self.bias_input), *self.x[row].tolist()]
        return [Fraction(repr(value) if self.decimal else value) for value in values]

    def integers(self, rows: Sequence[int]) -> tuple[Array, list[int]]:
        """Return these samples, each times its label, as a table of whole numbers.

        Also return the factor by which each column was multiplied to clear its fractions.
        """
        table = [[int(self.labels[row]) * value for value in self.exact(row)] for row in rows]
        scales = [math.lcm(*(v.denominator for v in column)) for column in zip(*table, strict=True)]
        whole = [[int(v * scale) for v, scale in zip(row, scales, strict=True)] for row in table]
        return np.array(whole, dtype=object), scales

    def score(self, line: Sequence[Fraction], row: int) -> Fraction:
        """Return a sample's exact score, times its label."""
        products = (w * value for w, value in zip(line, self.exact(row), strict=True))
        return int(self.labels[row]) * sum(products, Fraction(0))

    def wrong(self, line: Sequence[Fraction], most: int) -> list[int]:
        """List up to `most` samples that are not strictly on their side of the line, worst first.

        Scores are first worked out in floats. One so near 0 that rounding could have changed its
        sign is worked out again in exact fractions.
        """
        peak = max(map(abs, line)) or 1
        w = np.array([float(value / peak) for value in line])
        with np.errstate(all="ignore"):
            scores = self.signed @ w
            doubt = np.abs(self.signed) @ (np.abs(w) * (len(w) + 4) * EPSILON + 1e-300)
        suspects = np.flatnonzero(~(scores > doubt))
        found = []
        for row in suspects[np.argsort(scores[suspects], kind="stable")].tolist():
            if scores[row] < -doubt[row] or self.score(line, row) <= 0:
                found.append(row)
                if len(found) == most:
                    break
        return found
