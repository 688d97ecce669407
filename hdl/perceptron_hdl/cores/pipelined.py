"""The pipelined core, which spreads the parallel core's arithmetic over several clocks.

              ┌─────────── replay ───────────┐
              ▼                              │
sample ──▶ stage 0 ──▶ stage 1 ──▶ ... ──▶ last stage ──▶ update units ──┐
              │                                                          ▼
              └──────▶ products ──▶ sums ──▶ score ──▶ decision ──▶ verdict ──▶ queue ──▶ result
                          ▲                                              │
                          └────────────── weights ◀─────── correct ──────┘

With two inputs there are four stages. Here sample A is corrected. The samples behind it have met
old weights, and are *stale* (in lower case) until they come round to stage 0 again:

clock        1  2  3  4  5  6  7  8  9  10 11 12
taken        A  B  C  D  E              F  G  H
stage 0         A  B  C  D  e  B  C  D  E  F  G
stage 1            A  B  C  d  e  B  C  D  E  F
stage 2               A  B  c  d  e  B  C  D  E
stage 3                  A  b  c  d  e  B  C  D
verdict                     A              B  C
"""

from __future__ import annotations

from collections.abc import Sequence

from myhdl import always, always_comb, block

from perceptron_model.design import Design

from ..checks import check_ports, design_for
from ..conversion.marks import keep
from ..decision import decision
from ..ports import ResultPort, SamplePort, WeightPort
from ..score_unit import bias_term, input_lane, input_of_weight, multiplier
from ..update_unit import update_unit
from ..weight_register import weight_register
from ..wires import (
    Block,
    Wire,
    add,
    bit,
    both,
    copy,
    either,
    join,
    like,
    module,
    named,
    register,
    signed,
    split,
    tree,
    tree_depth,
    unsigned,
)
from .parallel import absent_bias, weight_reader
from .pipelined_queue import QUEUE_CLOCKS, result_queue


def stage_count(design: Design) -> int:
    """Return the number of pipeline stages, which is also the clocks that a correction costs.

    One stage holds the sample, one the products, and one each level of the tree of adders.
    """
    terms = design.inputs if design.no_bias else design.inputs + 1
    return 2 + tree_depth(terms)


def result_clocks(design: Design) -> int:
    """Return how many clocks the pipelined core takes from a sample to its result."""
    # The sample passes the stages, the decision and the result queue.
    return stage_count(design) + 1 + QUEUE_CLOCKS


@module
def pipelined_core(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    design: Design,
) -> Block:
    """The pipelined core takes a whole sample on every clock, and scores it over several.

    It scores each sample as if those ahead of it will need no correction. When one does, the
    samples behind it have met stale weights. They are *replayed*: they go through the stages
    again, in order, while new samples wait. So every result is that of the parallel core.

    The stages never stall, as a sample is only taken if the queue has room for its result. A
    weight request waits for the stages to empty, and so never for a result to be taken.

    Latency: a clock for each stage, one for the verdict and two for the queue. A correction delays
    the samples behind it by a clock for each stage. A read is answered one clock after it is
    taken, and a load takes one clock.
    Reset: one clock; the weights become zero.
    """
    design = design_for("pipelined", design)
    check_ports(sample, result, weight, design)
    count, final = design.inputs + 1, stage_count(design) - 1
    weights = [signed(design.weight_format.bits) for _ in range(count)]
    updated = tuple(signed(design.weight_format.bits) for _ in range(count))
    overflows = tuple(bit() for _ in range(count))
    first, last = Stage(design), Stage(design)
    fresh, stale = unsigned(final + 1), unsigned(final + 1)
    take, load, room, replay, scored = bit(), bit(), bit(), bit(), bit()
    score, prediction, mistake, overflow = like(result.score), bit(), bit(), bit()
    verdict_valid, verdict_score, verdict_prediction = bit(), like(score), bit()
    correct, verdict_overflow = bit(), bit()
    verdict_parts = verdict_score, verdict_prediction, correct, verdict_overflow
    result_parts = result.score, result.prediction, result.corrected, result.overflow
    newest = unsigned(sum(map(len, verdict_parts)))
    oldest = like(newest)

    @always_comb
    def admit() -> None:
        # A new sample must not overtake a stale one, nor a request any sample.
        sample.ready.next = room and stale == 0 and not correct and not weight.valid
        weight.ready.next = fresh == 0 and stale == 0 and not verdict_valid

    @always_comb
    def transfer() -> None:
        take.next = sample.valid and sample.ready
        load.next = weight.valid and weight.ready and weight.write

    @always_comb
    def leave() -> None:
        # What leaves the last stage goes round again, or on to its verdict.
        replay.next = stale[final] or correct
        scored.next = fresh[final] and not correct

    @always(clk.posedge)
    def verdict() -> None:
        verdict_valid.next = scored and not reset
        verdict_score.next = score
        verdict_prediction.next = prediction
        correct.next = scored and last.learn and mistake and not reset

    blocks = [
        named("tracker", stage_tracker(clk, reset, take, correct, fresh, stale)),
        named("", sample_stages(clk, sample, replay, first, last, design)),
        named("score", pipelined_score_unit(clk, tuple(weights), first.data, score, design)),
        named("decision", decision(score, last.target, prediction, mistake, design)),
    ]
    start = 1 if design.no_bias else 0
    if design.no_bias:
        blocks.append(named("w0_register", absent_bias(clk, weights[0])))
    for j in range(start, count):
        update = _held_update(clk, last, weights[j], updated[j], overflows[j], j, design)
        holder = weight_register(
            clk, reset, load, weight.address, weight.data, correct, updated[j], weights[j], j
        )
        blocks += [named(f"w{j}", update), named(f"w{j}_register", holder)]

    clocks = result_clocks(design)
    queue = result_queue(clk, reset, take, room, verdict_valid, newest, result, oldest, clocks)
    blocks += [
        named("overflows", tree(either, overflows[start:], overflow)),
        both(correct, overflow, verdict_overflow),
        named("pack", join(verdict_parts, newest)),
        named("queue", queue),
        named("unpack", split(oldest, result_parts)),
        named("", weight_reader(clk, reset, weight, weights, design)),
    ]
    return admit, transfer, leave, verdict, blocks


