"""The perceptron in fixed point: what every circuit must do, bit for bit.

Unlike `floating.py`, it rounds each change to a weight, and keeps weights within a range. Every
number is stored as an integer, its *raw* value: with four fraction bits, 1.5 is stored as 24.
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
    """The result of training on one sample: its score, any correction, and the weights after."""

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

    `rate` is the learning rate, as a fixed-point integer in the weights' format.
    """

    input_format: Format
    weight_format: Format
    rate: int
    rounding: Rounding
    overflow: Overflow

    @property
    def half(self) -> int:
        """The constant that rounds rate * x, if it is added before the low bits are dropped.

        To round to the nearest, it is half the value of the lowest bit kept. To round down it is 0.
        """
        return self.input_format.one // 2 if self.rounding == "nearest" else 0

    def step(self, x: int) -> int:
        """Return rate * x in fixed point: how far a correction moves a weight with input `x`."""
        # The product has the fraction bits of a weight plus those of an input. The shift drops as
        # many bits as the input has.
        return (self.rate * x + self.half) >> self.input_format.fraction_bits

    def limit(self, total: int) -> int:
        """Bring a sum into the weight format's range, by wrapping or by saturating."""
        if self.overflow == "wrap":
            return to_signed(total, self.weight_format.bits)
        return min(max(total, self.weight_format.low), self.weight_format.high)

    def real_score(self, score: int) -> Fraction:
        """Convert a score from a fixed-point integer to the exact number that it stands for."""
        return Fraction(score, self.input_format.one * self.weight_format.one)
