"""One lane of the folded core: a block RAM of weights, and the pipeline that runs through it."""

from __future__ import annotations

from myhdl import always, always_comb, block, concat

from perceptron_model.design import Design
from perceptron_model.mark1.plugboard import LIGHT

from ..conversion.marks import keep, no_rw_check
from ..score_unit import input_lane, multiplier
from ..update_unit import update_unit
from ..wires import (
    Block,
    Wire,
    bit,
    constant,
    copy,
    counter,
    discard,
    like,
    named,
    register,
    signed,
    unsigned,
)


class Control:
    """What the core tells its lanes. A digit is the pipeline stage that the signal belongs to.

    Stage 0 addresses the RAM, 1 has its word, 2 makes the pending update, and 3 has the true
    weight, which it writes back, multiplies, or hands to a read.
    """

    def __init__(self, design: Design) -> None:
        self.take, self.last_row, self.bias_turn = bit(), bit(), bit()
        self.row0, self.row3 = counter(design.beats), counter(design.beats)
        self.bias1, self.bias3 = bit(), bit()
        self.replace1, self.data1 = bit(), signed(design.weight_format.bits)
        self.scan3, self.load3, self.lane3 = bit(), bit(), counter(design.lanes)
        self.pending, self.pending_target, self.target = bit(), bit(), bit()


def product_stages(design: Design) -> int:
    """Two kept registers stop Yosys from miscompiling a wide accumulator into an iCE40 DSP."""
    return 1 if design.input_format == LIGHT else 2


@block
def _memory(clk: Wire, ctl: Control, word3: Wire, word1: Wire, lane: int, design: Design) -> Block:
    """The lane's words. Lane 0 also has the bias, in a register, so 2**k inputs fill a RAM."""
    words = [like(word3) for _ in range(design.beats)]
    fetched = like(word3) if lane == 0 else word1
    write = bit()

    @always_comb
    def select() -> None:
        write.next = ctl.scan3 or (ctl.load3 and ctl.lane3 == lane)

    @always(clk.posedge)
    def ram() -> None:
        if write and not ctl.bias3:
            words[ctl.row3].next = word3
        fetched.next = words[ctl.row0]

    if lane:
        return select, ram, no_rw_check(words)
    bias = like(word3)

    @always(clk.posedge)
    def hold() -> None:
        if write and ctl.bias3:
            bias.next = word3

    @always_comb
    def choose() -> None:
        word1.next = bias if ctl.bias1 else fetched

    return select, ram, no_rw_check(words), constant(bias, 0) if design.no_bias else hold, choose


@block
def folded_lane(
    clk: Wire,
    ctl: Control,
    data: Wire,
    w3: Wire,
    term: Wire,
    overflow4: Wire,
    lane: int,
    design: Design,
) -> Block:
    """Inputs lane + 1, lane + 1 + lanes, ... of every sample.

    A word holds a weight and the input that it last met. After a mistake that input's update is
    *pending*: it is made when the weight is next fetched, so a correction costs no extra clocks.
    Outside a sample the input is zero, and so are `term` and `overflow4`.
    """
    width, operand = design.weight_format.bits, design.operand_bits
    word_bits = width + operand

    x0, x1, x2, x3, pending_x2, bias_x = (signed(operand) for _ in range(6))
    w2, updated2, updated3 = signed(width), signed(width), signed(width)
    word1, word3 = unsigned(word_bits), unsigned(word_bits)
    overflow2, overflow3 = bit(), bit()
    product3, product4 = signed(word_bits), signed(word_bits)

    # The last row may end before this lane.
    in_last_row = (design.beats - 1) * design.lanes + lane < design.inputs
    has_input = ctl.take if in_last_row else bit()

    @always_comb
    def skip_last_row() -> None:
        has_input.next = ctl.take and not ctl.last_row

    @always(clk.posedge)
    def stages() -> None:
        if has_input:
            x1.next = x0
        elif ctl.bias_turn:
            x1.next = bias_x
        else:
            x1.next = 0

        x2.next = x1
        if ctl.replace1:
            w2.next = ctl.data1
        else:
            w2.next = word1[width:].signed()
        if ctl.pending and not ctl.replace1:
            pending_x2.next = word1[word_bits:width].signed()
        else:
            pending_x2.next = 0

        x3.next = x2
        w3.next = updated2

        overflow4.next = overflow3
        product4.next = product3

    @always_comb
    def pack() -> None:
        word3.next = concat(x3[operand:], w3[width:])

    if product_stages(design) == 1:
        output = [named("term", copy(product4, term))]
    else:
        product5 = like(product4)
        delay = named("delay", register(clk, product4, product5))
        output = [delay, keep(product5), named("term", copy(product5, term))]
    return (
        named("input", input_lane(data, lane, x0, design)),
        named("bias_input", constant(bias_x, design.bias_input if lane == 0 else 0)),
        named("memory", _memory(clk, ctl, word3, word1, lane, design)),
        named(
            "update", update_unit(w2, pending_x2, ctl.pending_target, updated2, overflow2, design)
        ),
        # The result must already say whether the update that it leaves pending will overflow.
        named("lookahead", update_unit(w3, x3, ctl.target, updated3, overflow3, design)),
        named("known_overflow", discard(overflow2)),
        named("later_weight", discard(updated3)),
        named("multiplier", multiplier(w3, x3, product3, design)),
        *(stages, pack, keep(product4), *output),
        [] if in_last_row else skip_last_row,
    )
