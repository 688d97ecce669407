"""The models against other people's arithmetic: scikit-learn's floats and APyTypes' fixed point."""

import numpy as np
import pytest
from apytypes import APyFixed, OverflowMode, QuantizationMode
from sklearn.linear_model import Perceptron

from circuits import random_design
from perceptron_machine import Samples, run
from perceptron_model.training import models
from perceptron_model.training.models import FixedModel
from perceptron_sim.testbench.corners import corners

pytestmark = pytest.mark.filterwarnings("ignore::perceptron_model.errors.DataWarning")
both_loops = pytest.mark.parametrize("limit", [0, 10**30], ids=["compiled", "interpreted"])


@both_loops
@pytest.mark.parametrize("seed", range(12))
def test_the_float_model_equals_scikit_learn_bit_for_bit(seed, limit, monkeypatch):
    monkeypatch.setattr(models, "PLAIN_UP_TO", limit)
    rng = np.random.default_rng(seed)
    inputs, classes = (1, 2, 5, 33)[seed % 4], 2 + seed % 3
    x = rng.normal(size=(41, inputs)) * 10.0 ** rng.integers(-3, 4, inputs)
    targets, rate = np.arange(41) % classes, (1, 0.1, 7.3)[seed // 4]
    theirs = Perceptron(shuffle=False, tol=None, max_iter=9, eta0=rate).fit(x, targets)
    samples = Samples(x, targets, tuple("abcd"[:classes]))
    ours = run(samples, engine="float", max_passes=9, rate=rate).to_numpy()
    assert ours.tobytes() == np.column_stack([theirs.intercept_, theirs.coef_]).tobytes()


def word(raw, form):
    """APyTypes has only signed words, so an unsigned format gets a bit more."""
    whole = form.integer_bits + (not form.signed)
    bits = whole + form.fraction_bits
    return APyFixed(int(raw) % (1 << bits), int_bits=whole, frac_bits=form.fraction_bits)


def step_in_apytypes(design, weights, raw_inputs, positive):
    """One sample by the stated rules: (score, corrected, overflow, new weights)."""
    form = design.weight_format
    bias_input = APyFixed(int(not design.no_bias), int_bits=2, frac_bits=0)
    xs = [bias_input, *(word(x, design.input_format) for x in raw_inputs)]
    score = sum((w * x for w, x in zip(weights[1:], xs[1:], strict=True)), weights[0])
    toward = (score if positive else -score).cast(200, score.frac_bits)
    margin = APyFixed.from_float(design.margin, int_bits=200, frac_bits=200)
    tie_is_right = design.tie == ("positive" if positive else "negative")
    mistake = toward < margin or (toward == margin and not tie_is_right)
    if not mistake:
        return score, False, False, weights
    rate = APyFixed(design.rate, int_bits=80, frac_bits=form.fraction_bits)
    rounding = QuantizationMode.RND if design.rounding == "nearest" else QuantizationMode.TRN
    limit = OverflowMode.SAT if design.overflow == "saturate" else OverflowMode.WRAP
    steps = [(rate * x).cast(120, form.fraction_bits, rounding) for x in xs]
    sums = [w + step if positive else w - step for w, step in zip(weights, steps, strict=True)]
    limited = [total.cast(form.integer_bits, form.fraction_bits, overflow=limit) for total in sums]
    # APyTypes 0.5 leaves stale high bits inside a word that it wraps from a much wider one.
    limited = [word(value.to_bits(), form) for value in limited]
    return score, True, any(a != b for a, b in zip(sums, limited, strict=True)), limited


@both_loops
@pytest.mark.parametrize("seed", range(40))
def test_the_integer_model_agrees_with_apytypes(seed, limit, monkeypatch):
    monkeypatch.setattr(models, "PLAIN_UP_TO", limit)
    design = random_design(seed, "parallel")
    model, form = FixedModel(design), design.weight_format
    for trial in corners(design, seed):
        samples = trial.samples
        model.load(trial.weights)
        answers = model.present(samples, np.arange(len(samples)), learn=True)
        weights, after = [word(w, form) for w in trial.weights[0]], iter(answers.weights)
        for n, inputs in enumerate(design.input_format.quantize(samples.x)):
            score, *flags, weights = step_in_apytypes(
                design, weights, inputs, bool(samples.targets[n])
            )
            assert score == word(answers.scores[n, 0], design.score_format)
            assert flags == [answers.corrected[n, 0], answers.overflow[n, 0]]
            assert not flags[0] or weights == [word(w, form) for w in next(after)]


@pytest.mark.parametrize("seed", range(20))
def test_inputs_round_and_clip_as_in_apytypes(seed):
    form, rng = random_design(seed, "parallel").input_format, np.random.default_rng(seed)
    halves = rng.integers(2 * form.low - 9, 2 * form.high + 9, 60) / 2
    values = np.concatenate([halves, halves + rng.normal(size=60)]) / form.one
    for value, raw in zip(values, form.quantize(values), strict=True):
        theirs = APyFixed.from_float(value, int_bits=40, frac_bits=120).cast(
            form.integer_bits + (not form.signed),
            form.fraction_bits,
            QuantizationMode.RND_CONV,
            OverflowMode.SAT,
        )
        assert word(raw, form) == (theirs if form.signed or theirs > 0 else word(0, form))
