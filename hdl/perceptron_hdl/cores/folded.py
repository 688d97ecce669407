"""The folded core, which keeps its weights in RAM, and reuses a few multipliers for all inputs.

            ┌───────────┐    ┌──────────┐    ┌───────┐    ┌─────┐    ┌─────────────┐
sample ────▶│ sequencer ├───▶│ pipeline ├───▶│ lanes ├───▶│ sum ├───▶│ accumulator ├──▶ result
            └───────────┘    └────▲─────┘    └───▲───┘    └─────┘    └──────┬──────┘
                           weight requests       └───── pending update ─────┘
"""

from __future__ import annotations

from myhdl import always, always_comb

from perceptron_model.design import Design

from ..checks import check_ports, design_for
from ..decision import decision
from ..ports import ResultPort, SamplePort, WeightPort
from ..score_unit import input_lane
from ..wires import Block, Wire, add, bit, copy, either, flag, like, module, named, signed, tree
from .folded_control import Phase, Pipeline, drain_clocks, folded_pipeline, folded_sequencer
from .folded_lane import Pending, folded_lane


def clocks_per_sample(design: Design) -> int:
    """Return the clocks that the folded core takes from one sample to the next."""
    return design.beats + drain_clocks(design) + 2


@module
def folded_core(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    design: Design,
) -> Block:
    """The folded core is a perceptron for many inputs, which keeps its weights in block RAM.

    It has a few *lanes*, each with a RAM and a multiplier. A sample arrives in *beats*, which are
    transfers of one input for each lane. Each beat is multiplied by one row of weights, and the
    bias is added last. The next sample starts only once the result is taken, so it always meets
    up-to-date weights.

    Latency: a clock for each beat, and a few for the pipeline to drain. Reads go one per clock and
    are answered three clocks later. A load takes four clocks. With one lane, the read port also
    shows each weight that meets a beat, three clocks later, and then the bias.
    Reset: one clock, after which the core is not ready for as long as a sample takes, while it
    zeroes its RAM.
    """
    design = design_for("folded", design)
    check_ports(sample, result, weight, design)
    count = design.lanes
    phase, pipe, pending = Phase(design), Pipeline(design), Pending()
    inputs = tuple(signed(design.operand_bits) for _ in range(count))
    values = [like(weight.value) for _ in range(count)]
    terms = tuple(like(result.score) for _ in range(count))
    overflows = tuple(bit() for _ in range(count))
    row_sum, overflow = like(result.score), bit()

    @always_comb
    def answer() -> None:
        weight.value.next = values[pipe.lane3]

    sequencer = folded_sequencer(clk, reset, sample, result, weight, pipe.loading, phase, design)
    lanes = []
    for n in range(count):
        lane = folded_lane(
            clk, phase, pipe, pending, inputs[n], values[n], terms[n], overflows[n], n, design
        )
        lanes.append(named(f"input{n}", input_lane(sample.data, n, inputs[n], design)))
        lanes.append(named(f"lane{n}", lane))
    accumulator = folded_accumulator(clk, reset, phase, row_sum, overflow, result, pending, design)
    return (
        named("sequencer", sequencer),
        named("pipeline", folded_pipeline(clk, reset, weight, phase, pipe, design)),
        *lanes,
        named("sum", tree(add, terms, row_sum, clk)),
        named("overflows", tree(either, overflows, overflow)),
        named("accumulator", accumulator),
        answer if count > 1 else named("answer", copy(values[0], weight.value)),
    )


@module
def folded_accumulator(
    clk: Wire,
    reset: Wire,
    phase: Phase,
    row_sum: Wire,
    overflow: Wire,
    result: ResultPort,
    pending: Pending,
    design: Design,
) -> Block:
    """The accumulator adds up the score, and decides whether it is a mistake. If so, it notes a
    correction as pending, to be made when the weights are next fetched.

    Ports:
        row_sum: The terms of one row, added up ({design.score_format}); 0 outside a sample.
        overflow: A correction would overflow a weight of one row.
    """
    prediction, mistake, overflowed = bit(), bit(), bit()

    @always(clk.posedge)
    def accumulate() -> None:
        if reset or phase.clearing or phase.between:
            result.score.next = 0
            overflowed.next = False
        elif not result.valid:
            result.score.next = result.score + row_sum
            overflowed.next = overflowed or overflow

    @always(clk.posedge)
    def decide() -> None:
        if reset:
            result.overflow.next = False
            pending.valid.next = False
            pending.target.next = False
        elif phase.complete:
            result.overflow.next = phase.learn and mistake and overflowed
            pending.valid.next = phase.learn and mistake
            pending.target.next = phase.target

    return (
        accumulate,
        named("decision", decision(result.score, phase.target, prediction, mistake, design)),
        decide,
        named("prediction", flag(clk, reset, phase.complete, prediction, result.prediction)),
        named("corrected", copy(pending.valid, result.corrected)),
    )
