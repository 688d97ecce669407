"""Two ways to save area in the update unit."""

from __future__ import annotations

from myhdl import always_comb, block, modbv

from .wires import Block, Wire, add, copy, like, named, shifted, tree


@block
def add_or_subtract(a: Wire, b: Wire, round_up: Wire, adds: Wire, total: Wire) -> Block:
    """One adder adds or subtracts: to subtract, it inverts the operand and carries 1 in.

    total = a + (b + round_up) if `adds` is high, and else a - (b + round_up). That saves a second
    adder, and a third to round: in two's complement, -(b + round_up) = ~b + (1 - round_up), and
    the last term is the carry in. `b` is as wide as `total`. `round_up` may be False.
    """
    low, high = total.min, total.max
    wide = like(total)

    @always_comb
    def sum_up() -> None:
        word = modbv(0, min=low, max=high)  # it wraps, as `b` can take any value while it settles
        carry = modbv(0, min=low, max=high)
        if adds:
            word[:] = b
            if round_up:
                carry[:] = 1
        else:
            word[:] = ~b
            if not round_up:
                carry[:] = 1
        word[:] = wide + word + carry
        total.next = word

    return copy(a, wide), sum_up


@block
def times_constant(x: Wire, factor: int, out: Wire) -> Block:
    """`out` = `factor` times `x`, with no multiplier.

    It takes shifts, and an adder for each signed digit after the first: 7 * x is 8 * x - x.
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
    """The fewest (sign, shift) pairs whose powers of two add up to `value`, largest first."""
    digits, shift = [], 0
    while value:
        if value & 1:
            sign = 2 - (value & 3)
            digits.append((sign, shift))
            value -= sign
        value >>= 1
        shift += 1
    return digits[::-1]


@block
def _negate(x: Wire, out: Wire) -> Block:
    @always_comb
    def logic() -> None:
        out.next = -x

    return logic
