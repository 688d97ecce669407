"""The pipelined core: the parallel core's arithmetic, spread over several clocks.

              ┌─────────── replay ───────────┐
              ▼                              │
sample ──▶ stage 0 ──▶ stage 1 ──▶ ... ──▶ last stage ──▶ update units ──┐
              │                                                          ▼
              └──────▶ products ──▶ sums ──▶ score ──▶ decision ──▶ verdict ──▶ queue ──▶ result
                          ▲                                              │
                          └────────────── weights ◀─────── correct ──────┘
"""

from __future__ import annotations

from myhdl import always, always_comb, block

from perceptron_model.design import Design

from ..checks import check_ports, design_for
from ..decision import decision
from ..ports import ResultPort, SamplePort, WeightPort
from ..score_unit import input_lane, pipelined_score_unit, score_clocks
from ..update_unit import update_unit
from ..weight_register import weight_register
from ..wires import (
    Block,
    Wire,
    bit,
    constant,
    either,
    join,
    like,
    module,
    named,
    signed,
    tree,
    unsigned,
)
from .parallel import absent_bias, weight_reader
from .pipelined_queue import QUEUE_CLOCKS, result_queue, split


def stage_count(design: Design) -> int:
    """Stage 0, and one for each clock of the score. A correction costs as many clocks."""
    return 1 + score_clocks(design)


def result_clocks(design: Design) -> int:
    """A sample passes the stages, the verdict and the queue."""
    return stage_count(design) + 1 + QUEUE_CLOCKS


@block
def _synapse(
    clk: Wire,
    reset: Wire,
    last: Stage,
    weight: WeightPort,
    load: Wire,
    correct: Wire,
    value: Wire,
    overflowed: Wire,
    index: int,
    design: Design,
) -> Block:
    """Each weight's update is computed in the last stage, and held for the verdict to enable."""
    if index == 0 and design.no_bias:
        return named("register", absent_bias(clk, value))
    x, updated, held, overflow = signed(design.operand_bits), like(value), like(value), bit()
    if index:
        source = input_lane(last.data, index - 1, x, design)
    else:
        source = constant(x, design.bias_input)

    @always(clk.posedge)
    def hold() -> None:
        held.next = updated
        overflowed.next = overflow

    return (
        named("input", source),
        named("update", update_unit(value, x, last.target, updated, overflow, design)),
        hold,
        named(
            "register",
            weight_register(
                clk, reset, load, weight.address, weight.data, correct, held, value, index
            ),
        ),
    )


@module
def pipelined_core(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    design: Design,
) -> Block:
    """A perceptron that takes a whole sample on every clock, and scores it over several.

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
    overflows = tuple(bit() for _ in range(count))
    first, last = Stage(design), Stage(design)
    fresh, stale = unsigned(final + 1), unsigned(final + 1)
    take, load, room, replay, scored = bit(), bit(), bit(), bit(), bit()
    score, prediction, mistake, overflow = like(result.score), bit(), bit(), bit()
    verdict_valid, verdict_score, verdict_prediction = bit(), like(score), bit()
    correct, verdict_overflow = bit(), bit()
    newest, oldest = unsigned(len(score) + 3), unsigned(len(score) + 3)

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

    @always_comb
    def flag_overflow() -> None:
        verdict_overflow.next = correct and overflow

    synapses = [
        _synapse(clk, reset, last, weight, load, correct, weights[j], overflows[j], j, design)
        for j in range(count)
    ]
    queue = result_queue(
        *(clk, reset, take, room, verdict_valid, newest),
        *(result.valid, result.ready, oldest, result_clocks(design)),
    )
    return (
        *(admit, transfer, leave),
        named("tracker", stage_tracker(clk, reset, take, correct, fresh, stale)),
        named("", sample_stages(clk, sample, replay, first, last, final + 1, design)),
        named("score", pipelined_score_unit(clk, tuple(weights), first.data, score, design)),
        named("decision", decision(score, last.target, prediction, mistake, design)),
        *(named(f"w{j}", synapse) for j, synapse in enumerate(synapses)),
        named("overflows", tree(either, overflows[design.no_bias :], overflow)),
        *(verdict, flag_overflow),
        named("pack", join((verdict_score, verdict_prediction, correct, verdict_overflow), newest)),
        named("queue", queue),
        named(
            "unpack",
            split(oldest, (result.score, result.prediction, result.corrected, result.overflow)),
        ),
        named("", weight_reader(clk, reset, weight, weights, design)),
    )


class Stage:
    """A sample on its way.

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
    """Knows of each stage whether it holds a sample, and if so whether its score will be right.

    A correction makes the samples in flight stale. When a stale sample leaves the last stage it
    enters stage 0, and is fresh again.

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
    clk: Wire,
    sample: SamplePort,
    replay: Wire,
    first: Stage,
    last: Stage,
    count: int,
    design: Design,
) -> Block:
    """The stages are a shift register, in which each sample keeps pace with its score."""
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
    """Moves a sample on by one stage, on every clock."""

    @always(clk.posedge)
    def move() -> None:
        later.data.next = earlier.data
        later.target.next = earlier.target
        later.learn.next = earlier.learn

    return move
