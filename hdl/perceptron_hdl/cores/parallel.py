"""The parallel core: the simplest perceptron circuit, with a multiplier for every input.

                     ┌────────────┐  score   ┌─────────────────┐
inputs x ──┬────────▶│ score unit ├────┬────▶│ result register ├──▶ result
           │         └─────▲──────┘    ▼     └─────────────────┘
           │               │ w      decision ◀── target, learn
           │               │           │ correct
           │               │  ┌────────▼────────┐
           │       ┌───────┴──┤ weight register │◀──▶ loads and reads
           │       ▼          └────────▲────────┘
           │  ┌─────────────┐          │
           └─▶│ update unit ├──────────┘ updated = w ± step
target ──────▶│  (adders)   │
              └─────────────┘   a register and an update unit for each weight
"""

from __future__ import annotations

from myhdl import always, always_comb, block

from perceptron_model.design import Design

from ..checks import check_ports, design_for
from ..decision import decision
from ..ports import ResultPort, SamplePort, WeightPort
from ..score_unit import input_of_weight, score_unit
from ..update_unit import update_unit
from ..weight_register import weight_register
from ..wires import (
    Block,
    Wire,
    at_most,
    bit,
    both,
    constant,
    either,
    like,
    module,
    named,
    signed,
    tree,
)


@module
def parallel_core(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    design: Design,
) -> Block:
    """The parallel core is a perceptron that takes a whole sample on every clock.

    Each weight's corrected value is computed at the same time as the score. If the sample is a
    mistake, the registers take those values at the edge that takes the sample. So the next sample
    already meets the new weights.

    Latency: a result or a read is there one clock after its request. A load takes one clock.
    Reset: one clock; the weights become zero.
    """
    design = design_for("parallel", design)
    check_ports(sample, result, weight, design)
    count = design.inputs + 1  # the bias comes first
    weights = [signed(design.weight_format.bits) for _ in range(count)]
    xs = tuple(signed(design.operand_bits) for _ in range(count))
    updated = tuple(signed(design.weight_format.bits) for _ in range(count))
    overflows = tuple(bit() for _ in range(count))
    score, prediction, mistake, overflow = like(result.score), bit(), bit(), bit()
    take, correct, load = bit(), bit(), bit()

    # Each weight has an update unit and a register.
    first = 1 if design.no_bias else 0
    blocks = [named("w0_register", absent_bias(clk, weights[0]))] if design.no_bias else []
    for j in range(first, count):
        update = update_unit(weights[j], xs[j], sample.target, updated[j], overflows[j], design)
        register = weight_register(
            clk, reset, load, weight.address, weight.data, correct, updated[j], weights[j], j
        )
        blocks.append(named(f"w{j}_input", input_of_weight(sample.data, j, xs[j], design)))
        blocks.append(named(f"w{j}_update", update))
        blocks.append(named(f"w{j}_register", register))

    # All weights share one score unit and one decision.
    blocks.append(named("score", score_unit(tuple(weights), xs[1:], score, design)))
    blocks.append(named("decision", decision(score, sample.target, prediction, mistake, design)))
    blocks.append(named("overflows", tree(either, overflows[first:], overflow)))

    @always_comb
    def enable() -> None:
        # The decision enables every weight register at once.
        correct.next = take and sample.learn and mistake

    @always(clk.posedge)
    def result_register() -> None:
        if reset:
            result.valid.next = False
            result.score.next = 0
            result.prediction.next = False
            result.corrected.next = False
            result.overflow.next = False
        elif take:
            result.valid.next = True
            result.score.next = score
            result.prediction.next = prediction
            result.corrected.next = correct
            result.overflow.next = correct and overflow
        elif result.ready:
            result.valid.next = False

    @always_comb
    def handshakes() -> None:
        # A sample waits for a load or a read, and for the last result to be taken.
        sample.ready.next = not weight.valid and (result.ready or not result.valid)
        load.next = weight.valid and weight.write

    blocks += [enable, result_register, handshakes]
    blocks += [both(sample.valid, sample.ready, take), constant(weight.ready, True)]
    return blocks, named("", weight_reader(clk, reset, weight, weights, design))


@block
def weight_reader(
    clk: Wire, reset: Wire, weight: WeightPort, weights: list[Wire], design: Design
) -> Block:
    """A multiplexer answers a request to read a weight, one clock after the request is taken."""
    exists = bit()

    @always(clk.posedge)
    def read() -> None:
        weight.done.next = weight.valid and weight.ready and not weight.write and not reset
        if reset or not exists:
            weight.value.next = 0
        elif weight.valid:
            weight.value.next = weights[weight.address]

    return named("bounds", at_most(weight.address, design.inputs, exists)), read


@module
def absent_bias(clk: Wire, value: Wire) -> Block:
    """In a design without a bias, a register that always holds 0 takes the place of weight 0.

    Ports:
        value: Zero, from the first clock on.
    """

    @always(clk.posedge)
    def hold() -> None:  # a constant cannot share the array of a design that is converted flat
        value.next = 0

    return hold
