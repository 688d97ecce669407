"""The whole circuit that only predicts: it computes any features, then the scores, then
the class.
"""

from __future__ import annotations

from dataclasses import replace

from myhdl import block

from perceptron_model.design import Design

from ..latency import Latencies
from ..layers.association import association_layer, clocks_per_unit
from ..layers.responses import highest_score
from ..layers.scaling import scaling_layer
from ..ports import ResultPort, SamplePort, WeightPort, rewired
from ..wires import Block, Wire, at_least, bit, constant, copy, discard, join, like, named, unsigned
from .scorers import (
    Scores,
    beat_clocks,
    folded_scorer,
    parallel_scorer,
    pipelined_scorer,
    scoring_clocks,
)

SCORERS = {"parallel": parallel_scorer, "pipelined": pipelined_scorer}
"""These scorers take a whole sample at once. The other cores' predictors use `folded_scorer`."""


def top(design: Design) -> Block:
    """Build the top module of an export that only predicts. It has no ports for learning."""

    @block
    def perceptron(clk: Wire, reset: Wire, sample: SamplePort, result: ResultPort) -> Block:
        """The top module is a trained perceptron that only predicts, with {design.inputs} inputs.

        Ports:
            result.score: The score ({design.score_format}); of several, the first class's is in
                the low bits.
        """
        return predictor(clk, reset, sample, result, design)

    samples = rewired(SamplePort(design), target=None, learn=None)
    results = rewired(ResultPort(design), corrected=None, overflow=None)
    return perceptron(bit(), bit(), samples, results)


@block(skipname=True)
def predictor(
    clk: Wire, reset: Wire, sample: SamplePort, result: ResultPort, design: Design
) -> Block:
    """The predictor scores a sample with fixed weights, and picks its class. If the design has
    a scaling or association units, they first turn the readings or the picture into inputs.
    """
    if design.scaling:
        scaled = rewired(sample, data=unsigned(design.unscaled.beat_bits))
        return (
            named("scaling", scaling_layer(clk, reset, sample, scaled.data, design)),
            predictor(clk, reset, scaled, result, design.unscaled),
        )
    if design.plugboard:
        rest = replace(design, inputs=design.features, plugboard=None, taps=1, memory="block")
        answers = SamplePort(rest)
        return (
            named("association", _association(clk, reset, sample, answers, design)),
            predictor(clk, reset, answers, result, rest),
        )
    scored = Scores(result, design)
    scorer = SCORERS.get(design.core, folded_scorer)
    blocks = [named("scorer", scorer(clk, reset, sample, scored, design))]
    if design.responses == 1:
        blocks.append(copy(scored.scores[0], result.score))
        blocks.append(at_least(result.score, design.prediction_threshold, result.prediction))
    else:
        blocks.append(named("scores", join(scored.scores, result.score)))
        blocks.append(named("highest", highest_score(scored.scores, result.prediction)))
    return blocks


@block
def _association(
    clk: Wire, reset: Wire, sample: SamplePort, out: SamplePort, design: Design
) -> Block:
    """The association layer turns a picture into features. This circuit only predicts, so the
    layer's signals for learning are held at 0 or left unread.
    """
    picture = rewired(sample, target=like(out.target), learn=bit())
    request, passed_on = WeightPort(design), WeightPort(design)
    inputs = picture.target, picture.learn, request.valid, passed_on.ready
    outputs = out.target, out.learn, request.ready, passed_on.valid
    return (
        named("layer", association_layer(clk, reset, picture, request, out, passed_on, design)),
        [constant(wire, 0) for wire in inputs],
        [discard(wire) for wire in outputs],
    )


def predictor_latencies(design: Design) -> Latencies:
    """Return a predictor's latencies. It has no weight port, so `read` and `load` are 0."""
    unit = design.unit
    if design.takes_whole_samples:
        return Latencies(result=scoring_clocks(unit), sample=1, read=0, load=0, reset=1)
    between_beats, first_beat = beat_clocks(unit), 0
    if design.plugboard:  # the retina fills, and then each unit answers in turn
        first_beat = design.inputs + clocks_per_unit(design) + 2
        between_beats = max(between_beats, clocks_per_unit(design))
    result = first_beat + (unit.beats - 1) * between_beats + scoring_clocks(unit)
    return Latencies(result=result, sample=result + 1, read=0, load=0, reset=1)
