from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import minimize

from perceptron_machine import Samples, analyze, plan, run
from perceptron_model.training.models import FixedModel
from perceptron_model.training.passes import train
from perceptron_sim.engines import open_engine
from support import PUBLIC_DATA


def figures(found):
    return round(found["margin"], 3), round(found["radius"], 3), found["bound"]


def test_the_textbook_bounds(perceptron):
    own = perceptron("analyze", "four-dots", "--line=-2,0,1", "--json").json
    assert figures(own) == (0.447, 3.742, 70)
    assert own["best"]["bound"] == 25.2
    best = perceptron("analyze", "four-dots", "--json").json
    assert figures(best) == (0.745, 3.742, 25.2)
    assert (best["separable"], best["corrections"]) == (True, 7)
    assert analyze("or").bound == 27


def test_the_text_sets_the_bound_beside_the_corrections(perceptron):
    out = " ".join(perceptron("analyze", "wrong-way").out.split())
    assert "bound 7.778" in out
    assert "bound 16.72 from the start weights Floating point made 7 corrections" in out


def test_xor_is_written_out(perceptron):
    printed = perceptron("analyze", "xor")
    out = " ".join(printed.out.split())
    assert printed.status == 0
    assert "sample 4 is negative: w0 + w1 + w2 < 0 times 1" in out
    assert "positive rows add up to 2 w0 + w1 + w2 > 0" in out
    found = perceptron("analyze", "xor", "--json").json
    assert (found["separable"], found["margin"], found["bound"]) == (False, None, None)
    assert found["certificate"] == {"samples": [1, 2, 3, 4], "multipliers": ["1"] * 4}


@pytest.mark.parametrize(("line", "said"), [("-2,1,0", "wrong side"), ("-1,0,1", "on the line")])
def test_a_line_that_does_not_separate_gives_no_bound(perceptron, line, said):
    assert said in perceptron("analyze", "four-dots", f"--line={line}").out
    assert analyze("four-dots", line=line).bound is None


@pytest.mark.parametrize("line", ["1,2", "0,0,0", "1,two,3"])
def test_a_bad_line_is_refused(perceptron, line):
    printed = perceptron("analyze", "four-dots", f"--line={line}")
    assert (printed.status, "--line" in printed.err) == (2, True)


def test_rounding_can_lose_the_line(perceptron):
    Path("d.csv").write_text("0.6,0\n0.7,1\n")
    found = perceptron("analyze", "d.csv", "--input-format=Q2.1", "--json").json
    assert found["separable"]
    assert found["rounded"]["certificate"]["samples"] == [1, 2]


def test_the_other_form_bounds_learning_on_the_scaled_samples(perceptron):
    other = analyze("twelve-dots", normalized=True).units[0].normalized
    samples = plan("twelve-dots").samples
    scaled = np.insert(samples.x, 0, 1, axis=1) * samples.labels()[:, None]
    scaled /= np.linalg.norm(scaled, axis=1, keepdims=True)
    assert (scaled @ other.line).min() == approx(other.margin)
    assert other.bound == approx(1 / other.margin**2)
    assert other.bound <= analyze("twelve-dots").bound
    weights, made = np.zeros(3), 0
    while (scores := scaled @ weights).min() <= 0:
        weights, made = weights + scaled[scores.argmin()], made + 1
    assert made <= other.bound
    assert "delta" in perceptron("analyze", "twelve-dots", "--normalized").out


def test_several_classes_are_taken_one_against_the_rest():
    samples = Samples([[0], [2], [4]], [0, 1, 2], ("a", "b", "c"))
    found = analyze(samples).summary()
    assert [unit["separable"] for unit in found["units"]] == [True, False, True]
    assert [unit["converged"] for unit in found["units"]] == [True, False, True]
    assert (found["separable"], found["bound"]) == (False, None)


def test_a_margin_too_thin_for_floats_is_not_called_the_best():
    best = analyze(Samples([[1e9], [1e9 + 1]], [0, 1])).units[0].given.best
    assert 0 < best.margin <= 0.5e-9
    assert not best.best


