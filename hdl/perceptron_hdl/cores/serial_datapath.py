"""The serial core's arithmetic: one multiplier and one full adder, a bit per clock."""

from __future__ import annotations

from myhdl import always, always_comb, block, concat

from perceptron_model.design import Design

from ..step_shape import step_shape
from ..wires import Block, Wire, bit, constant, counter, like, named, signed, unsigned


def word_clocks(design: Design) -> int:
    """Enough for the bits that a step drops, and then for a whole score or a whole sum."""
    shape = step_shape(design)
    return shape.shift + max(design.score_format.bits, shape.total_bits)


class Control:
    """What the core tells its datapath.

    During a word time `busy` is high and `clock` counts from 0 until `ending`. Within it,
    `shifting` lasts while the weight's own bits pass, `summing` from their start to the end, and
    `in_score` for a score's bits.
    """

    def __init__(self, design: Design) -> None:
        self.clock = counter(word_clocks(design) + 1)
        self.busy, self.ending = bit(), bit()
        self.shifting, self.summing, self.in_score = bit(), bit(), bit()
        self.take, self.rotate, self.load, self.clear = bit(), bit(), bit(), bit()
        self.is_bias, self.scoring, self.updating, self.target = bit(), bit(), bit(), bit()


@block
def _inputs(clk: Wire, ctl: Control, x: Wire, operand: Wire, design: Design) -> Block:
    """The sample's inputs in a ring. The operand is the last to enter it, or the bias input."""
    width, bias_x = len(x), like(x)
    total = design.inputs * width
    last = total - width
    inputs = unsigned(total)

    @always_comb
    def choose() -> None:
        if ctl.is_bias:
            operand.next = bias_x
        else:
            operand.next = inputs[total:last].signed()

    @always(clk.posedge)
    def hold() -> None:
        if ctl.take:
            inputs.next = x[width:]

    @always(clk.posedge)
    def shift() -> None:
        if ctl.take or ctl.rotate:
            if ctl.updating:
                inputs.next = concat(inputs[width:], inputs[total:width])
            else:
                inputs.next = concat(x[width:], inputs[total:width])

    return constant(bias_x, design.bias_input), choose, shift if design.inputs > 1 else hold


@block
def _multiplier(clk: Wire, run: Wire, serial: Wire, word: Wire, product_bit: Wire) -> Block:
    """A word times a number that arrives low bit first; the product leaves the same way."""
    width = len(word)
    addend, partial, total = like(word), like(word), signed(width + 1)

    @always_comb
    def gate() -> None:
        if serial:
            addend.next = word
        else:
            addend.next = 0

    @always_comb
    def add() -> None:
        total.next = partial + addend

    @always_comb
    def lowest() -> None:
        product_bit.next = total[0]

    @always(clk.posedge)
    def halve() -> None:
        if run:
            partial.next = total[width + 1 : 1].signed()
        else:
            partial.next = 0

    return gate, add, lowest, halve


@block
def _ring(
    clk: Wire,
    reset: Wire,
    ctl: Control,
    data: Wire,
    entering: Wire,
    limit: Wire,
    negative: Wire,
    head: Wire,
    tail: Wire,
    count: int,
) -> Block:
    """The weights, from `head` to `tail`. `limit` saturates the one that has just passed."""
    width = len(head)
    highest, lowest = like(tail), like(tail)
    limits = constant(highest, head.max - 1), constant(lowest, head.max)  # bit patterns
    middle_bits = (count - 2) * width
    next_bit = bit()

    @always(clk.posedge)
    def ends() -> None:
        if reset:
            head.next = 0
        elif ctl.shifting:
            head.next = concat(next_bit, head[width:1]).signed()
        elif ctl.load:
            head.next = data
        if reset:
            tail.next = 0
        elif ctl.shifting:
            tail.next = concat(entering, tail[width:1])
        elif limit:
            if negative:
                tail.next = lowest
            else:
                tail.next = highest

    middle = unsigned(middle_bits) if middle_bits else tail

    @always_comb
    def link() -> None:
        next_bit.next = middle[0]

    @always(clk.posedge)
    def shift() -> None:
        if reset:
            middle.next = 0
        elif ctl.shifting:
            middle.next = concat(tail[0], middle[middle_bits:1])

    return (*limits, ends, link, shift) if middle_bits else (*limits, ends, link)


@block
def serial_datapath(
    clk: Wire,
    reset: Wire,
    ctl: Control,
    x: Wire,
    data: Wire,
    head: Wire,
    score: Wire,
    sticky: Wire,
    design: Design,
) -> Block:
    """In a word time, the weight at the head of the ring passes to its tail.

    On the way it is multiplied by its input and added to `score`. When updating, the multiplier
    takes the rate in place of the weight, and the adder gives the weight its step. In the clock
    after that, `sticky` says that the score is not zero or, when updating, that the sum overflowed.
    """
    shape = step_shape(design)
    width, score_bits = len(head), len(score)
    operand, tail, rate = like(x), unsigned(width), unsigned(ctl.clock.max)
    weight_bit, weight_sign, serial, product_bit = bit(), bit(), bit(), bit()
    subtract, a, carry, sum_bit, last_sum_bit = bit(), bit(), bit(), bit(), bit()
    entering, limit = bit(), bit()
    round_up = product_bit if shape.rounds else bit()

    @always_comb
    def sign_extend() -> None:
        weight_bit.next = head[0] if ctl.shifting else weight_sign
        subtract.next = ctl.updating and not ctl.target

    @always_comb
    def saturate() -> None:
        limit.next = ctl.updating and sticky and not ctl.busy

    @always_comb
    def route() -> None:
        serial.next = rate[ctl.clock] if ctl.updating else weight_bit
        a.next = weight_bit if ctl.updating else score[0]

    @always_comb
    def full_adder() -> None:
        sum_bit.next = (a != product_bit) != carry

    @always_comb
    def enter() -> None:
        entering.next = sum_bit if ctl.updating else head[0]

    @always(clk.posedge)
    def add() -> None:
        last_sum_bit.next = ctl.updating and sum_bit
        weight_sign.next = ctl.busy and weight_bit
        if ctl.summing:
            if product_bit == carry:
                carry.next = product_bit
            else:  # in a subtraction, this is the borrow
                carry.next = a != subtract
        else:  # the last bit that the step drops rounds it
            carry.next = round_up
        # A sum has overflowed if its bits still change once the weight's own have passed.
        if not ctl.summing or (ctl.updating and ctl.shifting):
            sticky.next = False
        elif ctl.updating or ctl.in_score:
            sticky.next = sticky or sum_bit != last_sum_bit

    @always(clk.posedge)
    def accumulate() -> None:
        if ctl.clear:
            score.next = 0
        elif ctl.scoring and ctl.in_score:
            score.next = concat(sum_bit, score[score_bits:1]).signed()

    ring = _ring(
        clk, reset, ctl, data, entering, limit, last_sum_bit, head, tail, design.inputs + 1
    )
    return (
        named("ring", ring),
        named("sample", _inputs(clk, ctl, x, operand, design)),
        named("rate", constant(rate, shape.factor)),
        named("multiplier", _multiplier(clk, ctl.busy, serial, operand, product_bit)),
        *(sign_extend, route, full_adder, enter, add, accumulate),
        saturate if design.overflow == "saturate" else constant(limit, False),
        [] if shape.rounds else constant(round_up, False),
    )
