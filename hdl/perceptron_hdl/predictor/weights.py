"""The fixed weights, and the few bits that it takes to hold them and their sums."""

from __future__ import annotations

from collections.abc import Sequence

from perceptron_model.design import Design
from perceptron_model.formats import signed_bits

Row = tuple[int, ...]
"""One response unit's raw weights, bias first."""


def weight_rows(design: Design) -> tuple[Row, ...]:
    return design.reset_weights or ((0,) * (design.features + 1),) * design.responses


def weight_bits(weights: Sequence[int]) -> int:
    """A format leaves room for weights to grow. These will not."""
    return max(2, signed_bits(min(weights), max(weights)))


def sum_bits(row: Row, design: Design) -> int:
    """The width that holds any product, and any sum of products with or without the bias."""
    form, (bias, *weights) = design.input_format, row
    ends = [(0, bias * design.bias_input), *((w * form.low, w * form.high) for w in weights)]
    bits = signed_bits(sum(map(min, ends)), sum(map(max, ends)))
    return max(bits, weight_bits(weights) + design.operand_bits)
