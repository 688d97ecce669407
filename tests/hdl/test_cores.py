"""Checks the cores' timing at their ports, and the blocks inside a user's own design."""

import itertools

import numpy as np
import pytest
from myhdl import block

from circuits import CORES
from perceptron_hdl.machine import clocks_per_sample, machine
from perceptron_hdl.ports import ResultPort, SamplePort, WeightPort
from perceptron_hdl.score_unit import score_unit
from perceptron_hdl.update_unit import update_unit
from perceptron_hdl.weight_register import weight_register
from perceptron_hdl.wires import bit, signed, unsigned
from perceptron_machine import Design, Format, Samples
from perceptron_model.training.models import FixedModel
from perceptron_sim.engines.myhdl_engine import simulating
from perceptron_sim.ports.beats import beats

Q4, Q8 = Format(4, 0), Format(8, 0)


def stream(design, samples):
    """Offers beats without a gap. Returns each result's clock, score and corrected flag."""
    clk, reset = bit(), bit()
    sample, result, weight = SamplePort(design), ResultPort(design), WeightPort(design)
    waiting = [
        (word, bool(target))
        for x, target in zip(samples.x.astype(int).tolist(), samples.targets, strict=True)
        for word in beats(design, x)
    ]
    seen = []
    with simulating(lambda: machine(clk, reset, sample, result, weight, design)) as (_, settle):
        sample.learn.next = result.ready.next = True
        for clock in range(200 * len(samples)):
            clk.next, reset.next, sample.valid.next = False, clock == 0, bool(waiting)
            sample.data.next, sample.target.next = waiting[0] if waiting else (0, False)
            settle()
            if result.valid:
                seen.append((clock, int(result.score), bool(result.corrected)))
            if len(seen) == len(samples):
                break
            waiting = waiting[bool(sample.ready and clock) :]
            clk.next = True
            settle()
    return np.array(seen)


@pytest.mark.parametrize("core", CORES)
def test_back_to_back_samples_meet_fresh_weights_at_the_stated_pace(core):
    design, rng = Design(3, Q4, Q8, 1, core=core), np.random.default_rng(1)
    samples = Samples(rng.integers(-8, 8, (16, 3)), rng.integers(0, 2, 16))
    clocks, scores, corrected = stream(design, samples).T
    wanted = FixedModel(design).present(samples, np.arange(16), learn=True)
    assert scores.tolist() == wanted.scores[:, 0].tolist()
    assert (corrected[1:] & corrected[:-1]).any(), "no correction followed another"
    assert np.diff(clocks).max() == clocks_per_sample(design)
    assert core != "parallel" or clocks.tolist() == list(range(2, 18))


@pytest.mark.parametrize(("inputs", "lost"), [(1, 3), (3, 4), (4, 5), (16, 7)])
def test_the_pipelined_core_loses_clocks_only_for_a_correction(inputs, lost):
    design, rng = Design(inputs, Q4, Q8, 1, core="pipelined"), np.random.default_rng(1)
    x = np.tile(rng.integers(1, 8, (4, inputs)) * [[1], [-1], [1], [-1]], (10, 1))
    samples = Samples(x, (x[:, 0] > 0) ^ np.isin(np.arange(40), (9, 10, 12)))
    clocks, scores, corrected = stream(design, samples).T
    wanted = FixedModel(design).present(samples, np.arange(40), learn=True)
    assert scores.tolist() == wanted.scores[:, 0].tolist()
    assert 3 < corrected.sum() < 20
    assert np.diff(clocks).tolist() == (1 + lost * corrected[:-1]).tolist()


def test_the_score_is_exact_at_every_corner():
    design = Design(2, Format(2, 2), Format(3, 1), 1)
    weights, xs = [signed(4) for _ in range(3)], [signed(design.operand_bits) for _ in range(2)]
    score = signed(design.score_format.bits)
    with simulating(lambda: score_unit(weights, xs, score, design)) as (_, settle):
        for values in itertools.product((-8, -1, 0, 7), repeat=5):
            for wire, value in zip([*weights, *xs], values, strict=True):
                wire.next = value
            settle()
            w0, w1, w2, x1, x2 = values
            assert int(score) == 4 * w0 + w1 * x1 + w2 * x2


@block
def one_synapse(clk, reset, load, data, correct, x, target, value):
    design, updated = Design(1, Q4, Q8, 3), signed(8)
    return (
        update_unit(value, x, target, updated, None, design),
        weight_register(clk, reset, load, unsigned(1), data, correct, updated, value),
    )


def test_blocks_work_in_a_users_own_design():
    clk, reset, load, correct, target = (bit() for _ in range(5))
    data, x, value = signed(8), signed(4), signed(8)
    ports = clk, reset, load, data, correct, x, target, value
    with simulating(lambda: one_synapse(*ports)) as (_, settle):
        data.next, x.next, target.next = 100, 7, True
        for controls, wanted in [
            ((0, 1, 1), 100),  # a load goes ahead of a correction
            ((0, 0, 0), 100),
            ((0, 0, 1), 121),
            ((0, 0, 1), 127),
            ((1, 1, 1), 0),
        ]:
            reset.next, load.next, correct.next = map(bool, controls)
            for level in (False, True):
                clk.next = level
                settle()
            assert int(value) == wanted
