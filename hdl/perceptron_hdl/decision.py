"""The decision, which turns a score into a class and says whether to correct the weights."""

from __future__ import annotations

from myhdl import always_comb

from perceptron_model.design import Design

from .wires import Block, Wire, at_least, bit, module, named


@module
def decision(score: Wire, target: Wire, prediction: Wire, mistake: Wire, design: Design) -> Block:
    """The decision turns a score into a predicted class, and says whether the sample is a mistake.

    It compares the score with constants. Those settle how a score of exactly 0 counts, and how far
    past 0 a score must be (the margin).

    Ports:
        score: The score ({design.score_format}), or a shorter word that compares as it does.
        target: The right class; 1 is the positive one.
        prediction: The class that the score gives.
        mistake: The sample is on the wrong side, or does not clear the margin.
    Latency: none; it is combinational. Reset: none.
    """
    for_negative, for_positive = design.thresholds
    # Each bit says that the score reaches one threshold. Equal thresholds share a comparison.
    reaches = {design.prediction_threshold: prediction}
    high_enough = reaches.setdefault(for_positive, bit())
    too_high = reaches.setdefault(for_negative, bit())

    @always_comb
    def judge() -> None:
        # A positive sample must score high enough, and a negative one must not score too high.
        mistake.next = (target and not high_enough) or (not target and too_high)

    blocks = [named("predict", at_least(score, design.prediction_threshold, prediction))]
    if high_enough is not prediction:
        blocks.append(named("positive", at_least(score, for_positive, high_enough)))
    if too_high is not prediction and too_high is not high_enough:
        blocks.append(named("negative", at_least(score, for_negative, too_high)))
    return *blocks, judge
