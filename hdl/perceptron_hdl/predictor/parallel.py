"""The parallel predictor: a sample on every clock, and each weight a constant."""

from __future__ import annotations

from collections.abc import Sequence

from myhdl import always, always_comb, block

from perceptron_model.design import Design

from ..score_unit import input_lane, score_unit
from ..wires import Block, Wire, bit, constant, like, module, named, signed
from .ports import SamplePort
from .weights import Row, weight_rows


@block
def _weigh(
    clk: Wire, take: Wire, xs: Sequence[Wire], held: Wire, row: Row, design: Design
) -> Block:
    weights, score = tuple(signed(design.weight_format.bits) for _ in row), like(held)

    @always(clk.posedge)
    def hold() -> None:
        if take:
            held.next = score

    constants = [constant(weight, value) for weight, value in zip(weights, row, strict=True)]
    return *constants, named("score", score_unit(weights, xs, score, design)), hold


@module
def parallel_scorer(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    valid: Wire,
    ready: Wire,
    scores: Sequence[Wire],
    design: Design,
) -> Block:
    """Scores a whole sample on every clock, with a constant for each weight.

    Ports:
        valid: The scores are offered.
        ready: They are taken.
        scores: A response unit's score ({design.score_format}).
    """
    xs, take = tuple(signed(design.operand_bits) for _ in range(design.inputs)), bit()

    @always_comb
    def admit() -> None:
        sample.ready.next = ready or not valid

    @always_comb
    def transfer() -> None:
        take.next = sample.valid and sample.ready

    @always(clk.posedge)
    def offer() -> None:
        valid.next = not reset and (take or not sample.ready)

    lanes = [named(f"x{j + 1}", input_lane(sample.data, j, x, design)) for j, x in enumerate(xs)]
    units = [
        named(f"unit{k}", _weigh(clk, take, xs, scores[k], row, design.unit))
        for k, row in enumerate(weight_rows(design))
    ]
    return *lanes, *units, admit, transfer, offer
