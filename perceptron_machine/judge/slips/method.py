"""The perceptron algorithm in small parts, so that a model of a mistake can replace just one.

In fixed point, numbers are the stored integers. In `Exact` arithmetic they are fractions. Inputs
come without the bias input. Weights have the bias first.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from operator import mul
from typing import Any, ClassVar, NamedTuple

from perceptron_model.design import Design
from perceptron_model.fixed import Arithmetic
from perceptron_model.rule import Rule

Number = Any
Row = Sequence[Number]
Memory = dict[str, Any]
"""What a model of a mistake keeps from one sample to the next. The right method keeps nothing."""


@dataclass(frozen=True)
class Exact:
    """Arithmetic as on paper, in fractions: nothing is rounded, and nothing overflows."""

    rate: Number

    def step(self, x: Number) -> Number:
        return self.rate * x

    def limit(self, total: Fraction) -> Fraction:
        return total

    def real_score(self, score: Fraction) -> Fraction:
        return score


class Step(NamedTuple):
    """The result of giving one perceptron one sample.

    `deciding_score` is the score from which the class is predicted. It is `score` itself, except in
    a model of a late prediction.
    """

    score: Number
    corrected: bool
    weights: Row
    overflow: bool
    deciding_score: Number


@dataclass(frozen=True)
class Method:
    """The correct perceptron algorithm, in small methods that a model of a mistake can override.

    In fixed point, `score_bits` is the width that holds every score. `pass_length` is the number
    of samples in a pass, or 0 if that is not known.
    """

    rule: Rule
    arithmetic: Any
    score_bits: int = 0
    pass_length: int = 0

    name: ClassVar[str] = "right"

    @staticmethod
    def of(design: Design, pass_length: int = 0) -> Method:
        """Return the algorithm that a correct circuit of this design follows, in fixed point."""
        return Method(design.rule, design.arithmetic, design.score_format.bits, pass_length)

    @staticmethod
    def exact(rule: Rule, rate: Number, pass_length: int = 0) -> Method:
        """Return the algorithm as a person follows it on paper, in exact fractions."""
        return Method(rule, Exact(rate), pass_length=pass_length)

    @property
    def is_fixed_point(self) -> bool:
        return isinstance(self.arithmetic, Arithmetic)

    @property
    def one(self) -> int:
        """The number that stands for an input of 1: 2**fraction_bits in fixed point, or else 1."""
        return self.arithmetic.input_format.one if self.is_fixed_point else 1

    def one_in(self, field: str) -> int:
        """Return the integer that stands for 1.0, such as 16 in a format with 4 fraction bits.

        `field` chooses the format. It names a value, such as "x2", "w0" or "score".
        """
        weight: int = self.arithmetic.weight_format.one if self.is_fixed_point else 1
        return {"x": self.one, "w": weight, "score": self.one * weight}.get(kind_of(field), 1)

    @cached_property
    def bias_input(self) -> int:
        return self.rule.bias_input * self.one

    def score(self, weights: Row, x: Row) -> Number:
        return weights[0] * self.bias_input + sum(map(mul, weights[1:], x))

    def predicts(self, scores: Row) -> int:
        """Return the class that these scores predict.

        A single score gives 1 or 0, by its sign. Of several, the highest wins, or the first if
        tied.
        """
        if len(scores) > 1:
            return list(scores).index(max(scores))
        return int(scores[0] >= 0 if self.rule.tie == "positive" else scores[0] > 0)

    def corrects(self, y: int, score: Number) -> bool:
        """Return whether a sample with the label y and this score calls for a correction."""
        return self.rule.corrects(y, self.arithmetic.real_score(score))

    def change(self, x: Number, y: int) -> Number:
        """Return what a correction adds to the weight whose input is x, for the label y."""
        return y * self.arithmetic.step(x)

    def update(self, weight: Number, x: Number, y: int) -> tuple[Number, bool]:
        """Return one weight after a correction, and whether it overflowed."""
        total = weight + self.change(x, y)
        held = self.arithmetic.limit(total)
        return held, held != total

    def update_bias(self, bias: Number, y: int) -> tuple[Number, bool]:
        """Return the bias after a correction, and whether it overflowed."""
        return self.update(bias, self.bias_input, y)

    def correct(self, weights: Row, x: Row, y: int) -> tuple[list[Number], bool]:
        """Return one row of weights after a correction, and whether any overflowed."""
        updates = [self.update_bias(weights[0], y)]
        updates += [self.update(w, xj, y) for w, xj in zip(weights[1:], x, strict=True)]
        return [held for held, _ in updates], any(overflow for _, overflow in updates)

    def step(self, weights: Row, x: Row, y: int, learn: bool, memory: Memory) -> Step:
        """Score one sample with the label y and, with `learn`, correct the weights if it is due."""
        return self.decide(self.score(weights, x), weights, x, y, learn)

    def decide(self, score: Number, weights: Row, x: Row, y: int, learn: bool) -> Step:
        """Finish a step whose score is known: correct the weights, or leave them alone."""
        if learn and self.corrects(y, score):
            return Step(score, True, *self.correct(weights, x, y), score)
        return Step(score, False, weights, False, score)


def kind_of(field: str) -> str:
    """Return the kind of a value from its name: "w" for "w3" or "sum of w3", and "x" for "x1"."""
    return field.removeprefix("sum of ").rstrip("0123456789")


def labels(target: int, units: int) -> list[int]:
    """Return the label, +1 or -1, of a sample of class `target` for each of `units` perceptrons.

    Each perceptron is positive for its own class. A lone perceptron is positive for class 1.
    """
    positive_classes = range(units) if units > 1 else [1]
    return [1 if target == positive else -1 for positive in positive_classes]


def as_typed(value: float | Fraction | Decimal) -> Number:
    """Return the decimal that a float was typed as, exactly: one tenth for 0.1."""
    return simplest(Fraction(repr(float(value))))


def simplest(value: Fraction) -> Number:
    """Return a fraction as an int if it is whole, as ints are much faster."""
    return value.numerator if value.denominator == 1 else value
