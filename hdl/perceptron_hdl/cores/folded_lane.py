"""One lane of the folded core: a block RAM of weights, and the pipeline that runs through it."""

from __future__ import annotations

from myhdl import always, always_comb, block, concat

from perceptron_model.design import Design

from ..conversion.marks import keep
from ..conversion.memories import ram
from ..score_unit import multiplier
from ..update_unit import update_unit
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
from .folded_control import Phase, Pipeline, product_stages


class Pending:
    """The correction that the last sample left to be made.

    Ports:
        valid: Each weight has yet to take its step, for the input that is stored beside it.
        target: The class of the sample that left the update pending.
    """

    def __init__(self) -> None:
        self.valid, self.target = bit(), bit()


@module
def folded_lane(
    clk: Wire,
    phase: Phase,
    pipe: Pipeline,
    pending: Pending,
    x0: Wire,
    w3: Wire,
    term: Wire,
    overflow4: Wire,
    lane: int,
    design: Design,
) -> Block:
    """One input of each beat, with its weight from each row. A digit is a pipeline stage.

    A word holds a weight and the input that it last met. After a mistake that input's update is
    *pending*: it is made when the weight is next fetched, so a correction costs no extra clocks.

    Ports:
        x0: This lane's input ({design.input_format}), signed.
        w3: The weight that was fetched, after any pending update ({design.weight_format}).
        term: That weight times its input ({design.score_format}), or 0 outside a sample.
        overflow4: A correction for that input would overflow that weight.
    """
    width, operand = design.weight_format.bits, design.operand_bits
    word_bits = width + operand

    x1, x2, x3, pending_x2 = (signed(operand) for _ in range(4))
    w2, updated2 = signed(width), signed(width)
    word1, word3 = unsigned(word_bits), unsigned(word_bits)
    overflow3 = bit()
    overflow2_unused, updated3_unused = like(overflow3, unread=True), like(updated2, unread=True)
    product3, product4 = signed(word_bits), signed(word_bits)

    @always(clk.posedge)
    def stage2() -> None:
        x2.next = x1
        if pipe.replace1:
            w2.next = pipe.data1
        else:
            w2.next = word1[width:].signed()
        # With no update pending, the step is that for an input of 0.
        if pending.valid and not pipe.replace1:
            pending_x2.next = word1[word_bits:width].signed()
        else:
            pending_x2.next = 0

    @always(clk.posedge)
    def stage3() -> None:
        x3.next = x2
        w3.next = updated2

    @always_comb
    def pack() -> None:
        word3.next = concat(x3[operand:], w3[width:])

    @always(clk.posedge)
    def stage4() -> None:
        overflow4.next = overflow3
        product4.next = product3

    if product_stages(design) == 1:
        output = [named("term", copy(product4, term))]
    else:
        product5 = like(product4)
        stage5 = named("stage5", register(clk, product4, product5))
        output = [stage5, keep(product5), named("term", copy(product5, term))]
    return (
        named("", _input(clk, phase, x0, x1, lane, design)),
        named("", _memory(clk, pipe, word3, word1, lane, design)),
        stage2,
        named(
            "update",
            update_unit(w2, pending_x2, pending.target, updated2, overflow2_unused, design),
        ),
        *(stage3, pack),
        # The result must already say whether the update that it leaves pending will overflow.
        named("lookahead", update_unit(w3, x3, phase.target, updated3_unused, overflow3, design)),
        named("multiplier", multiplier(w3, x3, product3, design)),
        *(stage4, keep(product4), *output),
    )


@block
def _input(clk: Wire, phase: Phase, x0: Wire, x1: Wire, lane: int, design: Design) -> Block:
    """The input that meets the word being fetched. It is 0 outside a sample."""
    bias_input = like(x0)
    in_last_row = (design.beats - 1) * design.lanes + lane < design.inputs
    has_input = phase.take if in_last_row else bit()

    @always_comb
    def skip_last_row() -> None:
        # The last row ends before this lane.
        has_input.next = phase.take and not phase.last_row

    @always(clk.posedge)
    def stage1() -> None:
        if has_input:
            x1.next = x0
        else:
            x1.next = 0

    @always(clk.posedge)
    def stage1_with_bias() -> None:
        if has_input:
            x1.next = x0
        elif phase.bias_turn:
            x1.next = bias_input
        else:
            x1.next = 0

    if lane == 0 and not design.no_bias:
        return constant(bias_input, design.bias_input), stage1_with_bias
    return stage1 if in_last_row else (skip_last_row, stage1)


@block
def _memory(
    clk: Wire, pipe: Pipeline, word3: Wire, word1: Wire, lane: int, design: Design
) -> Block:
    """A word for each row. Lane 0 has the bias too, in a register, so 2**k inputs fill a RAM."""
    write, write_row, always_read = bit(), bit(), bit()
    fetched = like(word3) if lane == 0 else word1
    bias, write_bias = like(word3), bit()

    @always_comb
    def select() -> None:
        write.next = pipe.sample3 or (pipe.load3 and pipe.lane3 == lane)

    @always_comb
    def enable() -> None:
        write.next = pipe.sample3 or pipe.load3

    @always_comb
    def to_row() -> None:
        write_row.next = write and not pipe.bias3

    @always_comb
    def to_bias() -> None:
        write_bias.next = write and pipe.bias3

    @always_comb
    def choose() -> None:
        word1.next = bias if pipe.bias1 else fetched

    rows = ram(clk, write_row, pipe.row3, word3, always_read, pipe.row0, fetched, design.beats)
    blocks = [select if design.lanes > 1 else enable, to_row, constant(always_read, True)]
    blocks.append(named("ram", rows))
    if lane:
        return blocks
    if design.no_bias:
        return *blocks, constant(bias, 0), choose
    return *blocks, to_bias, named("bias", bias_register(clk, write_bias, word3, bias)), choose


@module
def bias_register(clk: Wire, write: Wire, word: Wire, bias: Wire) -> Block:
    """The one word that is not in a RAM.

    Ports:
        write: Stores `word` at this edge.
        word: The bias in the low bits, and the input that it last met above them.
        bias: The word that was last stored.
    """

    @always(clk.posedge)
    def hold() -> None:
        if write:
            bias.next = word

    return hold
