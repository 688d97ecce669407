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
