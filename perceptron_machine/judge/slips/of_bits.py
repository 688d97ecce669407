"""Known mistakes (slips) in fixed-point arithmetic. Each one's docstring is shown to students."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from perceptron_model.formats import BIPOLAR, to_signed

from .method import Method, Row
from .of_rule import Slip

HALF = Fraction(1, 2)
ROUNDINGS: dict[str, Callable[[Fraction], int]] = {
    "nearest": lambda value: math.floor(value + HALF),
    "floor": math.floor,
    "toward zero": math.trunc,
    "half to even": round,
    "half away from zero": lambda value: math.trunc(value + (HALF if value > 0 else -HALF)),
}


class SlipOfBits(Slip):
    """The base class of the known mistakes (slips) that can be made only in fixed point."""

    in_fixed_point_only = in_hardware_only = True


@dataclass(frozen=True)
class Misread(SlipOfBits):
    """The base class of the known mistakes that read a signed number as unsigned, or vice versa.

    `place` says where it is misread: in the score, in the weight update or in both.
    """

    place: str = "both"
    bits: int | None = None  # a score that is wrong may also outgrow its word

    @classmethod
    def choices(cls, right: Method) -> dict[str, Sequence[Any]]:
        widths = range(right.score_bits, right.score_bits + 5)  # any fewer would be a second slip
        return {
            "place": ["both", "score", "update"],
            "bits": [None, *widths, max(32, right.score_bits)],
        }

    def read_input(self, x: int) -> int:
        """Return the number that the wrong design reads from the bits of the input x."""
        return x

    def read_weight(self, weight: int) -> int:
        """Return the number that the wrong design reads from a weight's bits, for the score."""
        return weight

    def score(self, weights: Row, x: Row) -> Any:
        if self.place == "update":
            return super().score(weights, x)
        misread = [weights[0], *map(self.read_weight, weights[1:])]
        score = super().score(misread, [self.read_input(xj) for xj in x])
        return to_signed(score, self.bits) if self.bits else score

    def update(self, weight: int, x: int, y: int) -> tuple[int, bool]:
        return super().update(weight, x if self.place == "score" else self.read_input(x), y)

    def update_bias(self, bias: int, y: int) -> tuple[int, bool]:
        return super().update(bias, self.bias_input, y)


@dataclass(frozen=True)
class UnsignedInputs(Misread):
    """Negative inputs are read as large positive numbers. Declare them signed. In Verilog, one
    unsigned operand, such as a part-select, makes the whole expression unsigned."""

    name = "unsigned-inputs"
    weights_too: bool = False
    bias_too: bool = False
    sum_bits: int | None = None  # of the update's adder, if that too takes its weight as unsigned

    @classmethod
    def choices(cls, right: Method) -> dict[str, Sequence[Any]]:
        form = right.arithmetic.input_format
        also = [False, True] if form.signed and form != BIPOLAR else []
        sums = [None, right.arithmetic.weight_format.bits + 1, 128]
        return {**super().choices(right), "weights_too": also, "bias_too": also, "sum_bits": sums}

    def read_input(self, x: int) -> int:
        return int(x % 2**self.arithmetic.input_format.bits)

    def read_weight(self, weight: int) -> int:
        return _unsigned_weight(self, weight) if self.weights_too else weight

    def score(self, weights: Row, x: Row) -> Any:
        unsigned = self.bias_too and self.weights_too and self.place != "update"
        bias = _unsigned_weight(self, weights[0]) if unsigned else weights[0]
        return super().score([bias, *weights[1:]], x)

    def update(self, weight: int, x: int, y: int) -> tuple[int, bool]:
        if self.place == "score" or not self.sum_bits:
            return super().update(weight, x, y)
        total = _unsigned_weight(self, weight) + self.change(self.read_input(x), y)
        total = to_signed(total, self.sum_bits)
        held = self.arithmetic.limit(total)
        return held, held != total


class ZeroOneInputs(Misread):
    """A bipolar input's wire is read as the number 0 or 1. A low wire means -1, so it must subtract
    its weight from the score, and move that weight the other way."""

    name = "zero-one-inputs"

    @classmethod
    def choices(cls, right: Method) -> dict[str, Sequence[Any]]:
        return super().choices(right) if right.arithmetic.input_format == BIPOLAR else {"place": []}

    def read_input(self, x: int) -> int:
        return int(x > 0)


class SignedInputs(Misread):
    """Large inputs are read as negative numbers. These inputs are unsigned, so put a 0 in front of
    each before it meets a signed weight."""

    name = "signed-inputs"

    @classmethod
    def choices(cls, right: Method) -> dict[str, Sequence[Any]]:
        return {"place": []} if right.arithmetic.input_format.signed else super().choices(right)

    def read_input(self, x: int) -> int:
        return to_signed(x, self.arithmetic.input_format.bits)


@dataclass(frozen=True)
class UnsignedWeights(Misread):
    """Negative weights are read as large positive numbers in the score. Declare them signed. In
    Verilog, one unsigned operand makes the whole expression unsigned."""

    name = "unsigned-weights"
    bias_too: bool = False

    @classmethod
    def choices(cls, right: Method) -> dict[str, Sequence[Any]]:
        return {**super().choices(right), "place": ["score"], "bias_too": [False, True]}

    def read_weight(self, weight: int) -> int:
        return _unsigned_weight(self, weight)

    def score(self, weights: Row, x: Row) -> Any:
        bias = self.read_weight(weights[0]) if self.bias_too else weights[0]
        return super().score([bias, *weights[1:]], x)


