"""The folded core's control, which chooses the row of weights to fetch on each clock."""

from __future__ import annotations

from myhdl import always, always_comb, block, concat, modbv

from perceptron_model.design import Design
from perceptron_model.mark1.plugboard import LIGHT

from ..ports import ResultPort, SamplePort, WeightPort
from ..wires import (
    Block,
    Wire,
    at_most,
    bit,
    both,
    constant,
    counter,
    delayed,
    discard,
    like,
    module,
    named,
    signed,
    tree_depth,
    unsigned,
)


def product_stages(design: Design) -> int:
    """Return how many registers follow each multiplier: 2, or 1 if every input is 0 or 1."""
    # With fewer, the synthesis tool Yosys merges a wide adder into the iCE40 FPGA's built-in
    # multiplier, and gets it wrong. Inputs of 0 or 1 use no such multiplier.
    return 1 if design.input_format == LIGHT else 2


def drain_clocks(design: Design) -> int:
    """Return the clocks from fetching the bias, which comes last, until the score is complete."""
    return 4 + product_stages(design) + tree_depth(design.lanes)


class Phase:
    """The signals that show how far the folded core has come with a sample.

    A sample arrives in *beats*: transfers of a few inputs, each multiplied by one row of weights.

    Ports:
        clearing: After a reset, a sample of zeros is under way, which zeroes the weights.
        taking: Beats are being taken, or the first is awaited.
        first: The next beat is a sample's first.
        row: The row of weights that the next beat meets.
        last_row: The next beat meets the last row.
        take: A beat is taken.
        advance: A row of weights is fetched, for a beat or to be zeroed.
        bias_turn: The clock after the last beat, in which the bias is fetched.
        draining: One bit is set, which shows how far the bias has come through the pipeline.
        complete: The score has all its terms.
        between: No sample, result or load is under way.
        learn: The sample under way is to be learned.
        target: The class of the sample under way, or 0 if it is not to be learned.
    """

    def __init__(self, design: Design) -> None:
        self.clearing, self.taking, self.first = bit(), bit(), bit()
        self.row, self.last_row, self.take = counter(design.beats), bit(), bit()
        self.advance, self.bias_turn, self.draining = bit(), bit(), unsigned(drain_clocks(design))
        self.complete, self.between = bit(), bit()
        self.learn, self.target = bit(), bit()


class Pipeline:
    """The signals that control the folded core's RAMs and multipliers, stage by stage.

    A digit in a name is its pipeline stage. Stage 0 addresses the RAM, and stage 1 has the word.
    Stage 2 makes any correction that the last sample left pending. Stage 3 has the up-to-date
    weight, which it writes back, multiplies, or gives to a read.

    Ports:
        row0: The row to fetch.
        bias1: The bias stands in for the word that was fetched.
        replace1: The weight gives way to `data1`.
        data1: The value of a load, or else 0.
        row3: The row to write back.
        lane3: The lane that a load or a read is for.
        bias3: The word is the bias, and belongs to no row.
        sample3: The word has met a sample, so every lane writes it back.
        load3: The word is a load's, so one lane writes it back.
        loading: A load has yet to reach the RAM.
    """

    def __init__(self, design: Design) -> None:
        self.row0 = counter(design.beats)
        self.bias1, self.replace1, self.data1 = bit(), bit(), signed(design.weight_format.bits)
        self.row3, self.lane3, self.bias3 = counter(design.beats), counter(design.lanes), bit()
        self.sample3, self.load3, self.loading = bit(), bit(), bit()


@module
def folded_sequencer(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    loading: Wire,
    phase: Phase,
    design: Design,
) -> Block:
    """The sequencer steps the folded core through a sample: it takes the inputs, waits for the
    score, and offers the result.

    Ports:
        loading: A load has yet to reach the RAM.
    """
    last_row, drain = design.beats - 1, drain_clocks(design)

    @always_comb
    def status() -> None:
        phase.between.next = phase.taking and phase.first and not (phase.clearing or loading)
        phase.last_row.next = phase.row == last_row
        phase.complete.next = phase.draining[drain - 1] and not phase.clearing

    @always_comb
    def admit() -> None:
        weight.ready.next = phase.between or (result.valid and not loading)
        # A weight request goes ahead of a first beat, but waits for the rest of a sample.
        sample.ready.next = (phase.between and not weight.valid) or (
            phase.taking and not (phase.first or phase.clearing)
        )

    @always_comb
    def transfer() -> None:
        phase.take.next = sample.valid and sample.ready
        phase.advance.next = (sample.valid and sample.ready) or (phase.taking and phase.clearing)

    @always(clk.posedge)
    def first_beat() -> None:
        if phase.between:
            phase.learn.next = sample.learn
            phase.target.next = sample.target and sample.learn

    @always(clk.posedge)
    def step() -> None:
        if reset:
            phase.clearing.next = True
            phase.taking.next = True
            phase.first.next = True
            phase.row.next = 0
            phase.bias_turn.next = False
            phase.draining.next = 0
            result.valid.next = False
        else:
            phase.bias_turn.next = phase.advance and phase.last_row
            phase.draining.next = concat(phase.draining[drain - 1 :], phase.bias_turn)
            if phase.advance:
                phase.first.next = phase.last_row
                if phase.last_row:
                    phase.taking.next = False
                    phase.row.next = 0
                else:
                    phase.row.next = phase.row + 1
            # The sample of zeros gives no result.
            if phase.draining[drain - 1]:
                phase.clearing.next = False
                phase.taking.next = phase.clearing
                result.valid.next = not phase.clearing
            if result.valid and result.ready:
                phase.taking.next = True
                result.valid.next = False

    return status, admit, transfer, first_beat, step


