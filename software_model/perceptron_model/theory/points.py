"""`Points`: one response unit's samples as geometry, in floats and in exact fractions."""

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
    """The samples of one response unit: inputs `x`, with labels of +1 or -1.

    With `decimal`, a value stands for the shortest decimal that gives its float, which is what
    was typed: 0.1, 0.2 and 0.3 are then evenly spaced. Otherwise it stands for the float itself.
    With a `bias_input` of 0, only lines through the origin count.
    """

    x: Array = field(repr=False)
    labels: Array = field(repr=False)
    decimal: bool = True
    bias_input: int = 1

    @classmethod
    def of(cls, job: Job, response: int = 0, *, rounded: bool = False) -> Points:
        """Collect what a response unit weighs: as given, or `rounded` to the input format."""
        design, x, labels = job.design, job.samples.x, job.samples.labels(response)
        if design.plugboard:
            x = design.plugboard.respond(x).astype(np.float64)
        elif rounded:
            x = design.input_format.real(design.input_format.quantize(x))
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
        """Return some signed samples as whole numbers, and what each column was multiplied by."""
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

        Floats clear the samples whose scores are beyond their error, and fractions judge the rest.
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