@block
def _held_update(
    clk: Wire, last: Stage, weight: Wire, held: Wire, overflowed: Wire, index: int, design: Design
) -> Block:
    """A weight's corrected value is computed in the last stage. A register holds it for a clock,
    until it is known whether the sample was a mistake.
    """
    x, updated, overflow = signed(design.operand_bits), like(weight), bit()
    return (
        named("input", input_of_weight(last.data, index, x, design)),
        named("update", update_unit(weight, x, last.target, updated, overflow, design)),
        named("updated", register(clk, updated, held)),
        named("overflow", register(clk, overflow, overflowed)),
    )


class Stage:
    """The signals that hold one sample in one stage of the pipeline.

    Ports:
        data: Its inputs, the first in the low bits.
        target: Its class; 1 is the positive one.
        learn: It is to be learned.
    """

    def __init__(self, design: Design) -> None:
        self.data, self.target, self.learn = unsigned(design.beat_bits), bit(), bit()


@module
def stage_tracker(
    clk: Wire, reset: Wire, take: Wire, correct: Wire, fresh: Wire, stale: Wire
) -> Block:
    """The tracker records which pipeline stages hold a sample, and whether each is fresh or stale.

    A correction makes the samples in the pipeline *stale*, as they are being scored with the old
    weights. When a stale sample leaves the last stage it enters stage 0, and is *fresh* again.

    Ports:
        take: A new sample enters stage 0 at this edge.
        correct: The weights are corrected at this edge.
        fresh: A bit for each stage whose sample is scored with the present weights.
        stale: A bit for each stage whose sample met older ones.
    """
    final = len(fresh) - 1

    @always(clk.posedge)
    def advance() -> None:
        if reset:
            fresh.next = 0
            stale.next = 0
        elif correct:
            stale.next = fresh << 1
            # The sample in the last stage is just in time to meet the new weights.
            fresh.next = 0
            fresh.next[0] = fresh[final]
        else:
            stale.next = stale << 1
            fresh.next = fresh << 1
            fresh.next[0] = take or stale[final]

    return advance


@block
def sample_stages(
    clk: Wire, sample: SamplePort, replay: Wire, first: Stage, last: Stage, design: Design
) -> Block:
    """A shift register carries each sample along the pipeline, in step with the sums of
    its score.
    """
    count = stage_count(design)
    stages = (first, *(Stage(design) for _ in range(count - 2)), last)

    @always(clk.posedge)
    def enter() -> None:
        if replay:
            first.data.next = last.data
            first.target.next = last.target
            first.learn.next = last.learn
        else:
            first.data.next = sample.data
            first.target.next = sample.target and sample.learn  # so that an X stays out
            first.learn.next = sample.learn

    moves = [named(f"stage{n}", next_stage(clk, stages[n - 1], stages[n])) for n in range(1, count)]
    return enter, *moves


@module
def next_stage(clk: Wire, earlier: Stage, later: Stage) -> Block:
    """A row of registers moves a sample on by one stage, on every clock."""

    @always(clk.posedge)
    def move() -> None:
        later.data.next = earlier.data
        later.target.next = earlier.target
        later.learn.next = earlier.learn

    return move


@module
def pipelined_score_unit(
    clk: Wire, weights: Sequence[Wire], data: Wire, score: Wire, design: Design
) -> Block:
    """A pipelined score unit computes w0 + w1*x1 + ... + wn*xn, for a new sample on every clock. A
    register follows each multiplier and each adder.

    Ports:
        weights: A weight ({design.weight_format}).
        weight0: The bias ({design.weight_format}).
        data: The inputs ({design.input_format}), the first in the low bits.
        score: The sum w0 + w1*x1 + ... + wn*xn ({design.score_format}).
    Latency: a clock for the products, and one for each level of adders. Reset: none.
    """
    terms, aligned = tuple(like(score) for _ in weights), like(score)
    products = [
        named(f"term{j}", _held_product(clk, weights[j], data, j - 1, terms[j], design))
        for j in range(1, len(weights))
    ]
    if design.no_bias:
        return products, named("sum", tree(add, terms[1:], score, clk))
    bias = named("term0", bias_term(weights[0], aligned, design)), register(clk, aligned, terms[0])
    return bias, products, named("sum", tree(add, terms, score, clk))


@block
def _held_product(
    clk: Wire, weight: Wire, data: Wire, lane: int, term: Wire, design: Design
) -> Block:
    """A multiplier gives one weight times its input, and a register holds that for the adders."""
    x = signed(design.operand_bits)
    product, held = signed(len(weight) + len(x)), signed(len(weight) + len(x))
    # `keep` stops the synthesis tool Yosys from merging an adder into the iCE40 FPGA's built-in
    # multiplier, where it gets sums of more than 32 bits wrong.
    return (
        named("input", input_lane(data, lane, x, design)),
        multiplier(weight, x, product, design),
        register(clk, product, held),
        copy(held, term),
        keep(product),
        keep(held),
    )
