"""The whole predictor: any association units, the scores, and the class that they give."""

from __future__ import annotations

from dataclasses import replace

from myhdl import block

from perceptron_model.design import Design

from .. import ports
from ..latency import Latencies
from ..layers.association import association_layer, clocks_per_unit
from ..layers.responses import highest_score
from ..wires import Block, Wire, at_least, bit, constant, discard, join, named, signed
from . import pipelined
from .folded import beat_clocks, folded_scorer, pipeline_stages
from .parallel import parallel_scorer
from .ports import ResultPort, SamplePort

SCORERS = {
    "parallel": parallel_scorer,
    "pipelined": pipelined.pipelined_scorer,
    "folded": folded_scorer,
    "serial": folded_scorer,
}


def _behind_association(design: Design) -> Design:
    return replace(design, inputs=design.features, plugboard=None, taps=1, memory="block")


@block
def _association(
    clk: Wire, reset: Wire, sample: SamplePort, out: SamplePort, design: Design
) -> Block:
    """The learning circuit's layer, with the signals that it only passes on tied off."""
    picture = ports.rewired(ports.SamplePort(design), **vars(sample))
    answers = ports.rewired(ports.SamplePort(design), **vars(out))
    request, passed_on = ports.WeightPort(design), ports.WeightPort(design)
    inputs = picture.target, picture.learn, request.valid, passed_on.ready
    outputs = answers.target, answers.learn, request.ready, passed_on.valid
    return (
        named("layer", association_layer(clk, reset, picture, request, answers, passed_on, design)),
        [constant(wire, 0) for wire in inputs],
        [discard(wire) for wire in outputs],
    )


@block(skipname=True)
def predictor(
    clk: Wire, reset: Wire, sample: SamplePort, result: ResultPort, design: Design
) -> Block:
    """From the outside in: association units if there are any, the scores, and the class."""
    if design.plugboard:
        rest = _behind_association(design)
        answers = SamplePort(rest)
        return (
            named("association", _association(clk, reset, sample, answers, design)),
            predictor(clk, reset, answers, result, rest),
        )
    if design.responses == 1:
        scores = (result.score,)
        deciding = [at_least(result.score, design.prediction_threshold, result.prediction)]
    else:
        scores = tuple(signed(design.score_format.bits) for _ in range(design.responses))
        deciding = [
            named("scores", join(scores, result.score)),
            named("highest", highest_score(scores, result.prediction)),
        ]
    scoring = SCORERS[design.core](clk, reset, sample, result.valid, result.ready, scores, design)
    return named("scorer", scoring), *deciding


def predictor_latencies(design: Design) -> Latencies:
    """There is no weight port, so `read` and `load` are 0."""
    if design.takes_whole_samples:
        result = pipelined.result_clocks(design) if design.core == "pipelined" else 1
        return Latencies(result=result, sample=1, read=0, load=0, reset=1)
    unit = design.unit
    between_beats, first_beat = beat_clocks(unit), 0
    if design.plugboard:  # the retina fills, and then each unit answers in turn
        first_beat = design.inputs + clocks_per_unit(design) + 2
        between_beats = max(between_beats, clocks_per_unit(design))
    result = first_beat + (unit.beats - 1) * between_beats + pipeline_stages(unit) + 1
    return Latencies(result=result, sample=result + 1, read=0, load=0, reset=1)


def top(design: Design) -> Block:
    """The predictor as the exported module: its ports are the bundles' signals."""

    @block
    def perceptron(clk: Wire, reset: Wire, sample: SamplePort, result: ResultPort) -> Block:
        """The top module: a trained perceptron that only predicts, with {design.inputs} inputs."""
        return predictor(clk, reset, sample, result, design)

    return perceptron(bit(), bit(), SamplePort(design), ResultPort(design))
