"""The learning rule for one weight, in shifts and adders."""

from __future__ import annotations

from myhdl import always_comb, block, intbv, modbv

from perceptron_model.design import Design
from perceptron_model.formats import signed_bits

from .checks import check_bits, check_input, check_word
from .wires import Block, Wire, add, bit, copy, like, named, shifted, signed, tree


def step_shape(design: Design) -> tuple[int, int, bool, int]:
    """How a step is made: factor * x >> shift, plus the last bit dropped if it rounds.

    Returns those three, and the width of a word that holds any weight plus or minus any step.
    """
    # Factors of two in the rate cancel against the input's fraction bits.
    fraction = design.input_format.fraction_bits
    cancelled = min(fraction, (design.rate & -design.rate).bit_length() - 1)
    shift, reach = fraction - cancelled, 1 << design.operand_bits - 1
    step_bits = signed_bits(design.step(-reach), design.step(reach - 1))
    rounds = shift > 0 and design.rounding == "nearest"
    return design.rate >> cancelled, shift, rounds, 1 + max(design.weight_format.bits, step_bits)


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


@block
def _times(x: Wire, factor: int, out: Wire) -> Block:
    """out = factor * x, with one adder for each signed digit after the first."""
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


@block
def _out_of_range(total: Wire, width: int, out: Wire) -> Block:
    kept = signed(len(total))

    @always_comb
    def narrow() -> None:
        kept.next = total[width:].signed() * 1

    @always_comb
    def compare() -> None:
        out.next = kept != total

    return narrow, compare


@block
def _limit(total: Wire, spills: Wire, out: Wire, design: Design) -> Block:
    width, sign = len(out), len(total) - 1
    highest, lowest = (1 << width - 1) - 1, 1 << width - 1  # as bit patterns

    @always_comb
    def saturate() -> None:
        if not spills:
            out.next = total[width:].signed()
        elif total[sign]:
            out.next = intbv(lowest)[width:].signed()
        else:
            out.next = intbv(highest)[width:].signed()

    @always_comb
    def wrap() -> None:
        word = modbv(0)[sign + 1 :]
        word[:] = total[sign + 1 :]
        word[:] = word >> 0  # so that lint sees the dropped bits read
        out.next = word[width:].signed()

    return saturate if design.overflow == "saturate" else wrap


@block
def update_unit(
    weight: Wire, x: Wire, target: Wire, updated: Wire, overflow: Wire, design: Design
) -> Block:
    """updated = weight + step for a positive target, and weight - step for a negative one.

    Ports: `weight` and `updated` are signed, in the weight format. `x` is signed, on the input grid
    and `design.operand_bits` wide, so that it can also be the bias input's 1. The step is rate * x,
    rounded as the design says. `overflow` is high when the sum was saturated or wrapped.
    Either output may be None.
    Latency: none; it is combinational. Reset: none.
    """
    check_word("weight", weight, design.weight_format.bits)
    if updated is not None:
        check_word("updated", updated, design.weight_format.bits)
    check_input("x", x, design)
    check_bits(target=target, overflow=overflow)
    factor, shift, rounds, bits = step_shape(design)
    half = max(shift - 1, 0)
    product_bits = max(bits + shift, len(x) + factor.bit_length() + 1)
    low, high, wide = -(1 << bits - 1), 1 << bits - 1, 1 << product_bits - 1
    product, total = signed(product_bits), signed(bits)

    @always_comb
    def adder() -> None:
        scaled = intbv(0, min=-wide, max=wide)
        step = intbv(0, min=low, max=high)
        carry = intbv(0, min=low, max=high)
        start = intbv(0, min=low, max=high)

        scaled[:] = product
        round_up = rounds and scaled[half] == 1
        scaled[:] = scaled >> shift
        step[:] = scaled[bits:].signed()

        # One adder serves both ways, as -(step + round_up) = ~step + (1 - round_up).
        carry[:] = 0
        if target:
            if round_up:
                carry[:] = 1
        else:
            step[:] = ~step
            if not round_up:
                carry[:] = 1
        start[:] = weight * 1
        total.next = start + step + carry

    spills = bit() if overflow is None else overflow
    blocks = [named("rate", _times(x, factor, product)), adder]
    if updated is not None:
        blocks.append(named("limit", _limit(total, spills, updated, design)))
    if overflow is not None or design.overflow == "saturate":
        blocks.append(named("range", _out_of_range(total, len(weight), spills)))
    return blocks