@dataclass(frozen=True)
class Wraps(SlipOfBits):
    """A weight that outgrows its range wraps round to the other end. It should stop at the limit:
    add in a wider word, and then compare."""

    name = "wraps"
    in_hardware_only = False
    flagged: bool = True

    @classmethod
    def choices(cls, right: Method) -> dict[str, Sequence[Any]]:
        return {"flagged": [True, False] if right.arithmetic.overflow == "saturate" else []}

    def update(self, weight: int, x: int, y: int) -> tuple[int, bool]:
        held, overflow = _with(self, overflow="wrap").update(weight, x, y)
        return held, overflow and self.flagged


class Saturates(SlipOfBits):
    """A weight that outgrows its range stops at the limit. This design asks for it to wrap round:
    keep the low bits of the sum."""

    name = "saturates"
    in_hardware_only = False

    def update(self, weight: int, x: int, y: int) -> tuple[int, bool]:
        return _with(self, overflow="saturate").update(weight, x, y)


class FormatsIgnored(SlipOfBits):
    """The weights are worked out as on paper, and not kept to their format. Round each step to
    the weights' last bit, and bring each sum back into their range."""

    name = "formats-ignored"
    in_hardware_only = False

    def update(self, weight: int, x: int, y: int) -> tuple[Any, bool]:
        return weight + y * Fraction(self.arithmetic.rate * x, self.one), False


class OverflowNotFlagged(SlipOfBits):
    """The weights are right, but a sum that is out of range does not raise the overflow flag."""

    name = "overflow-not-flagged"

    def update(self, weight: int, x: int, y: int) -> tuple[int, bool]:
        return super().update(weight, x, y)[0], False


@dataclass(frozen=True)
class Rounding(SlipOfBits):
    """A step is brought to the weight grid by another rounding than the one asked for."""

    name = "rounding"
    in_hardware_only = False
    way: str = "floor"
    label_first: bool = False

    @classmethod
    def choices(cls, right: Method) -> dict[str, Sequence[Any]]:
        return {"way": list(ROUNDINGS), "label_first": [False, True]}

    def change(self, x: int, y: int) -> int:
        step, rounded = Fraction(self.arithmetic.rate * x, self.one), ROUNDINGS[self.way]
        return rounded(y * step) if self.label_first else y * rounded(step)

    @property
    def lesson(self) -> str:
        half = "add half of a weight's smallest step, " if self.arithmetic.half else ""
        return (
            f"{super().lesson} Multiply the input by the rate, {half}drop the low bits, and only "
            "then add or subtract by the label."
        )


@dataclass(frozen=True)
class NarrowScore(SlipOfBits):
    """The score, or a product in it, is held in too few bits, so that large ones come out wrong."""

    name = "narrow-score"
    bits: int = 2
    narrow: str = "sum"

    @classmethod
    def choices(cls, right: Method) -> dict[str, Sequence[Any]]:
        widths = range(right.score_bits - 1, 1, -1)
        return {"narrow": ["sum", "products", "saturated sum"], "bits": widths}

    def score(self, weights: Row, x: Row) -> Any:
        if self.narrow == "products":
            products = (to_signed(w * xj, self.bits) for w, xj in zip(weights[1:], x, strict=True))
            return weights[0] * self.bias_input + sum(products)
        score, limit = super().score(weights, x), 2 ** (self.bits - 1)
        if self.narrow == "sum":
            return to_signed(score, self.bits)
        return min(max(score, -limit), limit - 1)

    @property
    def lesson(self) -> str:
        return f"{super().lesson} {self.score_bits} bits hold every score."


@dataclass(frozen=True)
class TruncatedScore(SlipOfBits):
    """The score loses its low bits. It must keep the fraction bits of both weight and input."""

    name = "truncated-score"
    each_product: bool = False

    @classmethod
    def choices(cls, right: Method) -> dict[str, Sequence[Any]]:
        return {"each_product": [False, True]}

    def score(self, weights: Row, x: Row) -> Any:
        products = [w * xj for w, xj in zip(weights, [self.bias_input, *x], strict=True)]
        parts = products if self.each_product else [sum(products)]
        return sum(part - part % self.one for part in parts)


@dataclass(frozen=True)
class BiasInputRaw(SlipOfBits):
    """The bias input is the word 1, which is only the inputs' smallest step. It must be the value
    1: shifted left by the inputs' fraction bits."""

    name = "bias-input-raw"
    place: str = "both"

    @classmethod
    def choices(cls, right: Method) -> dict[str, Sequence[Any]]:
        return {"place": ["both", "score", "update"]}

    def score(self, weights: Row, x: Row) -> Any:
        if self.place == "update":
            return super().score(weights, x)
        return weights[0] * self.rule.bias_input + super().score([0, *weights[1:]], x)

    def update_bias(self, bias: int, y: int) -> tuple[int, bool]:
        x = self.bias_input if self.place == "score" else self.rule.bias_input
        return self.update(bias, x, y)


def _unsigned_weight(method: Method, weight: int) -> int:
    """Return the value of a weight's bits when they are read as an unsigned number."""
    return int(weight % 2**method.arithmetic.weight_format.bits)


def _with(method: Method, **changes: str) -> Method:
    """Return the correct algorithm with some arithmetic settings changed, such as `overflow`."""
    return Method(method.rule, replace(method.arithmetic, **changes))
