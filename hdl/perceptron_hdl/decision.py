"""What a score means: the class that it predicts, and whether the weights must be corrected."""

from __future__ import annotations

from myhdl import always_comb

from perceptron_model.design import Design

from .wires import Block, Wire, at_least, bit, module, named


@module
def decision(score: Wire, target: Wire, prediction: Wire, mistake: Wire, design: Design) -> Block:
    """Compares the score with three constants, which hold the tie rule and the margin.

    Ports:
        score: The score ({design.score_format}), or a shorter word that compares as it does.
        target: The right class; 1 is the positive one.
        prediction: The class that the score gives.
        mistake: The sample is on the wrong side, or does not clear the margin.
    Latency: none; it is combinational. Reset: none.
    """
    for_negative, for_positive = design.thresholds
    reaches = {design.prediction_threshold: prediction}  # equal thresholds share a comparison
    high_enough = reaches.setdefault(for_positive, bit())
    too_high = reaches.setdefault(for_negative, bit())

    @always_comb
    def judge() -> None:
        mistake.next = (target and not high_enough) or (not target and too_high)

    blocks = [named("predict", at_least(score, design.prediction_threshold, prediction))]
    if high_enough is not prediction:
        blocks.append(named("positive", at_least(score, for_positive, high_enough)))
    if too_high is not prediction and too_high is not high_enough:
        blocks.append(named("negative", at_least(score, for_negative, too_high)))
    return *blocks, judge


def sign_decides(design: Design) -> bool:
    """Whether the decision asks only if the score is below, at or above zero."""
    return set(design.thresholds) <= {0, 1}
