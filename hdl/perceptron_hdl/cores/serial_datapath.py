"""The serial core's datapath: two shift registers, or *rings*, a multiplier and a full adder."""

from __future__ import annotations

from myhdl import always, always_comb, concat

from perceptron_model.design import Design

from ..adders import step_shape
from ..wires import (
    Block,
    Wire,
    bit,
    constant,
    copy,
    like,
    module,
    named,
    register,
    signed,
    unsigned,
)
from .serial_control import SerialControl
from .serial_timer import WordTime


@module
def input_ring(clk: Wire, control: SerialControl, x: Wire, operand: Wire, design: Design) -> Block:
    """A shift register keeps a sample's inputs, and brings each round again for a correction.

    Ports:
        x: The input on offer ({design.input_format}), signed.
        operand: The input that entered the ring last.
    """
    if design.inputs == 1:
        return register(clk, x, operand, control.take)
    width = len(x)
    total = design.inputs * width
    inputs = unsigned(total)

    @always(clk.posedge)
    def shift() -> None:
        if control.take or control.rotate:
            if control.updating:
                inputs.next = concat(inputs[width:], inputs[total:width])
            else:
                inputs.next = concat(x[width:], inputs[total:width])

    @always_comb
    def newest() -> None:
        operand.next = inputs[total : total - width].signed()

    return shift, newest


class Ring:
    """The three parts of the shift register that holds the serial core's weights.

    Ports:
        head: The weight that passes next, low bit first.
        middle: Those behind it, the nearest in the low bits.
        tail: The weight that passed last.
    """

    def __init__(self, design: Design) -> None:
        width = design.weight_format.bits
        self.head, self.tail = signed(width), unsigned(width)
        if design.inputs > 1:
            self.middle = unsigned((design.inputs - 1) * width)


@module
def weight_ring(
    clk: Wire,
    reset: Wire,
    word: WordTime,
    control: SerialControl,
    data: Wire,
    sum_bit: Wire,
    overflow: Wire,
    negative: Wire,
    ring: Ring,
    design: Design,
) -> Block:
    """One circular shift register holds all weights. They move a bit per clock, and each in turn
    leaves at the head and comes back in at the tail, corrected if need be.

    Ports:
        data: The value of a load ({design.weight_format}).
        sum_bit: The next bit of the corrected weight.
        overflow: The weight that has just been corrected did not fit.
        negative: It was below the range.
    """
    head, tail, width = ring.head, ring.tail, len(ring.head)
    middle = ring.middle if design.inputs > 1 else tail
    middle_bits, entering = len(middle), bit()
    highest, lowest = like(tail), like(tail)  # bit patterns
    saturates = design.overflow == "saturate"

    @always_comb
    def enter() -> None:
        entering.next = sum_bit if control.updating else head[0]

    @always(clk.posedge)
    def shift_head() -> None:
        if reset:
            head.next = 0
        elif word.shifting:
            head.next = concat(middle[0], head[width:1]).signed()
        elif control.load:
            head.next = data

    @always(clk.posedge)
    def shift_middle() -> None:
        if reset:
            middle.next = 0
        elif word.shifting:
            middle.next = concat(tail[0], middle[middle_bits:1])

    @always(clk.posedge)
    def shift_tail() -> None:
        if reset:
            tail.next = 0
        elif word.shifting:
            tail.next = concat(entering, tail[width:1])
        elif saturates and control.rotate and overflow:
            if negative:
                tail.next = lowest
            else:
                tail.next = highest

    blocks = [constant(highest, head.max - 1), constant(lowest, head.max)]
    if design.inputs > 1:
        blocks.append(shift_middle)
    return enter, shift_head, blocks, shift_tail


@module
def serial_multiplier(
    clk: Wire,
    run: Wire,
    factor_bit: Wire,
    operand: Wire,
    is_bias: Wire,
    partial: Wire,
    product_bit: Wire,
    design: Design,
) -> Block:
    """A shift-and-add multiplier, whose factor arrives and whose product leaves low bit first.

    Ports:
        run: High for a whole multiplication, and low for a clock before it.
        factor_bit: The next bit of a weight, or of the rate.
        operand: The input ({design.input_format}), signed.
        is_bias: The bias input stands in for the operand.
        partial: The bits of the product so far that have not left yet.
        product_bit: The next bit of the product.
    """
    width, point = len(operand), design.input_format.fraction_bits
    added, total = signed(width + 1), signed(width + 1)
    kept, adds, has_bias = like(total), bit(), not design.no_bias

    @always_comb
    def add() -> None:
        added.next = partial + operand
        adds.next = factor_bit and not is_bias

    # A choice behind the adder shares its cells, where gates ahead of it would need their own.
    @always_comb
    def choose() -> None:
        total.next = added if adds else kept
        if has_bias:
            # The sign is chosen by gates, so that its flip-flop takes no cell for an enable.
            total.next[width] = (adds and added[width]) or (not adds and kept[width])
            # The bias input is one 1, above all bits of the partial product, so nothing carries.
            if is_bias:
                total.next[point] = factor_bit

    @always_comb
    def low_bit() -> None:
        product_bit.next = total[0]

    @always(clk.posedge)
    def halve() -> None:
        if run:
            partial.next = total[width + 1 : 1].signed()
        else:
            partial.next = 0

    return add, named("keep", copy(partial, kept)), choose, low_bit, halve


@module
def serial_adder(
    clk: Wire,
    word: WordTime,
    control: SerialControl,
    augend_bit: Wire,
    product_bit: Wire,
    sum_bit: Wire,
    negative: Wire,
    sticky: Wire,
    design: Design,
) -> Block:
    """One full adder works a bit per clock. It adds a product to the score or, in a correction,
    adds the step (rate * x) to a weight or subtracts it.

    Ports:
        augend_bit: The next bit of the score, or of the weight.
        product_bit: The next bit of the product, or of the step.
        sum_bit: The next bit of the sum.
        negative: After a word time of a correction: the sum is below zero.
        sticky: After a word time: the score is not zero or, in a correction, the sum overflowed.
    """
    subtract, carry = bit(), bit()
    rounds = step_shape(design).rounds

    @always_comb
    def add() -> None:
        subtract.next = control.updating and not control.target
        sum_bit.next = (augend_bit != product_bit) != carry

    @always(clk.posedge)
    def pass_carry() -> None:
        if word.summing:
            if product_bit == carry:
                carry.next = product_bit
            else:
                # In a subtraction, this is the borrow.
                carry.next = augend_bit != subtract
        else:
            # To round a step, the last bit that it drops is the first carry.
            carry.next = rounds and product_bit

    @always(clk.posedge)
    def watch_sum() -> None:
        negative.next = control.updating and sum_bit
        # A sum has overflowed if its bits still change once the weight's own have passed.
        if not word.summing or (control.updating and word.shifting):
            sticky.next = False
        elif control.updating or word.in_score:
            sticky.next = sticky or sum_bit != negative

    return add, pass_carry, watch_sum
