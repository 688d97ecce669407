"""The perceptron algorithm in small parts, so that a model of a mistake can replace just one.

In fixed point, numbers are the stored integers. In `Exact` arithmetic they are fractions. Inputs
come without the bias input. Weights have the bias first.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple

from perceptron_model.design import Design
from perceptron_model.fixed import Arithmetic, dot
from perceptron_model.rule import Rule

Number = Any
Row = Sequence[Number]


@dataclass(frozen=True)
class Exact:
    """Arithmetic as on paper, in fractions: nothing is rounded, and nothing overflows."""

    rate: Fraction

    def step(self, x: Fraction) -> Fraction:
        return self.rate * x

    def limit(self, total: Fraction) -> Fraction:
        return total

    def real_score(self, score: Fraction) -> Fraction:
        return score


class Step(NamedTuple):
    """The result of giving a perceptron one sample.

    All fields but `prediction` have an entry for each class, or a single entry for two classes.
    """

    scores: list[Number]
    prediction: int
    corrected: list[bool]
    weights: list[list[Number]]
    overflow: list[bool]


@dataclass(frozen=True)
class Method:
    """The correct perceptron algorithm, in small methods that a model of a mistake can override.

    In fixed point, `score_bits` is the width that holds every score.
    """

    rule: Rule
    arithmetic: Any
    score_bits: int = 0

    name: ClassVar[str] = "right"

    @staticmethod
    def of(design: Design) -> Method:
        """Return the algorithm that a correct circuit of this design follows, in fixed point."""
        return Method(design.rule, design.arithmetic, design.score_format.bits)

    @staticmethod
    def exact(rule: Rule, rate: Fraction) -> Method:
        """Return the algorithm as a person follows it on paper, in exact fractions."""
        return Method(rule, Exact(rate))

    @property
    def is_fixed_point(self) -> bool:
        return isinstance(self.arithmetic, Arithmetic)

    @property
    def one(self) -> int:
        """The number that stands for an input of 1: 2**fraction_bits in fixed point, or else 1."""
        return self.arithmetic.input_format.one if self.is_fixed_point else 1

    def one_in(self, field: str) -> int:
        """Return the integer that stands for 1.0, such as 16 in a format with 4 fraction bits.

        `field` chooses the format: "x" for inputs, "w" for weights, or "score".
        """
        weight: int = self.arithmetic.weight_format.one if self.is_fixed_point else 1
        return {"x": self.one, "w": weight, "score": self.one * weight}[field]

    @property
    def bias_input(self) -> int:
        return self.rule.bias_input * self.one

    def score(self, weights: Row, x: Row) -> Number:
        return dot(list(weights), [self.bias_input, *x])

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

    def step(
        self,
        weights: Sequence[Row],
        x: Row,
        target: int,
        learn: bool = True,
        earlier: Sequence[Row] | None = None,
    ) -> Step:
        """Score one sample, and correct the weights if the rule calls for it.

        `weights` has a row for each class, or one row for two classes. `target` is the sample's
        class. `earlier` holds the weights from before the previous sample, for modelling a design
        that wrongly scores with those.
        """
        scores = [self.score(row, x) for row in self.scored_with(weights, earlier or weights)]
        step = Step(scores, self.predicts(scores), [], [], [])
        for row, score, y in zip(weights, scores, labels(target, len(weights)), strict=True):
            corrected = self.learns(learn) and self.corrects(y, score)
            after, overflow = self.correct(row, x, y) if corrected else (list(row), False)
            step.corrected.append(corrected)
            step.weights.append(after)
            step.overflow.append(overflow)
        return step

    def scored_with(self, weights: Sequence[Row], earlier: Sequence[Row]) -> Sequence[Row]:
        """Return the weights with which a sample is scored, which are the current `weights`.

        A subclass that models a late update returns `earlier`, those from one sample before.
        """
        return weights

    def learns(self, learn: bool) -> bool:
        """Return whether the weights may change on this sample, which is simply `learn`.

        A subclass overrides this to model a design that learns when told only to predict.
        """
        return learn


def labels(target: int, units: int) -> list[int]:
    """Return the label, +1 or -1, of a sample of class `target` for each of `units` perceptrons.

    Each perceptron is positive for its own class. A lone perceptron is positive for class 1.
    """
    positive_classes = range(units) if units > 1 else [1]
    return [1 if target == positive else -1 for positive in positive_classes]


def as_typed(value: float | Fraction | Decimal) -> Number:
    """Return the decimal that a float was typed as, exactly: one tenth for 0.1.

    Whole numbers are returned as ints, which are much faster than fractions.
    """
    exact = Fraction(repr(float(value)))
    return exact.numerator if exact.denominator == 1 else exact
