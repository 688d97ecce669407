"""The perceptron's method in small parts, so that each slip can replace just one.

Numbers are raw integers in fixed point, and fractions in real units in `Exact` arithmetic. Inputs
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
    """Arithmetic as on paper: nothing is rounded, and nothing overflows."""

    rate: Fraction

    def step(self, x: Fraction) -> Fraction:
        return self.rate * x

    def limit(self, total: Fraction) -> Fraction:
        return total

    def real_score(self, score: Fraction) -> Fraction:
        return score


class Step(NamedTuple):
    """What became of one sample. All but `prediction` have an entry for each response unit."""

    scores: list[Number]
    prediction: int
    corrected: list[bool]
    weights: list[list[Number]]
    overflow: list[bool]


@dataclass(frozen=True)
class Method:
    """The right method. `score_bits` is the width that holds every score, in fixed point."""

    rule: Rule
    arithmetic: Any
    score_bits: int = 0

    name: ClassVar[str] = "right"

    @staticmethod
    def of(design: Design) -> Method:
        """As a circuit of this design works."""
        return Method(design.rule, design.arithmetic, design.score_format.bits)

    @staticmethod
    def exact(rule: Rule, rate: Fraction) -> Method:
        """As a person works."""
        return Method(rule, Exact(rate))

    @property
    def is_fixed_point(self) -> bool:
        return isinstance(self.arithmetic, Arithmetic)

    @property
    def one(self) -> int:
        """An input of 1."""
        return self.arithmetic.input_format.one if self.is_fixed_point else 1

    def one_in(self, field: str) -> int:
        """What stands for 1 in an input `x`, a weight `w` or the `score`."""
        weight: int = self.arithmetic.weight_format.one if self.is_fixed_point else 1
        return {"x": self.one, "w": weight, "score": self.one * weight}[field]

    @property
    def bias_input(self) -> int:
        return self.rule.bias_input * self.one

    def score(self, weights: Row, x: Row) -> Number:
        return dot(list(weights), [self.bias_input, *x])

    def predicts(self, scores: Row) -> int:
        """The class: 1 or 0 for one unit, and else the first unit with the highest score."""
        if len(scores) > 1:
            return list(scores).index(max(scores))
        return int(scores[0] >= 0 if self.rule.tie == "positive" else scores[0] > 0)

    def corrects(self, y: int, score: Number) -> bool:
        return self.rule.corrects(y, self.arithmetic.real_score(score))

    def change(self, x: Number, y: int) -> Number:
        """What a correction adds to the weight of the input x."""
        return y * self.arithmetic.step(x)

    def update(self, weight: Number, x: Number, y: int) -> tuple[Number, bool]:
        """One weight after a correction, and whether it overflowed."""
        total = weight + self.change(x, y)
        held = self.arithmetic.limit(total)
        return held, held != total

    def update_bias(self, bias: Number, y: int) -> tuple[Number, bool]:
        return self.update(bias, self.bias_input, y)

    def correct(self, weights: Row, x: Row, y: int) -> tuple[list[Number], bool]:
        """A unit's weights after a correction, and whether any overflowed."""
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
        """One sample. `weights` has a row for each response unit, and `target` is the class.

        `earlier` is the weights that the sample before this one met, if there was one.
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
        return weights

    def learns(self, learn: bool) -> bool:
        return learn


def labels(target: int, units: int) -> list[int]:
    """Each unit's y for a sample of the class `target`. A lone unit's positive class is 1."""
    return [1 if target == own else -1 for own in (range(units) if units > 1 else [1])]


def as_typed(value: float | Fraction | Decimal) -> Number:
    """The decimal that a float stands for. Whole numbers are ints, which are much faster."""
    exact = Fraction(repr(float(value)))
    return exact.numerator if exact.denominator == 1 else exact
