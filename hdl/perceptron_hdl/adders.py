"""The arithmetic of a correction: the widths of a step, and two circuits that save area."""

from __future__ import annotations

from typing import NamedTuple

from myhdl import always_comb, block, concat, intbv

from perceptron_model.design import Design
from perceptron_model.formats import signed_bits

from .wires import Block, Wire, add, bit, copy, like, named, shifted, tree


class StepShape(NamedTuple):
    """The constants and widths with which a circuit turns an input x into a step.

    step = factor * x >> shift. If it `rounds`, the last bit shifted out is added to that.
    `total_bits` hold any weight plus or minus any step, and `product_bits` any factor * x.
    """

    factor: int
    shift: int
    rounds: bool
    total_bits: int
    product_bits: int


def step_shape(design: Design) -> StepShape:
    """Work out the constants and widths of a design's step, rate * x."""
    # Factors of two in the rate cancel against the input's fraction bits.
    fraction_bits = design.input_format.fraction_bits
    lowest_one = design.rate & -design.rate
    trailing_zeros = lowest_one.bit_length() - 1
    cancelled = min(fraction_bits, trailing_zeros)
    factor, shift = design.rate >> cancelled, fraction_bits - cancelled

    reach = 2 ** (design.operand_bits - 1)  # inputs run from -reach to reach - 1
    step_bits = signed_bits(design.step(-reach), design.step(reach - 1))
    total_bits = 1 + max(design.weight_format.bits, step_bits)
    product_bits = max(total_bits + shift, design.operand_bits + factor.bit_length() + 1)
    rounds = shift > 0 and design.rounding == "nearest"
    return StepShape(factor, shift, rounds, total_bits, product_bits)


@block
def add_or_subtract(a: Wire, b: Wire, round_up: Wire, adds: Wire, total: Wire) -> Block:
    """One adder adds or subtracts: to subtract, it inverts the operand and carries 1 in.

    total = a + (b + round_up) if `adds` is high, and else a - (b + round_up). That saves a second
    adder, and a third to round: in two's complement, -(b + round_up) = ~b + (1 - round_up), and
    the last term is the carry in. `b` is as wide as `total`. `round_up` may be False.
    """
    wide, operand, carry = like(total), like(total), bit()
    zeros = len(total) - 1  # these go in front of the carry, as lint wants terms of one width

    @always_comb
    def choose() -> None:
        if adds:
            operand.next = b
            carry.next = round_up
        else:
            operand.next = ~b
            carry.next = not round_up

    @always_comb
    def sum_up() -> None:
        total.next = wide + operand + concat(intbv(0)[zeros:], carry).signed()

    return copy(a, wide), choose, sum_up


@block
def times_constant(x: Wire, factor: int, out: Wire) -> Block:
    """Shifts and adders make `out` = `factor` times `x`, with no multiplier.

    Each signed digit of the factor after the first takes an adder: 7 * x is 8 * x - x.
    """
    digits = signed_digits(factor)
    plus_x, minus_x = like(out), like(out)
    multiples = {1: plus_x, -1: minus_x}
    if len(digits) == 1:
        return copy(x, plus_x), shifted(plus_x, digits[0][1], out)
    terms = tuple(like(out) if shift else multiples[sign] for sign, shift in digits)
    blocks = [copy(x, plus_x)]
    if any(sign < 0 for sign, _ in digits):
        blocks.append(_negate(plus_x, minus_x))
    for (sign, shift), term in zip(digits, terms, strict=True):
        if shift:
            blocks.append(shifted(multiples[sign], shift, term))
    return *blocks, named("sum", tree(add, terms, out))


def signed_digits(value: int) -> list[tuple[int, int]]:
    """Return the fewest (sign, shift) pairs whose powers of two add up to `value`,
    largest first.
    """
    digits, shift = [], 0
    while value:
        if value & 1:
            # A run of ones, such as 0111, is cheaper as 1000 - 1.
            sign = -1 if value & 2 else 1
            digits.append((sign, shift))
            value -= sign
        value >>= 1
        shift += 1
    return digits[::-1]


@block
def _negate(x: Wire, out: Wire) -> Block:

    # out = -x. A docstring would become a heading in the export, above the wrong lines.
    @always_comb
    def logic() -> None:
        out.next = -x

    return logic
