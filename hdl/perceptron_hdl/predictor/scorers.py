"""The scorers: circuits that compute every class's score from weights that never change.

The parallel and the pipelined scorer take a whole sample at once, and each weight is a constant.
The folded scorer has its weights in ROM, and takes a few inputs at a time, in transfers called
*beats*. A serial design uses the folded scorer too, with a multiplier that takes a clock per bit.
"""

from __future__ import annotations

from myhdl import always, always_comb, block

from perceptron_model.design import Design
from perceptron_model.formats import signed_bits

from ..cores.folded_control import product_stages
from ..cores.folded_lane import held_product
from ..cores.pipelined import pipelined_score_unit, stage_count
from ..cores.pipelined_queue import QUEUE_CLOCKS, result_queue
from ..ports import ResultPort, SamplePort
from ..score_unit import input_lane, multiplier, score_unit
from ..wires import (
    Block,
    Wire,
    add,
    bit,
    both,
    constant,
    copy,
    counter,
    field,
    history,
    join,
    like,
    module,
    named,
    register,
    rom,
    signed,
    split,
    tree,
    tree_depth,
    unsigned,
)

Row = tuple[int, ...]
"""A `Row` holds one response unit's raw weights, bias first."""


def beat_clocks(design: Design) -> int:
    """Return the clocks between two transfers of a sample's inputs, when the weights are in ROM."""
    return design.operand_bits + 1 if design.core == "serial" else 1


def scoring_clocks(design: Design) -> int:
    """Return the clocks from the arrival of a sample's last inputs until its scores are offered."""
    if design.core == "parallel":
        return 1
    if design.core == "pipelined":
        return stage_count(design) + QUEUE_CLOCKS
    if design.core == "serial":
        return beat_clocks(design) + 1
    return product_stages(design) + tree_depth(design.lanes) + 2


class Scores:
    """The signals that offer one sample's scores, with a handshake of `valid` and `ready`."""

    def __init__(self, result: ResultPort, design: Design) -> None:
        self.valid, self.ready = result.valid, result.ready
        self.scores = tuple(signed(design.score_format.bits) for _ in range(design.responses))


@module
def parallel_scorer(
    clk: Wire, reset: Wire, sample: SamplePort, result: Scores, design: Design
) -> Block:
    """The parallel scorer takes a whole sample on every clock, with a constant for each weight.

    Ports:
        result: One class's score ({design.score_format}).
        result.valid: The scores are offered.
        result.ready: They are taken.
    Latency: one clock.
    """
    xs, take = tuple(signed(design.operand_bits) for _ in range(design.inputs)), bit()
    sums = tuple(like(score) for score in result.scores)

    @always_comb
    def admit() -> None:
        sample.ready.next = result.ready or not result.valid

    @always(clk.posedge)
    def offer() -> None:
        result.valid.next = not reset and (take or not sample.ready)

    blocks = [named(f"x{j + 1}", input_lane(sample.data, j, x, design)) for j, x in enumerate(xs)]
    for k, row in enumerate(design.weights_after_reset):
        blocks.append(named(f"unit{k}", _fixed_score(clk, xs, sums[k], row, design.unit)))
        blocks.append(named(f"score{k}", register(clk, sums[k], result.scores[k], take)))
    return blocks, admit, both(sample.valid, sample.ready, take), offer


@module
def pipelined_scorer(
    clk: Wire, reset: Wire, sample: SamplePort, result: Scores, design: Design
) -> Block:
    """The pipelined scorer takes a whole sample on every clock, and scores it over several.

    Its weights are constants, so no sample ever has to be scored again.

    Ports:
        result: One class's score ({design.score_format}).
        result.valid: The scores are offered.
        result.ready: They are taken.
    """
    bits, clocks = sum(map(len, result.scores)), scoring_clocks(design.unit)
    data, sums = like(sample.data), tuple(like(score) for score in result.scores)
    take, scored, newest, oldest = bit(), bit(), unsigned(bits), unsigned(bits)
    occupied = unsigned(stage_count(design.unit))  # a bit for each stage that holds a sample
    units = [
        named(f"unit{k}", _fixed_score(clk, data, sums[k], row, design.unit))
        for k, row in enumerate(design.weights_after_reset)
    ]
    queue = result_queue(clk, reset, take, sample.ready, scored, newest, result, oldest, clocks)
    return (
        both(sample.valid, sample.ready, take),
        named("stages", history(clk, reset, take, occupied)),
        field(occupied, len(occupied) - 1, 1, scored),
        named("inputs", register(clk, sample.data, data)),
        units,
        named("pack", join(sums, newest)),
        named("queue", queue),
        named("unpack", split(oldest, result.scores)),
    )


@block
def _fixed_score(clk: Wire, inputs: Wire, score: Wire, row: Row, design: Design) -> Block:
    """A score unit computes one class's score, from weights that are constants."""
    weights = tuple(signed(design.weight_format.bits) for _ in row)
    constants = [constant(weight, value) for weight, value in zip(weights, row, strict=True)]
    if design.core == "pipelined":
        return constants, named("score", pipelined_score_unit(clk, weights, inputs, score, design))
    return constants, named("score", score_unit(weights, inputs, score, design))


