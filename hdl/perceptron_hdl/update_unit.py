"""The update unit corrects one weight: it adds or subtracts rate * x, and keeps the sum in range.

       ┌──────────┐  step  ┌───────┐  total  ┌───────┐
x ────▶│ rate * x ├───────▶│   ±   ├────────▶│ limit ├───▶ updated, overflow
       └──────────┘        └─▲───▲─┘         └───────┘
                        weight   target
"""

from __future__ import annotations

from myhdl import always_comb, block

from perceptron_model.design import Design

from .adders import add_or_subtract, step_shape, times_constant
from .checks import check_bits, check_input, check_word
from .wires import Block, Wire, bit, constant, copy, discard, field, like, module, named, signed


@module
def update_unit(
    weight: Wire, x: Wire, target: Wire, updated: Wire, overflow: Wire, design: Design
) -> Block:
    """The update unit works out what one weight becomes if the sample is corrected.

    updated = weight + rate * x for a positive target, and weight - rate * x for a negative one.
    Rate: {design.rate}/{design.weight_format.one}. Rounding: {design.rounding}.
    Overflow: {design.overflow}.

    Ports:
        weight: The weight as it is ({design.weight_format}).
        x: Its input ({design.input_format}), or the bias's 1, as a signed word.
        target: 1 for the positive class.
        updated: The weight after a correction ({design.weight_format}).
        overflow: The sum did not fit a weight.
    Latency: none; it is combinational. Reset: none.
    """
    # A caller may give None for an output that it does not need.
    updated = like(weight, unread=True) if updated is None else updated
    overflow = like(target, unread=True) if overflow is None else overflow
    check_word("weight", weight, design.weight_format.bits)
    check_word("updated", updated, design.weight_format.bits)
    check_input("x", x, design)
    check_bits(target=target, overflow=overflow)

    shape = step_shape(design)
    step = signed(shape.total_bits)
    total = signed(shape.total_bits, wraps=True)  # a step can take any value while it settles
    round_up = bit() if shape.rounds else False
    return (
        named("step", _step(x, step, round_up, design)),
        named("adder", add_or_subtract(weight, step, round_up, target, total)),
        named("limit", _limit(total, updated, overflow, design)),
    )


@block
def _step(x: Wire, step: Wire, round_up: Wire, design: Design) -> Block:
    """The step, by which a correction moves a weight, is the input times the learning rate.

    The low bits that a weight has no room for are dropped. To round to the nearest, the highest of
    them becomes `round_up`, which the adder adds.
    """
    shape = step_shape(design)
    drops_bits = shape.shift > 0 or shape.factor.bit_count() > 1
    product = signed(shape.product_bits) if drops_bits else step
    scaling = copy(x, product) if shape.factor == 1 else times_constant(x, shape.factor, product)
    if not drops_bits:
        return named("rate", scaling)
    return (
        named("rate", scaling),
        field(product, shape.shift, len(step), step, is_signed=True),
        field(product, shape.shift - 1, 1, round_up) if shape.rounds else [],
        named("other_bits", discard(product)),
    )


@block
def _limit(total: Wire, updated: Wire, overflow: Wire, design: Design) -> Block:
    """A corrected weight is brought back into range, by wrapping or by saturating."""
    form, sign = design.weight_format, len(total) - 1
    width = form.bits
    wrapped, lowest, highest = like(total), like(updated), like(updated)

    # The total fits a weight if its low bits alone have the same value.
    @always_comb
    def check_range() -> None:
        overflow.next = wrapped != total

    @always_comb
    def wrap() -> None:
        updated.next = total[width:].signed()

    @always_comb
    def saturate() -> None:
        # A total that does not fit stops at the end of the range.
        if not overflow:
            updated.next = total[width:].signed()
        elif total[sign]:
            updated.next = lowest
        else:
            updated.next = highest

    low_bits = named("low_bits", field(total, 0, width, wrapped, is_signed=True))
    if design.overflow == "wrap":
        return low_bits, check_range, wrap
    return low_bits, check_range, saturate, constant(lowest, form.low), constant(highest, form.high)
