"""A quicker form of the score unit and the decision together, for the parallel core.

There, one clock has to cover score, decision and update. To tell a score above zero from zero
itself takes a wide OR behind the last adder, which costs about a seventh of the clock rate. But
score > 0 is the same as score - 1 >= 0, and the adder tree takes that 1 off at no cost. Then the
sign bit alone enables the update. Tests hold this equal to `decision`.
"""

from __future__ import annotations

from collections.abc import Sequence

from myhdl import always_comb, block, modbv

from perceptron_model.design import Design

from ..score_unit import score_unit
from ..wires import Block, Wire, bit, constant, copy, like, named


def offset_applies(design: Design) -> bool:
    """It is for rules with no margin that tell zero from above zero."""
    return not design.margin and design.prediction_threshold == 1


@block
def offset_decision(
    weights: Sequence[Wire],
    xs: Sequence[Wire],
    target: Wire,
    score: Wire,
    prediction: Wire,
    mistake: Wire,
    design: Design,
) -> Block:
    """Ports: those of `score_unit` and `decision`. It is combinational."""
    low, high, sign = score.min, score.max, len(score) - 1
    less_one, lowered = bit(), like(score)

    @always_comb
    def judge() -> None:
        mistake.next = lowered[sign] == target

    @always_comb
    def predict() -> None:
        prediction.next = not lowered[sign] and (less_one or lowered != 0)

    @always_comb
    def restore() -> None:
        total = modbv(0, min=low, max=high)  # it wraps, as `less_one` settles before `lowered`
        if less_one:
            total[:] = lowered + 1
        else:
            total[:] = lowered
        score.next = total

    # The offset is the threshold for this sample's class.
    offset = copy(target, less_one) if design.thresholds == (0, 1) else constant(less_one, True)
    scoring = named("score", score_unit(weights, xs, lowered, design, less_one))
    return named("offset", offset), scoring, judge, predict, restore
