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
from ..wires import Block, Wire, bit, constant, like, module, named


def offset_applies(design: Design) -> bool:
    """It is for rules with no margin that tell zero from above zero."""
    return not design.margin and design.prediction_threshold == 1


@block(skipname=True)
def offset_decision(
    weights: Sequence[Wire],
    xs: Sequence[Wire],
    target: Wire,
    score: Wire,
    prediction: Wire,
    mistake: Wire,
    design: Design,
) -> Block:
    """The score unit takes off the threshold of the sample's class, which is 0 or 1."""
    lowered = like(score)
    less_one = target if design.thresholds == (0, 1) else bit()
    return (
        [] if less_one is target else constant(less_one, True),
        named("score", score_unit(weights, xs, lowered, design, less_one)),
        named(
            "decision", sign_decision(lowered, less_one, target, score, prediction, mistake, design)
        ),
    )


@module
def sign_decision(
    lowered: Wire,
    less_one: Wire,
    target: Wire,
    score: Wire,
    prediction: Wire,
    mistake: Wire,
    design: Design,
) -> Block:
    """Decides by the sign alone, of a score from which its threshold is already taken.

    That keeps a wide test for zero out of the path to the weights.

    Ports:
        lowered: The score less its threshold ({design.score_format}).
        less_one: The threshold is a raw 1, and not 0.
        target: The right class; 1 is the positive one.
        score: The true score ({design.score_format}).
        prediction: The score is above 0.
        mistake: The sample is on the wrong side.
    Latency: none; it is combinational. Reset: none.
    """
    low, high, sign = score.min, score.max, len(score) - 1

    @always_comb
    def judge() -> None:
        mistake.next = lowered[sign] == target
        prediction.next = not lowered[sign] and (less_one or lowered != 0)

    @always_comb
    def restore() -> None:
        total = modbv(0, min=low, max=high)  # it wraps, as `less_one` settles before `lowered`
        if less_one:
            total[:] = lowered + 1
        else:
            total[:] = lowered
        score.next = total

    return judge, restore
