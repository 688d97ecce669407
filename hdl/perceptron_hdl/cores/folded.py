"""The folded core: weights in block RAM, streamed past a few multipliers."""

from __future__ import annotations

from myhdl import always, always_comb, block, concat, modbv

from perceptron_model.design import Design

from ..checks import check_ports, design_for
from ..decision import decision
from ..ports import ResultPort, SamplePort, WeightPort
from ..wires import (
    Block,
    Wire,
    add,
    at_most,
    bit,
    either,
    flag,
    like,
    named,
    signed,
    tree,
    tree_depth,
    unsigned,
)
from .folded_lane import Control, folded_lane, product_stages


def drain_clocks(design: Design) -> int:
    """From the bias's turn at the RAM to the clock in which the score is complete."""
    return 4 + product_stages(design) + tree_depth(design.lanes)


def clocks_per_sample(design: Design) -> int:
    return design.beats + drain_clocks(design) + 2


@block
def _locate(address: Wire, exists: Wire, row: Wire, lane: Wire, lanes: int) -> Block:
    """The row and lane of a weight; both are zero for the bias and past the last weight."""
    bits, row_bits, lane_bits = len(address), len(row), len(lane)
    shift, mask = tree_depth(lanes), lanes - 1
    index = like(address)

    @always_comb
    def count_from_zero() -> None:
        if exists and address != 0:
            index.next = address - 1
        else:
            index.next = 0

    @always_comb
    def split() -> None:
        word = modbv(0)[bits:]
        word[:] = index
        word[:] = word >> shift
        row.next = word[row_bits:]
        word[:] = index & mask
        lane.next = word[lane_bits:]

    @always_comb
    def divide() -> None:
        # Long division, which for a constant divisor is a few small gates per bit.
        word = modbv(0)[bits:]
        rest = modbv(0)[lane_bits + 1 :]
        word[:] = index
        rest[:] = 0
        for place in range(bits):  # noqa: B007
            rest[:] = concat(rest[lane_bits:], word[bits - 1])
            word[:] = word << 1
            if rest >= lanes:
                rest[:] = rest - lanes
                word[0] = 1
        row.next = word[row_bits:]
        lane.next = rest[lane_bits:]

    return count_from_zero, split if lanes == 1 << shift else divide


