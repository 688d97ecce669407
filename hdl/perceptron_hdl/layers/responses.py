"""The response layer, which tells several classes apart with one perceptron core for each.

Each core, called a *response unit*, learns to tell its own class from all the others.
"""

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
    delayed,
    either,
    gated,
    join,
    like,
    module,
    named,
    split,
    tree,
    unsigned,
)
from .averager import averaging_core


@module
def response_layer(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    design: Design,
) -> Block:
    """The response layer runs {design.responses} cores, one for each class. The highest score wins.

    Scores and flags lie side by side, the first class's in the low bits. The high address bits pick
    the class. Latency and reset: those of the cores.
    """
    count, single = design.responses, replace(design, responses=1, reset_weights=None)
    take, deliver, request, exists, existed, accepted = (bit() for _ in range(6))
    address, value = unsigned(single.address_bits), like(weight.value)
    number, selected = unsigned(design.class_bits), unsigned(design.class_bits)
    samples = [rewired(sample, valid=take, ready=bit()) for _ in range(count)]
    results = [rewired(ResultPort(single), ready=deliver) for _ in range(count)]
    shared = {"valid": request, "write": weight.write, "address": address, "data": weight.data}
    weights = [rewired(WeightPort(single), **shared) for _ in range(count)]

    @always_comb
    def handshakes() -> None:
        # A unit sees a transfer only when all are ready for it.
        take.next = sample.valid and sample.ready
        deliver.next = result.valid and result.ready

    @always_comb
    def route() -> None:
        # Past the last unit, a load is dropped, and the first unit times the answer to a read.
        request.next = weight.valid and (exists or not weight.write)
        weight.ready.next = accepted or (weight.write and not exists)

    units = [
        response_unit(clk, reset, samples[k], results[k], weights[k], selected, k, single)
        for k in range(count)
    ]
    blocks = [named(f"unit{k}", unit) for k, unit in enumerate(units)]
    blocks += [
        named("ready", tree(both, tuple(s.ready for s in samples), sample.ready)),
        named("valid", tree(both, tuple(r.valid for r in results), result.valid)),
        named("scores", join(tuple(r.score for r in results), result.score)),
        named("corrected", join(tuple(r.corrected for r in results), result.corrected)),
        named("overflow", join(tuple(r.overflow for r in results), result.overflow)),
        named("highest", highest_score(tuple(r.score for r in results), result.prediction)),
        named("address", split(weight.address, (address, number))),
        named("unit", at_most(number, count - 1, exists)),
        named("select", gated(exists, number, selected)),
        named("accepted", tree(either, tuple(w.ready for w in weights), accepted)),
        named("done", tree(either, tuple(w.done for w in weights), weight.done)),
        named("value", tree(either, tuple(w.value for w in weights), value)),
        named("existed", delayed(clk, exists, existed, KINDS[design.core].read_clocks)),
        named("answer", gated(existed, value, weight.value)),
    ]
    return blocks, handshakes, route


@module
def response_unit(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    selected: Wire,
    number: int,
    design: Design,
) -> Block:
    """One class's perceptron: a core that learns to tell class NUMBER from all the others. It takes
    only the loads and reads that are addressed to it.

    Ports:
        sample.target: The number of the right class.
        weight.ready: The request is for this unit, and is taken.
        weight.value: The value read ({design.weight_format}), and 0 between answers.
        selected: The unit that the request is for.
    """
    core_sample = rewired(sample, target=bit())
    core_result = rewired(result, prediction=bit())
    core_weight = rewired(weight, valid=bit(), ready=bit(), value=like(weight.value))

    @always_comb
    def decode() -> None:
        core_sample.target.next = sample.target == number
        core_weight.valid.next = weight.valid and selected == number
        weight.ready.next = core_weight.ready and selected == number

    core = averaging_core if design.average else CORES[design.core]
    inner = core(clk, reset, core_sample, core_result, core_weight, design)
    return decode, named("core", inner), gated(weight.done, core_weight.value, weight.value)


@module
def highest_score(scores: Sequence[Wire], winner: Wire) -> Block:
    """A tree of comparisons finds the highest score. Of equal scores, the earlier wins.

    Ports:
        scores: A unit's score, signed.
        winner: The number of the unit with the highest.
    """
    units = tuple(like(winner) for _ in scores)
    numbering = [constant(unit, number) for number, unit in enumerate(units)]
    return *numbering, named("", _highest(scores, units, winner))


@block
def _highest(
    scores: Sequence[Wire], units: Sequence[Wire], winner: Wire, best: Wire = None
) -> Block:
    """A comparator finds the highest of several scores, from the best of each half of the list. The
    first half wins a tie.
    """
    half, blocks, finalists = len(scores) // 2, [], []
    for name, part in (("early", slice(half)), ("late", slice(half, None))):
        if len(scores[part]) == 1:
            finalists.append((scores[part][0], units[part][0]))
        else:
            score, unit = like(scores[0]), like(winner)
            blocks.append(named(name, _highest(scores[part], units[part], unit, score)))
            finalists.append((score, unit))
    (early, early_unit), (late, late_unit) = finalists

    @always_comb
    def pick_unit() -> None:
        winner.next = late_unit if late > early else early_unit

    @always_comb
    def pick_score() -> None:
        best.next = late if late > early else early

    if best is None:  # the last comparison gives only the unit
        return blocks, pick_unit
    return blocks, pick_unit, pick_score