@module
def folded_pipeline(
    clk: Wire, reset: Wire, weight: WeightPort, phase: Phase, pipe: Pipeline, design: Design
) -> Block:
    """Registers follow each word that is fetched from RAM through the pipeline. They say why it was
    fetched: to score a sample, to load a weight, or to read one.
    """
    request, exists, lane0 = bit(), bit(), like(pipe.lane3)
    requested_row, row1, row2 = (like(pipe.row0) for _ in range(3))
    sample1, sample2, load1, load2, read1, read2, bias2 = (bit() for _ in range(7))

    @always_comb
    def loads() -> None:
        pipe.loading.next = load1 or load2 or pipe.load3

    @always_comb
    def fetch() -> None:
        pipe.row0.next = requested_row if request else phase.row

    @always(clk.posedge)
    def rows() -> None:
        row1.next = pipe.row0
        row2.next = row1
        pipe.row3.next = row2
        pipe.bias1.next = phase.bias_turn or (request and weight.address == 0)
        bias2.next = pipe.bias1
        pipe.bias3.next = bias2

    @always(clk.posedge)
    def replacement() -> None:
        # Zero stands in for a weight after a reset, and for one past the last.
        pipe.replace1.next = phase.clearing or (request and (weight.write or not exists))
        if phase.clearing or not exists:
            pipe.data1.next = 0
        else:
            pipe.data1.next = weight.data

    @always(clk.posedge)
    def reasons() -> None:
        sample1.next = not reset and (phase.advance or phase.bias_turn)
        sample2.next = not reset and sample1
        pipe.sample3.next = not reset and sample2
        load1.next = not reset and request and weight.write and exists
        load2.next = not reset and load1
        pipe.load3.next = not reset and load2
        read1.next = not reset and request and not weight.write
        read2.next = not reset and read1
        weight.done.next = not reset and read2

    blocks = [
        named("address", at_most(weight.address, design.inputs, exists)),
        named("", _locate(weight.address, exists, requested_row, lane0, design)),
        both(weight.valid, weight.ready, request),
    ]
    if design.lanes > 1:
        blocks.append(named("lane", delayed(clk, lane0, pipe.lane3, 3)))
    else:
        blocks.append(constant(pipe.lane3, 0))
    return blocks, loads, fetch, rows, replacement, reasons


@block
def _locate(address: Wire, exists: Wire, row: Wire, lane: Wire, design: Design) -> Block:
    """A weight's address is decoded into which RAM holds it (the lane), and its row in that RAM.

    Both are 0 for the bias, and for an address past the last weight.
    """
    lanes, bits, row_bits, lane_bits = design.lanes, len(address), len(row), len(lane)
    index = like(address)

    @always_comb
    def count_from_zero() -> None:
        if exists and address != 0:
            index.next = address - 1
        else:
            index.next = 0

    @always_comb
    def whole() -> None:
        row.next = index[row_bits:]

    @always_comb
    def split() -> None:
        row.next = index[lane_bits + row_bits : lane_bits]
        lane.next = index[lane_bits:]

    @always_comb
    def divide() -> None:
        # Long division, which for a constant divisor is a few small gates per bit.
        quotient = modbv(0)[bits:]
        rest = modbv(0)[lane_bits + 1 :]
        quotient[:] = index
        for place in range(bits):  # noqa: B007
            rest[:] = concat(rest[lane_bits:], quotient[bits - 1])
            quotient[:] = quotient << 1
            if rest >= lanes:
                rest[:] = rest - lanes
                quotient[0] = 1
        row.next = quotient[row_bits:]
        lane.next = rest[lane_bits:]

    if lanes not in (1, 1 << lane_bits):
        return count_from_zero, divide
    # With 2**k inputs, only an address needs the top bit.
    top_bit = named("top_bit", discard(index)) if tree_depth(lanes) + row_bits < bits else []
    return count_from_zero, whole if lanes == 1 else split, top_bit
