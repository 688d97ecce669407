"""The pipelined core: the parallel core's arithmetic, spread over several clocks.

              ┌─────────────── replay ────────────────┐
              ▼                                       │
sample ──▶ stage 0 ──▶ stage 1 ──▶ ... ──▶ last stage ┴─▶ verdict ──▶ queue ──▶ result
              │                                ▲             │
              └──▶ products ──▶ sums ──▶ score ┘             │ correct
                      ▲                                      ▼
                      └──────────── weights ◀─────── update units
"""

from __future__ import annotations

from myhdl import always, always_comb

from perceptron_model.design import Design

from ..checks import check_ports, design_for
from ..decision import decision
from ..ports import ResultPort, SamplePort, WeightPort
from ..wires import Block, Wire, at_most, bit, either, like, module, named, signed, tree
from .parallel import synapse
from .pipelined_queue import QUEUE_CLOCKS, result_queue
from .pipelined_score import pipelined_score_unit, score_clocks
from .pipelined_stages import Stage, replay_control, sample_stages


def stage_count(design: Design) -> int:
    """Stage 0, and one for each clock of the score. A correction costs as many clocks."""
    return 1 + score_clocks(design)


def result_clocks(design: Design) -> int:
    """A sample passes the stages, the verdict and the queue."""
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
    count, stages = design.inputs + 1, stage_count(design)
    weights = [signed(design.weight_format.bits) for _ in range(count)]
    xs = tuple(signed(design.operand_bits) for _ in range(count))
    overflows = tuple(bit() for _ in range(count))
    first_data, last, judged = like(sample.data), Stage(design), Stage(design)
    score, judged_score = like(result.score), like(result.score)
    prediction, judged_prediction, mistake, overflow, overflowed = (bit() for _ in range(5))
    take, load, room, replay, replaying, scored, empty = (bit() for _ in range(7))
    judged_valid, correct, exists = bit(), bit(), bit()

    @always_comb
    def admit() -> None:
        sample.ready.next = room and not replaying and not weight.valid
        weight.ready.next = empty and not judged_valid

    @always_comb
    def transfer() -> None:
        take.next = sample.valid and sample.ready
        load.next = weight.valid and weight.ready and weight.write

    @always(clk.posedge)
    def verdict() -> None:
        judged_valid.next = scored and not reset
        correct.next = scored and last.learn and mistake and not reset
        judged.data.next = last.data
        judged.target.next = last.target
        judged_score.next = score
        judged_prediction.next = prediction

    @always_comb
    def check_range() -> None:
        overflowed.next = correct and overflow

    @always(clk.posedge)
    def read() -> None:
        weight.done.next = weight.valid and weight.ready and not weight.write and not reset
        if reset or not exists:
            weight.value.next = 0
        elif weight.valid:
            weight.value.next = weights[weight.address]

    synapses = [
        named(
            f"w{j}",
            synapse(
                *(clk, reset, judged.data, judged.target, weight, load, correct),
                *(xs[j], weights[j], overflows[j], j, design),
            ),
        )
        for j in range(count)
    ]
    fields = judged_score, judged_prediction, correct, overflowed
    outputs = result.score, result.prediction, result.corrected, result.overflow
    return (
        named(
            "control",
            replay_control(clk, reset, take, correct, replay, replaying, scored, empty, stages),
        ),
        named("stages", sample_stages(clk, sample, replay, first_data, last, stages, design)),
        named("score", pipelined_score_unit(clk, tuple(weights), first_data, score, design)),
        named("decision", decision(score, last.target, prediction, mistake, design)),
        *synapses,
        named("overflows", tree(either, overflows[design.no_bias :], overflow)),
        named(
            "results",
            result_queue(
                *(clk, reset, take, room, judged_valid, fields),
                *(result.valid, result.ready, outputs, result_clocks(design)),
            ),
        ),
        named("bounds", at_most(weight.address, design.inputs, exists)),
        *(admit, transfer, verdict, check_range, read),
    )
