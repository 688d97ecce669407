"""The testbench's vectors reach what a wrong circuit needs in order to show itself."""

import itertools

import numpy as np
import pytest

from circuits import replay_in_myhdl
from perceptron_machine import Samples, plan
from perceptron_model.design import Design
from perceptron_model.formats import Format, to_signed
from perceptron_model.training.models import FixedModel
from perceptron_sim.ports.steps import Action
from perceptron_sim.testbench.corners import corners
from perceptron_sim.testbench.files import files_for
from perceptron_sim.testbench.full_vectors import FullVectors
from perceptron_sim.testbench.predictor_vectors import PredictorVectors
from perceptron_sim.testbench.vectors import Vectors


@pytest.mark.parametrize("inputs", [1, 2, 3])
@pytest.mark.parametrize("weight_format", ["Q2.0", "Q8.0", "Q3.5", "Q40.24"])
@pytest.mark.parametrize("input_format", ["Q1.0", "UQ1.0", "Q4.0", "UQ0.3", "Q1.7", "Q16.16"])
def test_the_highest_and_the_lowest_score_are_reached(input_format, weight_format, inputs):
    x, w = Format.parse(input_format), Format.parse(weight_format)
    design = Design(inputs, x, w, 1)
    products = [a * b for a in (x.low, x.high) for b in (w.low, w.high)]
    biases = x.one * w.low, x.one * w.high
    possible = [sum(terms) for terms in itertools.product(biases, *[products] * inputs)]
    scores = [to_signed(score, design.score_format.bits) for score, *_ in Vectors(design).results]
    assert (min(scores), max(scores)) == (min(possible), max(possible))


@pytest.mark.parametrize("inputs", [2, 3, 4, 7, 70])
@pytest.mark.parametrize("weight_format", ["Q8.0", "Q8.8", "Q40.24"])
@pytest.mark.parametrize("input_format", ["UQ1.0", "Q4.0", "UQ4.4", "Q4.4", "Q16.16"])
def test_every_weight_overflows_both_ways(input_format, weight_format, inputs):
    x, w = Format.parse(input_format), Format.parse(weight_format)
    design = Design(inputs, x, w, w.one)
    model, overflowed = FixedModel(design), set()
    for corner in corners(design):
        model.load(corner.weights)
        if model.present(corner.samples, np.array([0]), learn=True).corrected.any():
            y = 1 if corner.samples.targets[0] else -1
            for j, xj in enumerate([x.one, *x.quantize(corner.samples.x[0]).tolist()]):
                total = int(corner.weights[0, j]) + y * design.step(xj)
                if not w.low <= total <= w.high:
                    overflowed.add((j, total > 0))
    assert overflowed == set(itertools.product(range(inputs + 1), (False, True)))


def test_a_spare_lane_is_not_left_at_zero():
    design = Design(3, Format(4, 0), Format(8, 0), 1, core="folded", lanes=2)
    assert {word >> 4 for kind, _, word in Vectors(design).steps if kind == Action.LAST_BEAT} == {
        15
    }


@pytest.mark.parametrize("strict", [False, True])
def test_only_strict_vectors_hold_a_result_or_read_past_the_last_weight(strict):
    steps = FullVectors(Design(2, Format(4, 0), Format(8, 0), 1), strict=strict).steps
    assert ((Action.HOLD_RESULT, 1, 0) in steps) == ((Action.READ, 3, 0) in steps) == strict


@pytest.mark.slow
def test_the_python_driver_plays_every_action():
    vectors = FullVectors(Design(2, Format(2, 0), Format(3, 0), 1, core="folded"), strict=True)
    assert {action for action, _, _ in vectors.steps} == set(Action)
    assert replay_in_myhdl(vectors) == (vectors.results, vectors.values)


@pytest.mark.parametrize(("rows", "inputs"), [(1400, 4), (200, 300)], ids=["long", "wide"])
def test_a_large_run_is_cut_short_and_a_small_one_is_whole(rows, inputs):
    rng = np.random.default_rng(0)
    job = plan(Samples(rng.integers(-99, 99, (rows, inputs)), rng.integers(0, 2, rows)))
    for vectors in Vectors(job.design, job), PredictorVectors(job.design, job.samples):
        assert 0 < vectors.run_samples <= 1000
        assert sum(map(len, files_for(vectors, "verilog").values())) < 2_000_000
    assert not Vectors(job.design, job).run_is_whole
    dots = plan("four-dots")
    small = Vectors(dots.design, dots)
    assert (small.run_samples, small.run_is_whole) == (20, True)
