"""The parallel core: a multiplier and an update unit for every weight."""

from __future__ import annotations

from myhdl import always, always_comb, block

from perceptron_model.design import Design

from ..checks import check_ports, design_for
from ..decision import decision
from ..ports import ResultPort, SamplePort, WeightPort
from ..score_unit import input_lane, score_unit
from ..update_unit import update_unit
from ..weight_register import weight_register
from ..wires import (
    Block,
    Wire,
    at_most,
    bit,
    constant,
    either,
    flag,
    like,
    module,
    named,
    signed,
    tree,
)
from .offset_decision import offset_applies, offset_decision


@module
def absent_bias(clk: Wire, value: Wire) -> Block:
    """Without a bias, weight 0 is a register that only ever holds 0.

    Ports:
        value: Zero, from the first clock on.
    """

    @always(clk.posedge)
    def hold() -> None:  # a constant cannot share the array of a design that is converted flat
        value.next = 0

    return hold


@block
def _synapse(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    weight: WeightPort,
    load: Wire,
    correct: Wire,
    x: Wire,
    value: Wire,
    overflow: Wire,
    index: int,
    design: Design,
) -> Block:
    """Each weight has an update unit and a register. Weight 0 is the bias, whose input is 1."""
    if index == 0 and design.no_bias:
        return named("register", absent_bias(clk, value))
    updated = like(value)
    if index:
        source = input_lane(sample.data, index - 1, x, design)
    else:
        source = constant(x, design.bias_input)
    return (
        named("input", source),
        named("update", update_unit(value, x, sample.target, updated, overflow, design)),
        named(
            "register",
            weight_register(
                clk, reset, load, weight.address, weight.data, correct, updated, value, index
            ),
        ),
    )


@block
def weight_reader(
    clk: Wire, reset: Wire, weight: WeightPort, weights: list[Wire], design: Design
) -> Block:
    """A read is answered one clock after it is taken."""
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
def parallel_core(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    design: Design,
) -> Block:
    """A perceptron that takes a whole sample on every clock.

    The weights are corrected at the same edge that takes the sample, so the next one never sees
    stale weights. Every update is computed beside the score, and the decision only enables it.

    Latency: a result or a read is there one clock after its request. A load takes one clock.
    Reset: one clock; the weights become zero.
    """
    design = design_for("parallel", design)
    check_ports(sample, result, weight, design)
    count = design.inputs + 1
    weights = [signed(design.weight_format.bits) for _ in range(count)]
    xs = tuple(signed(design.operand_bits) for _ in range(count))
    overflows = tuple(bit() for _ in range(count))
    score = like(result.score)
    prediction, mistake, overflow = bit(), bit(), bit()
    take, correct, load, target = bit(), bit(), bit(), bit()

    synapses = [
        named(
            f"w{j}",
            _synapse(
                *(clk, reset, sample, weight, load, correct),
                *(xs[j], weights[j], overflows[j], j, design),
            ),
        )
        for j in range(count)
    ]

    @always_comb
    def admit() -> None:
        sample.ready.next = not weight.valid and (result.ready or not result.valid)
        load.next = weight.valid and weight.write
        target.next = sample.target and sample.learn  # so that an X stays out of a prediction

    @always_comb
    def transfer() -> None:
        take.next = sample.valid and sample.ready

    @always_comb
    def enable() -> None:
        correct.next = take and sample.learn and mistake

    @always(clk.posedge)
    def answer() -> None:
        if reset:
            result.valid.next = False
            result.score.next = 0
            result.corrected.next = False
            result.overflow.next = False
        elif take:
            result.valid.next = True
            result.score.next = score
            result.corrected.next = correct
            result.overflow.next = correct and overflow
        elif result.ready:
            result.valid.next = False

    if offset_applies(design):
        quick = offset_decision(tuple(weights), xs[1:], target, score, prediction, mistake, design)
        deciding = [quick]
    else:
        deciding = [
            named("score", score_unit(tuple(weights), xs[1:], score, design)),
            named("decision", decision(score, target, prediction, mistake, design)),
        ]
    return (
        *synapses,
        *deciding,
        named("prediction", flag(clk, reset, take, prediction, result.prediction)),
        named("overflows", tree(either, overflows[design.no_bias :], overflow)),
        named("always_ready", constant(weight.ready, True)),
        *(admit, transfer, enable, answer),
        named("", weight_reader(clk, reset, weight, weights, design)),
    )
