"""One lane of the folded core: a block RAM of weights, and the pipeline that runs through it."""

from __future__ import annotations

from myhdl import always, always_comb, block, concat, intbv

from perceptron_model.design import Design
from perceptron_model.mark1.plugboard import LIGHT

from ..score_unit import input_lane, multiplier
from ..update_unit import update_unit
from ..wires import Block, Wire, bit, copy, counter, like, named, register, signed, unsigned


class Control:
    """What the core tells its lanes. A digit is the pipeline stage that the signal belongs to.

    Stage 0 addresses the RAM, 1 has its word, 2 adds the step still owed, and 3 has the true
    weight, which it writes back, multiplies, or hands to a read.
    """

    def __init__(self, design: Design) -> None:
        self.take, self.last_row, self.bias_turn = bit(), bit(), bit()
        self.row0, self.row3 = counter(design.beats), counter(design.beats)
        self.bias1, self.bias3 = bit(), bit()
        self.replace1, self.data1 = bit(), signed(design.weight_format.bits)
        self.scan3, self.load3, self.lane3 = bit(), bit(), counter(design.lanes)
        self.owed, self.owed_target, self.target = bit(), bit(), bit()


def product_stages(design: Design) -> int:
    """Two kept registers stop Yosys from miscompiling a wide accumulator into an iCE40 DSP."""
    return 1 if design.input_format == LIGHT else 2


@block
def _memory(clk: Wire, ctl: Control, word3: Wire, word1: Wire, lane: int, rows: int) -> Block:
    """The lane's words. Lane 0 also has the bias, in a register, so 2**k inputs fill a RAM."""
    words_ram = [like(word3) for _ in range(rows)]
    fetched = like(word3) if lane == 0 else word1
    write = bit()

    @always_comb
    def select() -> None:
        write.next = ctl.scan3 or (ctl.load3 and ctl.lane3 == lane)

    @always(clk.posedge)
    def ram() -> None:
        if write and not ctl.bias3:
            words_ram[ctl.row3].next = word3
        fetched.next = words_ram[ctl.row0]

    if lane:
        return select, ram
    bias = like(word3)

    @always(clk.posedge)
    def hold() -> None:
        if write and ctl.bias3:
            bias.next = word3

    @always_comb
    def choose() -> None:
        word1.next = bias if ctl.bias1 else fetched

    return select, ram, hold, choose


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

    A word holds a weight and the input that it last met. After a mistake that input's step is
    owed, and is added whenever the weight is next fetched, so a correction costs no extra pass.
    Outside a sample the input is zero, and so are `term` and `overflow4`.
    """
    width, operand = design.weight_format.bits, design.operand_bits
    word_bits = width + operand
    one = design.input_format.one if lane == 0 else 0
    in_last_row = (design.beats - 1) * design.lanes + lane < design.inputs

    x0, x1, x2, x3, owed_x2 = (signed(operand) for _ in range(5))
    w2, paid = signed(width), signed(width)
    word1, word3 = unsigned(word_bits), unsigned(word_bits)
    overflow3, product3, product4_kept = bit(), signed(word_bits), signed(word_bits)

    @always(clk.posedge)
    def stages() -> None:
        if ctl.take and (in_last_row or not ctl.last_row):
            x1.next = x0
        elif ctl.bias_turn:
            x1.next = intbv(one)[operand:].signed()
        else:
            x1.next = 0

        x2.next = x1
        if ctl.replace1:
            w2.next = ctl.data1
        else:
            w2.next = word1[width:].signed()
        if ctl.owed and not ctl.replace1:
            owed_x2.next = word1[word_bits:width].signed()
        else:
            owed_x2.next = 0

        x3.next = x2
        w3.next = paid

        overflow4.next = overflow3
        product4_kept.next = product3

    @always_comb
    def pack() -> None:
        word3.next = concat(x3[operand:], w3[width:])

    if product_stages(design) == 1:
        output = [named("term", copy(product4_kept, term))]
    else:
        product5_kept = like(product4_kept)
        output = [
            named("delay", register(clk, product4_kept, product5_kept)),
            named("term", copy(product5_kept, term)),
        ]
    return (
        named("input", input_lane(data, lane, x0, design)),
        named("memory", _memory(clk, ctl, word3, word1, lane, design.beats)),
        named("update", update_unit(w2, owed_x2, ctl.owed_target, paid, None, design)),
        # The result must say now whether the step that it leaves owing will overflow.
        named("foresee", update_unit(w3, x3, ctl.target, None, overflow3, design)),
        named("multiplier", multiplier(w3, x3, product3, design)),
        *(stages, pack, *output),
    )
