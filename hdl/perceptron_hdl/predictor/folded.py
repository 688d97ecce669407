"""The folded and the serial predictor: weights in ROM, which meet a sample beat by beat.

The two differ only in their multiplier. The serial one only adds, and takes a clock for each bit.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from myhdl import always, always_comb, block, concat

from perceptron_model.design import Design

from ..conversion.marks import keep
from ..cores.folded_control import product_stages
from ..score_unit import input_lane, multiplier
from ..wires import (
    Block,
    Wire,
    add,
    bit,
    constant,
    copy,
    counter,
    field,
    like,
    module,
    named,
    register,
    rom,
    signed,
    tree,
    tree_depth,
    unsigned,
)
from .ports import SamplePort
from .weights import Row, sum_bits, weight_bits, weight_rows


def beat_clocks(design: Design) -> int:
    """From one beat to the next."""
    return design.operand_bits + 1 if design.core == "serial" else 1


def pipeline_stages(design: Design) -> int:
    """From a beat to the clock in which its products are added to the score."""
    if design.core == "serial":
        return beat_clocks(design)
    return 1 + product_stages(design) + tree_depth(design.lanes)


class Control:
    """What the scorer tells its response units.

    Ports:
        take: A beat is taken.
        beat: Its number in the sample, from 0.
        under_way: A beat's products are being made.
        adding: A beat's products have arrived.
        restart: The score goes back to the bias.
    """

    def __init__(self, design: Design) -> None:
        self.take, self.beat = bit(), counter(design.beats)
        self.under_way, self.adding, self.restart = bit(), bit(), bit()


@module
def pipelined_multiplier(clk: Wire, weight: Wire, x: Wire, product: Wire, design: Design) -> Block:
    """product = weight * x, through registers.

    Ports:
        weight: A weight, a clock after its input.
        x: An input ({design.input_format}).
        product: Their product, on the score's grid.
    """
    x1 = like(x)
    stages = tuple(like(product) for _ in range(product_stages(design) + 1))
    return (
        named("input", register(clk, x, x1)),
        named("multiply", multiplier(weight, x1, stages[0], design)),
        [register(clk, early, late) for early, late in pairwise(stages)],
        [keep(stage) for stage in stages[1:]],
        copy(stages[-1], product),
    )


@module
def serial_multiplier(
    clk: Wire, start: Wire, running: Wire, weight: Wire, x: Wire, product: Wire
) -> Block:
    """product = weight * x by doubling and adding, from the highest bit of x down.

    Ports:
        start: Take `x` at this edge.
        running: High for as many clocks after `start` as `x` has bits.
        weight: A weight, which holds while `running`.
        x: An input.
        product: Their product, once `running` is low again.
    """
    x_bits = len(x)
    rest, at_sign, wide = unsigned(x_bits), bit(), like(product)

    @always(clk.posedge)
    def multiply() -> None:
        at_sign.next = start
        if start:
            rest.next = x[x_bits:]
            product.next = 0
        elif running:
            rest.next = rest << 1
            if not rest[x_bits - 1]:
                product.next = product << 1
            elif at_sign:
                # The sign bit counts negatively.
                product.next = -wide
            else:
                product.next = (product << 1) + wide

    return named("widen", copy(weight, wide)), multiply


@block
def _lane(
    clk: Wire, control: Control, x: Wire, term: Wire, words: list[int], bits: int, design: Design
) -> Block:
    """One input of each beat, times its weight from ROM."""
    word, weight, product = unsigned(bits), signed(bits), signed(bits + len(x))
    if design.core == "serial":
        times = serial_multiplier(clk, control.take, control.under_way, weight, x, product)
    else:
        times = pipelined_multiplier(clk, weight, x, product, design)
    return (
        named("weights", rom(clk, control.take, control.beat, word, words)),
        named("weight", field(word, 0, bits, weight, True)),
        named("multiplier", times),
        named("term", copy(product, term)),
    )


@module
def response_unit(
    clk: Wire, control: Control, data: Wire, score: Wire, row: Row, design: Design
) -> Block:
    """Starts from the bias, and adds each input times its weight from ROM.

    The ROM and the sum have only the bits that these weights need.

    Ports:
        data: A beat's inputs ({design.input_format}), the first in the low bits.
        score: The sum so far ({design.score_format}).
    """
    lanes, bits = design.lanes, weight_bits(row[1:])
    total = signed(sum_bits(row, design))
    bias, term = like(total), like(total)
    operands = tuple(signed(design.operand_bits) for _ in range(lanes))
    terms = tuple(like(total) for _ in range(lanes))

    @always(clk.posedge)
    def accumulate() -> None:
        if control.restart:
            total.next = bias
        elif control.adding:
            total.next = total + term

    blocks = [constant(bias, row[0] * design.bias_input)]
    for n in range(lanes):
        words = list(row[1 + n :: lanes])  # past them the ROM holds 0, for a lane with no input
        blocks.append(named(f"input{n}", input_lane(data, n, operands[n], design)))
        blocks.append(
            named(f"lane{n}", _lane(clk, control, operands[n], terms[n], words, bits, design))
        )
    return *blocks, named("sum", tree(add, terms, term, clk)), accumulate, copy(total, score)


@module
def folded_scorer(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    valid: Wire,
    ready: Wire,
    scores: Sequence[Wire],
    design: Design,
) -> Block:
    """Scores a sample beat by beat. The next one starts once the scores are taken.

    Ports:
        valid: The scores are offered.
        ready: They are taken.
        scores: A response unit's score ({design.score_format}).
    """
    control, stages, last_beat = Control(design), pipeline_stages(design), design.beats - 1
    taking = bit()
    filled = unsigned(stages)  # a bit for each pipeline stage that holds a beat

    @always_comb
    def status() -> None:
        control.under_way.next = filled[stages - 1 :] != 0
        control.adding.next = filled[stages - 1]
        control.restart.next = reset or (valid and ready)

    @always_comb
    def admit_when_free() -> None:
        sample.ready.next = taking and not control.under_way

    @always_comb
    def transfer() -> None:
        control.take.next = sample.valid and sample.ready

    @always(clk.posedge)
    def sequence() -> None:
        if control.restart:
            taking.next = True
            control.beat.next = 0
            filled.next = 0
            valid.next = False
        else:
            filled.next = concat(filled[stages - 1 :], control.take)
            valid.next = not (taking or control.under_way)
            if control.take:
                taking.next = control.beat != last_beat
                control.beat.next = control.beat + 1

    units = [
        named(f"unit{k}", response_unit(clk, control, sample.data, scores[k], row, design.unit))
        for k, row in enumerate(weight_rows(design))
    ]
    admit = admit_when_free if design.core == "serial" else copy(taking, sample.ready)
    return *units, status, admit, transfer, sequence