class ScorerControl:
    """The signals that tell each class's circuit when to take inputs, add products and start again.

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
def folded_scorer(
    clk: Wire, reset: Wire, sample: SamplePort, result: Scores, design: Design
) -> Block:
    """The folded scorer computes scores from weights in ROM, and takes a sample a few inputs at a
    time. The next sample starts once the scores are taken.

    Ports:
        result: One class's score ({design.score_format}).
        result.valid: The scores are offered.
        result.ready: They are taken.
    """
    control, taking = ScorerControl(design), bit()
    stages, last_beat = scoring_clocks(design) - 1, design.beats - 1
    filled = unsigned(stages)  # a bit for each pipeline stage that holds a beat
    is_serial = design.core == "serial"  # its multiplier has room for only one beat

    @always_comb
    def status() -> None:
        control.under_way.next = filled[stages - 1 :] != 0
        control.adding.next = filled[stages - 1]
        control.restart.next = reset or (result.valid and result.ready)

    @always_comb
    def admit() -> None:
        sample.ready.next = taking and not (is_serial and control.under_way)

    @always(clk.posedge)
    def sequence() -> None:
        if control.restart:
            taking.next = True
            control.beat.next = 0
            result.valid.next = False
        else:
            result.valid.next = not (taking or control.under_way)
            if control.take:
                taking.next = control.beat != last_beat
                control.beat.next = control.beat + 1

    blocks = [
        named(
            f"unit{k}", response_unit(clk, control, sample.data, result.scores[k], row, design.unit)
        )
        for k, row in enumerate(design.weights_after_reset)
    ]
    blocks.append(named("stages", history(clk, control.restart, control.take, filled)))
    return blocks, status, admit, both(sample.valid, sample.ready, control.take), sequence


@module
def response_unit(
    clk: Wire, control: ScorerControl, data: Wire, score: Wire, row: Row, design: Design
) -> Block:
    """A response unit computes one class's score. It starts from the bias, and adds each input
    times its weight from ROM.

    The ROM and the sum have only the bits that these weights need.

    Ports:
        data: A beat's inputs ({design.input_format}), the first in the low bits.
        score: The sum so far ({design.score_format}).
    """
    total = signed(_sum_bits(row, design))
    bias, term = like(total), like(total)
    terms = tuple(like(total) for _ in range(design.lanes))

    @always(clk.posedge)
    def accumulate() -> None:
        if control.restart:
            total.next = bias
        elif control.adding:
            total.next = total + term

    blocks = [constant(bias, row[0] * design.bias_input)]
    for n in range(design.lanes):
        blocks.append(named(f"lane{n}", _lane(clk, control, data, terms[n], n, row, design)))
    return blocks, named("sum", tree(add, terms, term, clk)), accumulate, copy(total, score)


def _weight_bits(row: Row) -> int:
    """Return the bit width that fits every weight in `row`, not counting the bias."""
    return max(2, signed_bits(min(row[1:]), max(row[1:])))


def _sum_bits(row: Row, design: Design) -> int:
    """Return the width that fits every product and partial sum of a score with these weights."""
    form = design.input_format
    extremes = [(0, row[0] * design.bias_input)]
    extremes += [(weight * form.low, weight * form.high) for weight in row[1:]]
    bits = signed_bits(sum(map(min, extremes)), sum(map(max, extremes)))
    return max(bits, _weight_bits(row) + design.operand_bits)


@block
def _lane(
    clk: Wire, control: ScorerControl, data: Wire, term: Wire, lane: int, row: Row, design: Design
) -> Block:
    """A lane is one multiplier and its ROM. It takes one input of each transfer, and multiplies
    that by its weight.
    """
    bits, x = _weight_bits(row), signed(design.operand_bits)
    word, weight, product = unsigned(bits), signed(bits), signed(bits + len(x))
    words = row[1 + lane :: design.lanes]  # past them the ROM holds 0, for a lane with no input
    if design.core == "serial":
        times = serial_multiplier(clk, control.take, control.under_way, weight, x, product)
    else:
        times = pipelined_multiplier(clk, weight, x, product, design)
    return (
        named("input", input_lane(data, lane, x, design)),
        named("weights", rom(clk, control.take, control.beat, word, words)),
        named("weight", field(word, 0, bits, weight, is_signed=True)),
        named("multiplier", times),
        named("term", copy(product, term)),
    )


@module
def pipelined_multiplier(clk: Wire, weight: Wire, x: Wire, product: Wire, design: Design) -> Block:
    """A multiplier with a register ahead of its input, and registers behind its product.

    Ports:
        weight: A weight, a clock after its input.
        x: An input ({design.input_format}).
        product: Their product, with as many fraction bits as the score.
    """
    x1, product1 = like(x), like(product)
    return (
        named("input", register(clk, x, x1)),
        named("multiply", multiplier(weight, x1, product1, design)),
        named("", held_product(clk, product1, product, design)),
    )


@module
def serial_multiplier(
    clk: Wire, start: Wire, running: Wire, weight: Wire, x: Wire, product: Wire
) -> Block:
    """A multiplier that doubles and adds, a clock for each bit of x from the highest down.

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
