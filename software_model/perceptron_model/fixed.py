"""The perceptron in fixed point: what every circuit must do, bit for bit.

It differs from `floating.py` by the rounding of a step and the limit on a weight. Every number is
*raw*: a whole count of its format's smallest step, so that 1.5 in Q4.4 is 24.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

from .formats import Format, to_signed
from .rule import Rule

Rounding = Literal["nearest", "floor"]
Overflow = Literal["saturate", "wrap"]


class Answer(NamedTuple):
    """What became of one sample: its score, and the weights afterwards."""

    score: int
    corrected: bool
    weights: list[int]
    overflow: bool


def learn(
    weights: list[int], samples: Iterable[tuple[list[int], int]], rule: Rule, arithmetic: Arithmetic
) -> Iterator[Answer]:
    """Present each sample in turn, and correct the weights where the rule says so."""
    for x, y in samples:
        score = dot(weights, x)
        corrected, overflow = rule.corrects(y, arithmetic.real_score(score)), False
        if corrected:
            sums = [w + y * arithmetic.step(xj) for w, xj in zip(weights, x, strict=True)]
            weights = [arithmetic.limit(total) for total in sums]
            overflow = weights != sums
        yield Answer(score, corrected, weights, overflow)


def dot(weights: list[int], x: list[int]) -> int:
    """Return the exact score of a sample. It is never rounded, and has as many bits as it needs."""
    return sum(w * xj for w, xj in zip(weights, x, strict=True))


@dataclass(frozen=True)
class Arithmetic:
    """A circuit's arithmetic: how it rounds rate * x, and how it keeps a weight in range.

    `rate` is the learning rate, as a whole count of the weight format's smallest step.
    """

    input_format: Format
    weight_format: Format
    rate: int
    rounding: Rounding
    overflow: Overflow

    @property
    def half(self) -> int:
        """The constant that is added to rate * x before its low bits are dropped.

        It is half of the last bit kept, to round to the nearest, or 0 to round down.
        """
        return self.input_format.one // 2 if self.rounding == "nearest" else 0

    def step(self, x: int) -> int:
        """Return rate * x, by which a correction moves a weight, in the weight's fixed point.

        The product has the fraction bits of a weight plus those of an input. The shift drops as
        many bits as the input has.
        """
        return (self.rate * x + self.half) >> self.input_format.fraction_bits

    def limit(self, total: int) -> int:
        """Bring a sum into the weight format's range, by wrapping or by saturating."""
        if self.overflow == "wrap":
            return to_signed(total, self.weight_format.bits)
        return min(max(total, self.weight_format.low), self.weight_format.high)

    def real_score(self, score: int) -> Fraction:
        """Convert a score from a fixed-point integer to the exact number that it stands for."""
        return Fraction(score, self.input_format.one * self.weight_format.one)