@block
def folded_core(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    design: Design,
) -> Block:
    """A pipelined perceptron for many inputs, with `design.lanes` multipliers.

    Each beat meets one row of weights, and the bias follows the last row. The next sample starts
    once the result is taken, so it never sees stale weights.

    Ports: those of `ports.py`; a beat is `lanes` inputs, and lanes past the last input are ignored.
    Latency: see `clocks_per_sample`. Reads go one per clock and are answered three clocks later.
    A load takes four clocks. With one lane, `weight.value` also shows each weight that meets a
    beat, three clocks later, and then the bias.
    Reset: one clock, after which the core is not ready for as long as a sample takes, while it
    zeroes its RAM.
    """
    design = design_for("folded", design)
    check_ports(sample, result, weight, design)
    rows, lanes, drain = design.beats, design.lanes, drain_clocks(design)
    ctl = Control(design)
    row, row1, row2, weight_row = (like(ctl.row0) for _ in range(4))
    lane0, lane1, lane2 = (like(ctl.lane3) for _ in range(3))
    scan1, scan2, load1, load2, read1, read2, bias2 = (bit() for _ in range(7))
    clearing, taking, first, between, advance, request, exists = (bit() for _ in range(7))
    loading = bit()
    learn, complete, prediction, mistake, overflow, overflowed = (bit() for _ in range(6))
    draining = unsigned(drain)  # one hot: how far the bias has come
    values = [signed(design.weight_format.bits) for _ in range(lanes)]
    terms = tuple(like(result.score) for _ in range(lanes))
    overflows = tuple(bit() for _ in range(lanes))
    term = like(result.score)

    @always_comb
    def status() -> None:
        between.next = taking and first and not (clearing or loading)
        ctl.last_row.next = row == rows - 1
        complete.next = draining[drain - 1] and not clearing

    @always_comb
    def follow_loads() -> None:
        loading.next = load1 or load2 or ctl.load3

    @always_comb
    def accept() -> None:
        request.next = weight.valid and weight.ready

    @always_comb
    def admit() -> None:
        weight.ready.next = between or (result.valid and not loading)
        sample.ready.next = (between and not weight.valid) or (taking and not (first or clearing))

    @always_comb
    def transfer() -> None:
        ctl.take.next = sample.valid and sample.ready
        advance.next = (sample.valid and sample.ready) or (taking and clearing)
        ctl.row0.next = weight_row if request else row

    @always(clk.posedge)
    def sequence() -> None:
        if reset:
            clearing.next = True
            taking.next = True
            first.next = True
            row.next = 0
            ctl.bias_turn.next = False
            draining.next = 0
            result.valid.next = False
        else:
            ctl.bias_turn.next = advance and ctl.last_row
            draining.next = concat(draining[drain - 1 :], ctl.bias_turn)
            if advance:
                first.next = ctl.last_row
                if ctl.last_row:
                    taking.next = False
                    row.next = 0
                else:
                    row.next = row + 1
            if draining[drain - 1]:
                clearing.next = False
                taking.next = clearing
                result.valid.next = not clearing
            if result.valid and result.ready:
                taking.next = True
                result.valid.next = False

    @always(clk.posedge)
    def stages() -> None:
        row1.next = ctl.row0
        row2.next = row1
        ctl.row3.next = row2
        lane1.next = lane0
        lane2.next = lane1
        ctl.lane3.next = lane2
        ctl.bias1.next = ctl.bias_turn or (request and weight.address == 0)
        bias2.next = ctl.bias1
        ctl.bias3.next = bias2
        ctl.replace1.next = clearing or (request and (weight.write or not exists))
        if clearing or not exists:
            ctl.data1.next = 0
        else:
            ctl.data1.next = weight.data
        scan1.next = not reset and (advance or ctl.bias_turn)
        scan2.next = not reset and scan1
        ctl.scan3.next = not reset and scan2
        load1.next = not reset and request and weight.write and exists
        load2.next = not reset and load1
        ctl.load3.next = not reset and load2
        read1.next = not reset and request and not weight.write
        read2.next = not reset and read1
        weight.done.next = not reset and read2

    @always(clk.posedge)
    def accumulate() -> None:
        if between:
            ctl.target.next = sample.target and sample.learn
            learn.next = sample.learn
        if reset or clearing or between:
            result.score.next = 0
            overflowed.next = False
        elif not result.valid:
            result.score.next = result.score + term
            overflowed.next = overflowed or overflow

    @always(clk.posedge)
    def decide() -> None:
        if reset:
            result.overflow.next = False
            ctl.pending.next = False
            ctl.pending_target.next = False
        elif complete:
            result.overflow.next = learn and mistake and overflowed
            ctl.pending.next = learn and mistake
            ctl.pending_target.next = ctl.target

    @always_comb
    def outputs() -> None:
        result.corrected.next = ctl.pending
        weight.value.next = values[ctl.lane3]

    pipelines = [
        named(
            f"lane{n}",
            folded_lane(clk, ctl, sample.data, values[n], terms[n], overflows[n], n, design),
        )
        for n in range(lanes)
    ]
    return (
        *pipelines,
        named("bounds", at_most(weight.address, design.inputs, exists)),
        named("locate", _locate(weight.address, exists, weight_row, lane0, lanes)),
        named("sum", tree(add, terms, term, clk)),
        named("prediction", flag(clk, reset, complete, prediction, result.prediction)),
        named("overflows", tree(either, overflows, overflow)),
        named("decision", decision(result.score, ctl.target, prediction, mistake, design)),
        *(
            follow_loads,
            accept,
            status,
            admit,
            transfer,
            sequence,
            stages,
            accumulate,
            decide,
            outputs,
        ),
    )
