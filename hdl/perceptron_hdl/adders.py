"""The arithmetic that corrects a weight by rate * x, which is called the *step*.

It has the bit widths that this needs, an adder that also subtracts, and a constant multiplier.
"""

from __future__ import annotations

from typing import NamedTuple

from myhdl import always_comb, block, concat, intbv

from perceptron_model.design import Design
from perceptron_model.formats import signed_bits

from .wires import Block, Wire, add, bit, copy, like, named, shifted, tree


class StepShape(NamedTuple):
    """The constants and bit widths with which a circuit computes rate * x, a weight's correction.

    That value, the *step*, is factor * x >> shift.
    """

    factor: int
    shift: int
    rounds: bool
    """Whether the last bit shifted out is added to the step, to round it to the nearest."""
    total_bits: int
    """The width that holds any weight plus or minus any step."""
    product_bits: int
    """The width that holds any factor * x."""


def step_shape(design: Design) -> StepShape:
    """Work out the constants and bit widths for computing rate * x, a weight's correction."""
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

    total = a + (b + round_up) if `adds` is high, and else a - (b + round_up). `round_up` is one
    bit, or False. `b` is as wide as `total`.
    """
    # In two's complement, -(b + round_up) = ~b + (1 - round_up), and the last term is the carry in.
    # That saves a second adder to subtract, and a third to round.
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

    The factor is split into powers of two, which are added or subtracted: 7 * x is 8 * x - x.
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
    """Write `value` as the fewest powers of two, each added or subtracted, largest first.

    Each is a pair (sign, exponent). For example, 7 = 8 - 1 gives [(1, 3), (-1, 0)].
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
