"""The constants and widths of a step, which the update unit and the serial core share."""

from __future__ import annotations

from typing import NamedTuple

from perceptron_model.design import Design
from perceptron_model.formats import signed_bits


class StepShape(NamedTuple):
    """step = factor * x >> shift. If it `rounds`, the last bit shifted out is added to that.

    `total_bits` hold any weight plus or minus any step, and `product_bits` any factor * x.
    """

    factor: int
    shift: int
    rounds: bool
    total_bits: int
    product_bits: int


def step_shape(design: Design) -> StepShape:
    # Factors of two in the rate cancel against the input's fraction bits.
    fraction_bits = design.input_format.fraction_bits
    trailing_zeros = (design.rate & -design.rate).bit_length() - 1
    cancelled = min(fraction_bits, trailing_zeros)
    factor, shift = design.rate >> cancelled, fraction_bits - cancelled

    reach = 1 << design.operand_bits - 1
    step_bits = signed_bits(design.step(-reach), design.step(reach - 1))
    total_bits = 1 + max(design.weight_format.bits, step_bits)
    product_bits = max(total_bits + shift, design.operand_bits + factor.bit_length() + 1)
    rounds = shift > 0 and design.rounding == "nearest"
    return StepShape(factor, shift, rounds, total_bits, product_bits)
