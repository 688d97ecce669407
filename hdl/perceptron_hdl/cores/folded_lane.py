"""One lane of the folded core: a block RAM of weights, with its update units and multiplier.

                     ┌─────────────────── w, x ───────────────────┐
                     ▼                                            │
                  ┌─────┐  old w, old x   ┌─────────────┐    w    │    ┌──────────┐    ┌───────┐
input's number ──▶│ RAM ├────────────────▶│ update unit ├─────────┴───▶│ multiply ├───▶│ total │
                  └─────┘                 └──────▲──────┘              └────▲─────┘    └───────┘
                                              pending                    input x
"""

from __future__ import annotations

from myhdl import always, always_comb, block, concat

from perceptron_model.design import Design

from ..conversion.marks import keep
from ..score_unit import multiplier
from ..update_unit import update_unit
from ..wires import (
    Block,
    Wire,
    bit,
    both,
    constant,
    copy,
    like,
    module,
    named,
    ram,
    register,
    signed,
    unsigned,
)
from .folded_control import Phase, Pipeline, product_stages


class Pending:
    """The signals of the correction that the last sample called for, and that is yet to be made.

    Ports:
        valid: Each weight has yet to be corrected, using the input that is stored beside it.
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
    """A lane is one of the folded core's multipliers, with a RAM for the weights that it uses.

    Each word of the RAM holds a weight, and the input that it was last multiplied by. After a
    mistake the correction is left *pending*. It is made from that stored input when the weight is
    next fetched, so it costs no extra clocks. A digit in a name is a pipeline stage.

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
    product3, overflow3 = signed(word_bits), bit()
    overflow2_unused, updated3_unused = like(overflow3, unread=True), like(updated2, unread=True)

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
    def stages3_and_4() -> None:
        x3.next = x2
        w3.next = updated2
        overflow4.next = overflow3

    @always_comb
    def pack() -> None:
        word3.next = concat(x3[operand:], w3[width:])

    update = update_unit(w2, pending_x2, pending.target, updated2, overflow2_unused, design)
    # The result must already say whether the update that it leaves pending will overflow.
    lookahead = update_unit(w3, x3, phase.target, updated3_unused, overflow3, design)
    blocks = [
        named("", _input(clk, phase, x0, x1, lane, design)),
        named("", _memory(clk, pipe, word3, word1, lane, design)),
        named("update", update),
        named("lookahead", lookahead),
        named("multiplier", multiplier(w3, x3, product3, design)),
        named("", held_product(clk, product3, term, design)),
    ]
    return blocks, stage2, stages3_and_4, pack


@block
def held_product(clk: Wire, product: Wire, term: Wire, design: Design) -> Block:
    """Pipeline registers delay a multiplier's product before it is added to the score. Synthesis is
    told to keep them.
    """
    held = tuple(like(product) for _ in range(product_stages(design)))
    blocks = []
    for n in range(len(held)):
        blocks += [register(clk, held[n - 1] if n else product, held[n]), keep(held[n])]
    return blocks, copy(held[-1], term)


@block
def _input(clk: Wire, phase: Phase, x0: Wire, x1: Wire, lane: int, design: Design) -> Block:
    """A register holds an input for one clock, while its weight is fetched from RAM. It holds 0
    when no sample is being scored.
    """
    # If the lanes do not divide the inputs evenly, the last row ends before the later lanes.
    ends_early = (design.beats - 1) * design.lanes + lane >= design.inputs
    has_bias = lane == 0 and not design.no_bias
    bias_input = like(x0)

    @always(clk.posedge)
    def stage1() -> None:
        if phase.take and not (ends_early and phase.last_row):
            x1.next = x0
        elif has_bias and phase.bias_turn:
            x1.next = bias_input
        else:
            x1.next = 0

    return constant(bias_input, design.bias_input), stage1


@block
def _memory(
    clk: Wire, pipe: Pipeline, word3: Wire, word1: Wire, lane: int, design: Design
) -> Block:
    """A RAM holds the weights for one multiplier. Beside each weight is the input that it was last
    multiplied by, which a later correction needs.
    """
    # The bias has a register instead, so that 2**k inputs need only 2**k words.
    only_lane = design.lanes == 1
    write, write_row, always_read = bit(), bit(), bit()
    fetched = like(word3) if lane == 0 else word1
    bias, write_bias = like(word3), bit()

    @always_comb
    def enable() -> None:
        write.next = pipe.sample3 or (pipe.load3 and (only_lane or pipe.lane3 == lane))

    @always_comb
    def to_row() -> None:
        write_row.next = write and not pipe.bias3

    @always_comb
    def choose() -> None:
        word1.next = bias if pipe.bias1 else fetched

    rows = ram(clk, write_row, pipe.row3, word3, always_read, pipe.row0, fetched, design.beats)
    blocks = [enable, to_row, constant(always_read, True), named("ram", rows)]
    if lane > 0:  # the bias belongs to lane 0
        return blocks
    if design.no_bias:
        return blocks, constant(bias, 0), choose
    holder = named("bias", bias_register(clk, write_bias, word3, bias))
    return blocks, both(write, pipe.bias3, write_bias), holder, choose


@module
def bias_register(clk: Wire, write: Wire, word: Wire, bias: Wire) -> Block:
    """A register holds the bias, which is the one weight that is not in a RAM.

    Ports:
        write: Stores `word` at this edge.
        word: The bias in the low bits, and the input that it last met above them.
        bias: The word that was last stored.
    """
    return register(clk, word, bias, write)
