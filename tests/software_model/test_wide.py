"""The loops for numbers of up to 127 bits give the answers of `fixed.py`."""

import random
from dataclasses import replace

import numpy as np
import pytest

from circuits import random_margin
from perceptron_machine import Design, Format, Samples
from perceptron_model import fixed
from perceptron_model.fast import wide
from perceptron_model.training import models

SAMPLES = 24


def random_case(seed, input_bits, weight_bits):
    """A design too wide for one word, with start weights and inputs of any size."""
    rng = random.Random(seed)

    def form(bits, signed=True):
        integer = rng.randint(1, bits)
        return Format(integer, bits - integer, signed)

    def value(form):
        size = rng.getrandbits(rng.randint(1, form.bits))
        return min(max(rng.choice([size, -size, form.low, form.high]), form.low), form.high)

    inputs = form(abs(input_bits), signed=input_bits > 0)
    weights = form(rng.choice(weight_bits))
    design = Design(
        *(rng.choice([1, 2, 5, 33]), inputs, weights),
        rng.choice([1, weights.one, rng.getrandbits(rng.randint(1, 90)) + 1]),
        rng.choice(["mistake", "positive", "negative"]),
        rng.choice(["nearest", "floor"]),
        rng.choice(["saturate", "wrap"]),
        average=True,
        no_bias=rng.random() < 0.3,
    )
    design = replace(design, margin=random_margin(rng, design))
    start = [value(weights) * (seed % 3 > 0) for _ in range(design.inputs + 1)]
    start[0] *= design.rule.bias_input
    rows = [[value(inputs) for _ in range(design.inputs)] for _ in range(SAMPLES)]
    return design, start, rows, [rng.randrange(2) for _ in rows]


def assert_equal_to_fixed(design, start, rows, targets):
    signed = [([design.bias_input, *x], 2 * t - 1) for x, t in zip(rows, targets, strict=True)]
    wanted = list(fixed.learn(start, signed, design.rule, design.arithmetic))
    model, order = models.FixedModel(design), np.arange(len(rows))
    samples = Samples(design.input_format.real(np.array(rows)), np.array(targets), ("a", "b"))
    model.load(np.array([start]))
    found = model.present(samples, order, learn=True)
    assert found.scores[:, 0].tolist() == [answer.score for answer in wanted]
    assert found.corrected[:, 0].tolist() == [answer.corrected for answer in wanted]
    assert found.overflow[:, 0].tolist() == [answer.overflow for answer in wanted]
    assert found.weights.tolist() == [answer.weights for answer in wanted if answer.corrected]
    columns = zip(*(answer.weights for answer in wanted), strict=True)
    assert model.read(sums=True)[0].tolist() == list(map(sum, columns))
    scores = model.present(samples, order, learn=False).scores[:, 0].tolist()
    assert scores == [fixed.dot(wanted[-1].weights, x) for x, _ in signed]


@pytest.fixture(autouse=True)
def _always_compiled(monkeypatch):
    monkeypatch.setattr(models, "PLAIN_UP_TO", 0)


@pytest.mark.parametrize(
    ("input_bits", "weight_bits"),
    [
        (32, (33, 48, 61, 62, 63, 64)),
        (3, (33, 61, 62, 64)),
        # Each of these has arrays of other types, and so is compiled anew. Minus is unsigned.
        pytest.param(-32, (33, 62, 64), marks=pytest.mark.slow),
        pytest.param(32, (32,), marks=pytest.mark.exhaustive),
        pytest.param(-32, (32,), marks=pytest.mark.exhaustive),
    ],
)
def test_any_wide_design(input_bits, weight_bits, monkeypatch):
    monkeypatch.setattr(models.Model, "_answer_plainly", None)
    for seed in range(120):
        assert_equal_to_fixed(*random_case(seed, input_bits, weight_bits))


def test_a_rate_too_wide_to_compile_stays_exact():
    design, *rest = random_case(1, 32, (64,))
    design = replace(design, rate=3**70)
    assert not models.compiles(design)
    assert_equal_to_fixed(design, *rest)


@pytest.mark.parametrize("size", [0, 2**62, 2**63, 2**64, 2**127 - 2])
def test_words_hold_every_value_beside_a_boundary(size):
    for value in (sign * (size + step) for sign in (1, -1) for step in (-1, 0, 1)):
        back = wide.from_words(wide.to_words([value]))
        assert back.tolist() == [value] and (-back).tolist() == [-value]


def test_a_lost_high_word_is_noticed(monkeypatch):
    monkeypatch.setattr(wide, "from_words", lambda words: words[:, 0])
    with pytest.raises(AssertionError):
        assert_equal_to_fixed(*random_case(1, 32, (64,)))