@st.composite
def separable_samples(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    x = random.integers(-6, 7, (draw(st.integers(2, 12)), draw(st.integers(1, 4)))) / 2
    positive = x @ random.integers(-3, 4, x.shape[1]) > 0.25
    assume(positive.any() and not positive.all())
    return Samples(x, positive)


@pytest.mark.slow
@settings(max_examples=80)
@given(separable_samples(), st.data())
def test_no_run_exceeds_the_bound(samples, data):
    weights = st.lists(st.integers(-40, 40), min_size=samples.inputs + 1)
    job = plan(
        samples,
        init=data.draw(weights.map(lambda w: w[: samples.inputs + 1]) | st.just("zeros")),
        rate=data.draw(st.sampled_from([1, 0.25, 3])),
        tie=data.draw(st.sampled_from(["mistake", "positive"])),
        order=data.draw(st.sampled_from(["given", "reversed", "shuffle", "random"])),
        max_passes=100_000,
    )
    found = analyze(job)
    for engine in ("float", "fixed"):
        made = run(job, engine=engine, trace=False)
        assert made.outcome == "converged"
        assert made.corrections <= found.bound


@settings(max_examples=30)
@given(separable_samples())
def test_the_best_margin_is_that_of_another_solver(samples):
    signed = np.insert(samples.x, 0, 1, axis=1) * samples.labels()[:, None]
    shortest = minimize(
        lambda w: (w @ w, 2 * w),
        np.zeros(samples.inputs + 1),
        jac=True,
        constraints={"type": "ineq", "fun": lambda w: signed @ w - 1, "jac": lambda _: signed},
    )
    assert analyze(samples).margin == approx(1 / np.linalg.norm(shortest.x), rel=1e-4)


def boolean_functions(inputs):
    x = np.array(list(product([0.0, 1.0], repeat=inputs)))
    return (Samples(x, targets) for targets in product([0, 1], repeat=len(x)))


@pytest.mark.slow
@pytest.mark.needs("iverilog")
@pytest.mark.parametrize(("inputs", "count"), [(1, 4), (2, 14), (3, 104)])
def test_the_circuit_learns_exactly_the_threshold_functions(inputs, count):
    options = {"input_format": "UQ1.0", "weight_format": "Q8.0", "max_passes": 30}
    jobs = [plan(samples, **options) for samples in boolean_functions(inputs)]
    with open_engine("icarus", jobs[0]) as circuit:
        outcomes = [train(job, circuit).outcome for job in jobs]
    assert outcomes.count("converged") == count
    assert "limit" not in outcomes  # the rest are cycles, so no further pass could add one


@pytest.mark.slow
def test_the_bit_exact_model_learns_1882_functions_of_four_inputs():
    design = plan(next(boolean_functions(4)), input_format="UQ1.0", weight_format="Q8.0").design
    model, order, learned = FixedModel(design), np.tile(np.arange(16), 100), 0
    for samples in boolean_functions(4):
        model.load(np.zeros(design.shape))
        answers = model.present(samples, order, learn=True, pass_length=16)
        learned += not answers.corrected[-16:].any()
    assert learned == 1882


@pytest.mark.slow
@pytest.mark.public_data
@pytest.mark.parametrize(
    ("name", "options", "as_given", "rounded"),
    [
        ("data_banknote_authentication.txt", {}, False, False),
        ("iris.data", {"positive": "Iris-versicolor"}, False, False),
        ("sonar.all-data", {}, True, True),
        ("sonar.all-data", {"input_format": "Q2.4"}, True, False),
        ("wdbc.data", {"label": 2, "drop": "1"}, True, True),
    ],
)
def test_public_data(name, options, as_given, rounded):
    unit = analyze(PUBLIC_DATA / name, **options).units[0]
    for finding, separable in (unit.given, as_given), (unit.rounded, rounded):
        assert finding.separable == separable
        if separable:
            assert finding.best.best
            assert (finding.points.signed @ finding.best.line).min() > 0
        else:
            assert finding.certificate.holds(finding.points)
