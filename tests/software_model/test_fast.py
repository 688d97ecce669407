"""The compiled loops give the answers of `floating.py` and `fixed.py`, which are the definition."""

from unittest.mock import Mock

import numpy as np
import pytest

from perceptron_machine import Design, Format, Samples, plan, run
from perceptron_model import fixed, floating
from perceptron_model.fast import branchless, compiled, loops
from perceptron_model.training import models

pytestmark = pytest.mark.filterwarnings("ignore::perceptron_model.errors.DataWarning")
ORDERS = "given", "reversed", "shuffle", "random"


def random_job(seed, inputs):
    """Values at the limits of their format, and few different ones, so that ties are common."""
    rng = np.random.default_rng(seed)
    form = Format.parse(rng.choice(["Q8.0", "Q3.4", "UQ2.6", "Q1.0"]))
    values = [form.low, form.high, 0, *rng.integers(0, form.high + 1, 3)]
    classes = 2 + seed % 2
    return plan(
        Samples(
            form.real(rng.choice(values, (30, inputs))),
            np.arange(30) % classes,
            tuple("abc"[:classes]),
        ),
        input_format=form,
        weight_format=rng.choice(["Q14.4", "Q17.1", "Q6.2"]),
        rate=rng.choice([1, 0.5, 2.5]),
        tie=rng.choice(["mistake", "positive", "negative"]),
        margin=rng.choice([0, 0, 1, 2.5, 0.3, 1e12]),
        no_bias=rng.random() < 0.3,
        rounding=rng.choice(["nearest", "floor"]),
        overflow=rng.choice(["saturate", "wrap"]),
        order=ORDERS[seed % 4],
        keep=("last", "average", "best")[seed % 3],
        max_passes=8,
    )


def spy_on(module, name, monkeypatch):
    monkeypatch.setattr(module, name, spy := Mock(wraps=getattr(module, name)))
    return spy


def assert_equal_to_plain(job, engine, monkeypatch):
    plain = spy_on(fixed if engine == "fixed" else floating, "learn", monkeypatch)
    results = []
    for limit in (10**30, 0):
        plain.reset_mock()
        monkeypatch.setattr(models, "PLAIN_UP_TO", limit)
        result = run(job, engine=engine)
        assert plain.called == bool(limit)
        results.append((result.summary(), list(result.trace.lines())))
    assert results[0] == results[1]


@pytest.mark.parametrize("engine", ["float", "fixed"])
@pytest.mark.parametrize("seed", range(48))
def test_the_loops(seed, engine, monkeypatch):
    loop = spy_on(loops, f"{engine}_loop", monkeypatch)
    monkeypatch.setattr(compiled, "BRANCHLESS_FROM", 2)
    assert_equal_to_plain(random_job(seed, (1, 2, 3, 7, 40)[seed % 5]), engine, monkeypatch)
    assert loop.called


@pytest.mark.parametrize("seed", range(60))
def test_the_loop_without_branches(seed, monkeypatch):
    loop = spy_on(branchless, "branchless_loop", monkeypatch)
    monkeypatch.setattr(compiled, "BRANCHLESS_FROM", 0)
    assert_equal_to_plain(random_job(seed, (1, 2, 7, 15, 16)[seed % 5]), "fixed", monkeypatch)
    assert loop.called


def test_a_loop_with_the_wrong_threshold_is_noticed(monkeypatch):
    monkeypatch.setattr(Design, "thresholds", (0, 0))
    with pytest.raises(AssertionError):
        assert_equal_to_plain(plan("four-dots"), "fixed", monkeypatch)


@pytest.mark.parametrize("limit", [10**30, 0])
def test_several_classes_stop_at_the_first_pass_that_is_clean_for_all(limit, monkeypatch):
    monkeypatch.setattr(models, "PLAIN_UP_TO", limit)
    samples = Samples(
        np.array([[0, 4], [4, 0], [-3, -3], [1, 3]]), np.array([0, 1, 2, 0]), (*"abc",)
    )
    design, one_pass = plan(samples, keep="average").design, np.arange(4)
    at_once, by_passes = models.FixedModel(design), models.FixedModel(design)
    wanted = [by_passes.present(samples, one_pass, learn=True)]
    while wanted[-1].corrected.any():
        wanted.append(by_passes.present(samples, one_pass, learn=True))
    found = at_once.present(samples, np.tile(one_pass, 20), learn=True, pass_length=4)
    assert 1 < len(wanted) < 20
    assert found.scores.tolist() == np.vstack([answers.scores for answers in wanted]).tolist()
    assert at_once.read(sums=True).tolist() == by_passes.read(sums=True).tolist()
