"""Two ways to save area in the update unit."""

from __future__ import annotations

from myhdl import always_comb, block, modbv

from .wires import Block, Wire, add, copy, like, named, shifted, tree


@block
def add_or_subtract(a: Wire, b: Wire, round_up: Wire, adds: Wire, total: Wire) -> Block:
    """total = a + (b + round_up) if `adds` is high, and else a - (b + round_up).

    One adder does the work of three: one to round, one to add and one to subtract. In two's
    complement, -(b + round_up) = ~b + (1 - round_up), and the last term is the adder's carry in.
    `b` is as wide as `total`.
    """
    low, high = total.min, total.max
    wide = like(total)

    @always_comb
    def adder() -> None:
        addend = modbv(0, min=low, max=high)
        carry = modbv(0, min=low, max=high)
        if adds:
            addend[:] = b
        else:
            addend[:] = ~b
        if round_up == adds:
            carry[:] = 1
        else:
            carry[:] = 0
        # In a simulation `b` can pass through any value as it settles, so the sum must wrap.
        addend[:] = wide + addend + carry
        total.next = addend

    return named("widen", copy(a, wide)), adder


@block
def times_constant(x: Wire, factor: int, out: Wire) -> Block:
    """out = factor * x, by shifts and adders, which saves a multiplier.

    It takes an adder for each signed digit after the first, so 7 * x is 8 * x - x.
    """
    if factor == 1:
        return copy(x, out)
    digits = signed_digits(factor)
    multiples = {sign: like(out) for sign, _ in digits}
    terms = tuple(like(out) for _ in digits)
    blocks = [named("widen", copy(x, multiples[1])), named("sum", tree(add, terms, out))]
    if -1 in multiples:
        blocks.append(named("negate", _negate(multiples[1], multiples[-1])))
    for n, (sign, shift) in enumerate(digits):
        blocks.append(named(f"term{n}", shifted(multiples[sign], shift, terms[n])))
    return blocks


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
