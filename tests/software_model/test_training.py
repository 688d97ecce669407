"""Orders, starts, outcomes, the weights that are kept, and the formats that are chosen."""

import warnings
from fractions import Fraction

import numpy as np
import pytest

from circuits import on
from perceptron_machine import DataWarning, Format, InputError, Samples, plan, run
from perceptron_model.training import models
from perceptron_model.training.schedule import Schedule

ORDERS = "given", "reversed", "shuffle", "random"


def noisy(seed, count=24, inputs=3, classes=2):
    rng = np.random.default_rng(seed)
    x = rng.integers(-8, 8, (count, inputs))
    scores = x @ rng.normal(size=(inputs, classes)) + 6 * rng.normal(size=(count, classes))
    targets = np.where(np.arange(count) < classes, np.arange(count), scores.argmax(axis=1))
    return Samples(x, targets, tuple("abcd"[:classes]))


def by_hand(job):
    """The rule in plain integers, for every pass: the weights after each sample."""
    samples, history = job.samples, []
    weights = np.zeros(job.design.shape, dtype=int)
    for index in job.schedule.passes(len(samples), 0, job.schedule.max_passes):
        x = np.append(1, samples.x[index]).astype(int)
        for unit, w in enumerate(weights):
            y = samples.labels(unit)[index]
            w += y * x * (y * (w @ x) <= 0)
        history.append(weights.copy())
    return np.array(history)


def test_shuffles_are_new_permutations_and_picks_repeat():
    shuffled = Schedule("shuffle", seed=3).passes(20, 0, 5).reshape(5, 20)
    assert (np.sort(shuffled) == np.arange(20)).all()
    assert len({tuple(row) for row in shuffled}) == 5
    assert len(set(Schedule("random", seed=3).passes(20, 0, 1))) < 20
    assert (Schedule("shuffle", seed=3).passes(20, 3, 2) == shuffled[3:].ravel()).all()


def test_a_seed_gives_the_same_order_in_every_release():
    assert Schedule("shuffle", seed=1).passes(5, 0, 2).tolist() == [2, 4, 0, 3, 1, 4, 2, 0, 3, 1]
    assert Schedule("random", seed=1).passes(5, 0, 2).tolist() == [2, 1, 0, 3, 4, 4, 3, 0, 4, 4]


@pytest.mark.parametrize("order", ORDERS)
def test_every_engine_sees_the_same_order_and_random_start(order):
    options = {"order": order, "init": "random", "max_passes": 3}
    runs = [run(noisy(0), engine=e, seed=5, **options) for e in ("float", "fixed", "myhdl")]
    tables = [result.trace.to_numpy().tolist() for result in runs]
    assert tables[0] == tables[1] == tables[2]
    assert run(noisy(0), engine="fixed", seed=6, **options).trace.to_numpy().tolist() != tables[0]


@pytest.mark.parametrize("seed", range(25))
def test_random_picks_converge_only_when_every_sample_is_right(seed):
    result = run("four-dots", engine="fixed", order="random", seed=seed)
    samples = result.job.samples
    assert result.outcome == "converged"
    assert (samples.labels() * (result.weights[0] + samples.x @ result.weights[1:]) > 0).all()


@pytest.mark.parametrize("engine", ["float", "fixed"])
@pytest.mark.parametrize("seed", range(12))
def test_a_cycle_is_a_return_to_the_start_of_a_pass(seed, engine):
    job = plan(noisy(seed, count=6, inputs=1), max_passes=2 + 5 * seed, order=ORDERS[seed % 3])
    ends = by_hand(job)[5::6].tolist()
    starts = [np.zeros(job.design.shape).tolist(), *ends[:-1]]
    result = run(job, engine=engine)
    if result.outcome != "converged":
        repeats = job.schedule.order != "shuffle" and ends[-1] in starts
        assert result.outcome == ("cycle" if repeats else "limit")
    assert result.to_numpy().tolist() == ends[-1]


@pytest.mark.parametrize("engine", ["float", "fixed", on("myhdl")])
@pytest.mark.parametrize("classes", [2, 3])
def test_best_and_average_are_what_they_say(classes, engine):
    samples = noisy(4, count=16, classes=classes)
    job = plan(samples, max_passes=4, keep="best")
    history, x = by_hand(job), np.column_stack([np.ones(16), samples.x])
    ends = history[15::16]
    errors = [job.design.errors(x @ weights.T, samples.targets) for weights in ends]
    best = run(job, engine=engine)
    assert best.errors == min(errors) < max(errors)
    assert errors[ends.tolist().index(best.to_numpy().tolist())] == min(errors)

    average = run(samples, engine=engine, max_passes=4, keep="average")
    grid = average.weight_format.one if average.weight_format else 2**60
    sums = history.sum(axis=0).tolist()
    means = [[Fraction(round(Fraction(t, 64) * grid), grid) for t in row] for row in sums]
    assert list(map(list, average.exact_weights)) == means


@pytest.mark.parametrize("seed", range(40))
def test_chosen_formats_never_clip_or_overflow(seed):
    rng = np.random.default_rng(seed)
    x = (rng.normal(size=(12, 1 + seed % 4)) + rng.integers(-3, 4)) * 10.0 ** rng.integers(-4, 7)
    x = x.round() if seed % 3 == 0 else x
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = run(
            Samples(x, np.arange(12) % 2),
            engine="fixed",
            rate=rng.choice([1, 0.1, 1e-3, 37]),
            init=("zeros", "random")[seed % 2],
            order=ORDERS[seed % 4],
            rounding=("nearest", "floor")[seed // 20],
            max_passes=40,
        )
    assert result.overflows == 0
    assert not any("clip" in str(warning.message) for warning in caught)


def test_scores_past_63_bits_stay_exact_in_a_long_run(monkeypatch):
    monkeypatch.setattr(models, "PLAIN_UP_TO", 0)
    big, start = 2**31 - 1, 2**62 + 1
    samples = Samples([[big, big], [-big, 1]], [0, 1])
    options = {"input_format": "Q32.0", "weight_format": "Q64.0", "init": [1, start, start]}
    rows = run(samples, engine="fixed", max_passes=1, **options).trace.rows()
    assert rows.scores.tolist() == [1 + 2 * start * big, (start - big) * (1 - big)]


def test_clipping_warns_with_the_count_and_the_first_place():
    samples = Samples([[1, 2], [3, 90], [-70, 1]], [0, 1, 0])
    with pytest.warns(DataWarning, match=r"2 .*row 2, column 'x2'"):
        plan(samples, input_format="Q4.0")


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("Q4.4", "-8 to 7.9375"),
        ("uq8.0", "0 to 255"),
        (" q1.0 ", "-1 to 0"),
        ("UQ0.2", "0 to 0.75"),
    ],
)
def test_formats(text, span):
    assert Format.parse(text).span == span


@pytest.mark.parametrize("text", ["4.4", "Q4", "Q0.8", "Q-1.2", "UQ0.0", "Q4,4", ""])
def test_a_bad_format_is_refused_with_an_example(text):
    with pytest.raises(InputError, match=r"Write .*Q"):
        Format.parse(text)
