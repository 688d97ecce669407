"""Several response units side by side, each learning its class against the rest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from myhdl import always_comb, block

from perceptron_model.design import Design

from ..cores import CORES, KINDS
from ..ports import ResultPort, SamplePort, WeightPort, rewired
from ..wires import (
    Block,
    Wire,
    at_most,
    bit,
    both,
    constant,
    copy,
    discard,
    either,
    field,
    join,
    like,
    named,
    register,
    tree,
    unsigned,
)
from .averager import averaging_core


@block
def _highest(scores: Sequence[Wire], first: int, winner: Wire, best: Wire = None) -> Block:
    """The number of the highest score, counting from `first`. Of equals, the earlier wins."""
    if len(scores) == 1:
        return constant(winner, first), copy(scores[0], best)
    half = len(scores) // 2
    early, late = like(scores[0]), like(scores[0])
    early_winner, late_winner, later = like(winner), like(winner), bit()

    @always_comb
    def compare() -> None:
        later.next = late > early

    blocks = [
        named("lo", _highest(scores[:half], first, early_winner, early)),
        named("hi", _highest(scores[half:], first + half, late_winner, late)),
        compare,
        named("winner", _choose(later, late_winner, early_winner, winner)),
    ]
    return blocks if best is None else [*blocks, named("best", _choose(later, late, early, best))]


@block
def _choose(select: Wire, high: Wire, low: Wire, out: Wire) -> Block:
    @always_comb
    def choose() -> None:
        out.next = high if select else low

    return choose


@block
def _bitwise_or(a: Wire, b: Wire, out: Wire) -> Block:
    @always_comb
    def logic() -> None:
        out.next = a | b

    return logic


@block
def _delay(clk: Wire, source: Wire, out: Wire, clocks: int) -> Block:
    stages = (source, *(bit() for _ in range(clocks - 1)), out)
    return [named(f"stage{n}", register(clk, stages[n], stages[n + 1])) for n in range(clocks)]


@block
def _response(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    selected: Wire,
    existed: Wire,
    accepts: Wire,
    answer: Wire,
    number: int,
    design: Design,
) -> Block:
    """Unit `number`. It sees the shared target and weight request as its own."""
    own_sample = rewired(sample, target=bit())
    own = rewired(weight, valid=bit(), ready=bit(), value=like(answer))

    @always_comb
    def decode() -> None:
        own_sample.target.next = sample.target == number
        own.valid.next = weight.valid and selected == number

    @always_comb
    def reply() -> None:
        accepts.next = own.ready and selected == number
        if weight.done and existed:
            answer.next = own.value
        else:
            answer.next = 0

    core = averaging_core if design.average else CORES[design.core]
    unit = named("unit", core(clk, reset, own_sample, result, own, design))
    return unit, named("prediction", discard(result.prediction)), decode, reply


@block
def response_layer(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    design: Design,
) -> Block:
    """`design.responses` cores in step. The highest score is the prediction.

    Ports: those of `ports.py`. Scores and flags lie side by side, the first unit's in the low
    bits. The high address bits pick the unit.
    Latency and reset: those of the cores.
    """
    count, single = design.responses, replace(design, responses=1, reset_weights=None)
    take, deliver, request, exists, accepted = (bit() for _ in range(5))
    address, existed = unsigned(single.address_bits), bit()
    number, selected = unsigned(design.class_bits), unsigned(design.class_bits)
    samples = tuple(rewired(sample, valid=take, ready=bit()) for _ in range(count))
    results = tuple(rewired(ResultPort(single), ready=deliver) for _ in range(count))
    weights = tuple(
        rewired(weight, valid=request, address=address, done=bit()) for _ in range(count)
    )
    accepts = tuple(bit() for _ in range(count))
    answers = tuple(like(weight.value) for _ in range(count))

    @always_comb
    def handshakes() -> None:
        take.next = sample.valid and sample.ready
        deliver.next = result.valid and result.ready

    @always_comb
    def route() -> None:
        # Past the last unit, a load is dropped and a read is answered by the first unit.
        request.next = weight.valid and (exists or not weight.write)
        weight.ready.next = accepted or (weight.write and not exists)
        if exists:
            selected.next = number
        else:
            selected.next = 0

    units = [
        named(
            f"r{k + 1}",
            _response(
                *(clk, reset, samples[k], results[k], weights[k]),
                *(selected, existed, accepts[k], answers[k], k, single),
            ),
        )
        for k in range(count)
    ]
    scores = tuple(r.score for r in results)
    return (
        *units,
        named("index", field(weight.address, 0, len(address), address)),
        named("number", field(weight.address, len(address), len(number), number)),
        named("bounds", at_most(number, count - 1, exists)),
        named("delay", _delay(clk, exists, existed, KINDS[design.core].read_clocks)),
        named("ready", tree(both, tuple(s.ready for s in samples), sample.ready)),
        named("valid", tree(both, tuple(r.valid for r in results), result.valid)),
        named("scores", join(scores, result.score)),
        named("corrected", join(tuple(r.corrected for r in results), result.corrected)),
        named("overflow", join(tuple(r.overflow for r in results), result.overflow)),
        named("highest", _highest(scores, 0, result.prediction)),
        named("accepted", tree(either, accepts, accepted)),
        named("done", tree(either, tuple(w.done for w in weights), weight.done)),
        named("value", tree(_bitwise_or, answers, weight.value)),
        *(handshakes, route),
    )
