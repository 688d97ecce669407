"""The pipelined predictor. Its weights never change, so it has nothing to replay."""

from __future__ import annotations

from collections.abc import Sequence

from myhdl import always, always_comb, block

from perceptron_model.design import Design

from ..cores.pipelined import stage_count
from ..cores.pipelined_queue import QUEUE_CLOCKS, result_queue, split
from ..score_unit import pipelined_score_unit
from ..wires import (
    Block,
    Wire,
    bit,
    constant,
    join,
    like,
    module,
    named,
    register,
    signed,
    unsigned,
)
from .ports import SamplePort
from .weights import Row, weight_rows


def result_clocks(design: Design) -> int:
    return stage_count(design.unit) + QUEUE_CLOCKS


@block
def _weigh(clk: Wire, data: Wire, score: Wire, row: Row, design: Design) -> Block:
    weights = tuple(signed(design.weight_format.bits) for _ in row)
    constants = [constant(weight, value) for weight, value in zip(weights, row, strict=True)]
    return *constants, named("score", pipelined_score_unit(clk, weights, data, score, design))


@module
def pipelined_scorer(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    valid: Wire,
    ready: Wire,
    scores: Sequence[Wire],
    design: Design,
) -> Block:
    """Takes a whole sample on every clock and scores it over several, with constant weights.

    Ports:
        valid: The scores are offered.
        ready: They are taken.
        scores: A response unit's score ({design.score_format}).
    """
    final, bits = stage_count(design.unit) - 1, sum(map(len, scores))
    data, sums = like(sample.data), tuple(like(score) for score in scores)
    take, scored, occupied = bit(), bit(), unsigned(final + 1)  # a bit for each stage
    newest, oldest = unsigned(bits), unsigned(bits)

    @always_comb
    def transfer() -> None:
        take.next = sample.valid and sample.ready
        scored.next = occupied[final]

    @always(clk.posedge)
    def advance() -> None:
        if reset:
            occupied.next = 0
        else:
            occupied.next = occupied << 1
            occupied.next[0] = take

    units = [
        named(f"unit{k}", _weigh(clk, data, sums[k], row, design.unit))
        for k, row in enumerate(weight_rows(design))
    ]
    queue = result_queue(
        clk, reset, take, sample.ready, scored, newest, valid, ready, oldest, result_clocks(design)
    )
    return (
        *(transfer, advance),
        named("inputs", register(clk, sample.data, data)),
        *units,
        named("pack", join(sums, newest)),
        named("queue", queue),
        named("unpack", split(oldest, scores)),
    )
