"""A margin, no bias and ties that count as negative, through all that is built on the rule."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

import perceptron_machine as pm

pytestmark = pytest.mark.filterwarnings("ignore::perceptron_model.errors.DataWarning")
VARIANTS = [{"margin": 2.5}, {"no_bias": True}, {"tie": "negative"}]
each_variant = pytest.mark.parametrize("variant", VARIANTS, ids=lambda variant: next(iter(variant)))


def through_the_origin(seed, count=14, inputs=2):
    """Samples on either side of a line through the origin, with a gap."""
    rng = np.random.default_rng(seed)
    x, line = rng.normal(size=(5 * count, inputs)).round(2) * 2, rng.normal(size=inputs)
    x = x[np.abs(x @ line) > 0.4 * np.linalg.norm(line)][:count]
    x[1] = -x[0]
    return pm.Samples(x, np.sign(x @ line))


def test_the_flags(perceptron):
    printed = perceptron("run", "four-dots", "--engine=fixed", "--margin=5", "--no-bias")
    assert "rate 1, tie mistake, margin 5, no bias," in printed.out
    found = perceptron("run", "and", "--engine=fixed", "--tie=negative", "--json").json
    assert (found["corrections"], found["weights"]) == (10, [-2, 2, 1])
    refused = perceptron("run", "or", "--margin=-1")
    assert (refused.status, "--margin must be" in refused.err) == (2, True)


@pytest.mark.parametrize("engine", ["float", "fixed"])
def test_errors_take_no_notice_of_the_margin_but_convergence_does(engine):
    short = pm.run("four-dots", engine=engine, margin=1e6, init=[-2000, 0, 1000], max_passes=2)
    assert (short.outcome, short.errors) == ("limit", 0)
    for seed in range(10):
        run = pm.run("four-dots", engine=engine, margin=5, order="random", seed=seed)
        samples = run.job.samples
        assert (samples.labels() * (run.weights[0] + samples.x @ run.weights[1:]) > 5).all()


def test_without_a_bias_no_start_has_one():
    assert pm.run("or", engine="fixed", no_bias=True, init="random").weights[0] == 0
    assert pm.plan("wrong-way", no_bias=True).start == ((0, -4, -5),)
    with pytest.raises(pm.InputError, match="Begin `init` with 0"):
        pm.plan("or", no_bias=True, init=[1, 0, 0])
    with pytest.raises(pm.InputError, match="The model has a bias"):
        pm.plan("or", no_bias=True, model=pm.run("or", engine="fixed"))


@pytest.mark.parametrize("margin", [3, 500, 1e6, 1e100])
@pytest.mark.parametrize("rate", [1, 0.1])
def test_chosen_formats_hold_the_weights_that_a_margin_makes(margin, rate):
    samples = pm.Samples([[7, 7], [-7, -7]] * 20, [1, 0] * 20)
    assert pm.run(samples, engine="fixed", margin=margin, rate=rate).overflows == 0


@each_variant
@pytest.mark.parametrize("seed", range(6))
def test_a_difference_is_explained_to_the_bit_and_its_remedy_works(seed, variant):
    samples = through_the_origin(seed, count=30)
    samples = pm.Samples(samples.x, samples.targets ^ (np.arange(30) % 7 == 3))
    options = {"engine": "fixed", "rate": 0.25, "max_passes": 6, **variant}
    result = pm.compare(samples, input_format="Q3.0", weight_format="Q6.2", **options)
    parts = result.explanation.parts
    assert result.explanation.cause.startswith("input")
    assert abs(parts["float-rounding"]) < 1e-12
    assert parts["step-rounding"] == parts["overflow"] == 0
    inputs, weights = result.remedy
    assert pm.compare(samples, input_format=inputs, weight_format=weights, **options).same


def test_float_is_to_blame_where_only_its_rounding_crosses_the_margin():
    # Exactly, three times the float 0.1 is below the float 0.30000000000000004.
    samples = pm.Samples([[1], [-1]], [1, 0])
    options = {"rate": 0.1, "margin": 0.1 + 0.1 + 0.1, "no_bias": True, "tie": "negative"}
    result = pm.compare(samples, engine="fixed", weight_format="Q4.60", **options)
    assert result.explanation.cause == "float-rounding"


class TestTheory:
    def test_the_bound_with_a_margin(self, perceptron):
        found = pm.analyze("four-dots", margin=5, rate=0.5)
        assert found.bound == pytest.approx((14 + 2 * 5 / 0.5) / found.margin**2)
        assert (
            "(radius^2 + 2 * 5 / rate) / margin^2"
            in perceptron("analyze", "four-dots", "--margin=5").out
        )

    @pytest.mark.parametrize("inputs", [2, 12])
    @pytest.mark.parametrize("seed", range(5))
    def test_no_run_passes_its_bound(self, seed, inputs):
        options = {"margin": 4 * seed, "no_bias": seed % 2 == 0, "init": "random", "seed": seed}
        found = pm.analyze(through_the_origin(seed, 30, inputs), max_passes=2000, **options)
        unit = found.units[0]
        assert unit.software.converged and unit.software.corrections <= found.bound
        assert (unit.given.best.line[0] == 0) or not options["no_bias"]

    def test_without_a_bias_the_line_passes_through_the_origin(self):
        found = pm.analyze("four-dots", no_bias=True)
        assert found.radius == pytest.approx(math.hypot(2, 3))
        assert found.margin == pytest.approx(1 / math.sqrt(2))  # (2, 3) and (2, 1) decide
        with pytest.raises(pm.InputError, match="Begin `line` with 0"):
            pm.analyze("four-dots", no_bias=True, line=[-2, 0, 1])

    @pytest.mark.parametrize("inputs", [1, 12])
    def test_what_only_a_bias_can_part_has_a_certificate(self, inputs):
        samples = pm.Samples([[1] * inputs, [2] * inputs], [0, 1])
        assert pm.analyze(samples).separable
        finding = pm.analyze(samples, no_bias=True).units[0].given
        assert finding.certificate.multipliers == (2, 1)

    def test_a_sample_at_the_origin_is_a_contradiction_by_itself(self, perceptron):
        printed = perceptron("run", "or", "--no-bias", "--engine=fixed").out
        assert "no line through the origin" in printed
        assert "Together that is  0 < 0, which is false." in printed
        options = "run", "or", "--no-bias", "--tie=negative", "--engine=fixed"
        assert "may still converge" in perceptron(*options, "--max-passes=1").out
        assert perceptron(*options, "--json").json["outcome"] == "converged"

    @pytest.mark.parametrize("variant", [{"margin": 40}, {"no_bias": True}])
    def test_the_formats_that_size_guarantees_hold_in_any_order(self, variant):
        sizing = pm.size("four-dots", engine="fixed", around=0, **variant)
        assert sizing.confirmed.same
        sure = sizing.guarantee
        formats = {"input_format": sure.input_format, "weight_format": sure.weight_format}
        for seed in range(10):
            options = {"order": "shuffle", "seed": seed, "max_passes": 999, **formats, **variant}
            run = pm.run("four-dots", engine="fixed", **options)
            assert (run.outcome, run.overflows) == ("converged", 0)
            assert run.corrections <= sure.bound


class TestFiles:
    @each_variant
    @pytest.mark.parametrize("classes", ["abab", "abca"])
    def test_a_trace_keeps_its_rule(self, classes, variant, tmp_path):
        samples = pm.load([[1, 3], [2, 3], [2, 1], [3, 1]], list(classes))
        trace = pm.run(samples, engine="fixed", max_passes=3, **variant).trace
        trace.write(path := tmp_path / "t.csv")
        assert path.read_text().startswith("# perceptron-trace 5\n")
        assert list(pm.read_trace(path).lines()) == list(trace.lines())
        assert pm.diff(path, trace).same

    @each_variant
    def test_so_does_a_model_which_goes_on_with_its_rule(self, variant, tmp_path):
        path, options = tmp_path / "m.json", {"engine": "fixed", "max_passes": 2}
        pm.save_model(pm.run("twelve-dots", **options, **variant), path)
        assert json.loads(path.read_text())["version"] == 5
        whole = pm.run("twelve-dots", engine="fixed", max_passes=4, **variant)
        assert pm.run("twelve-dots", model=path, **options).summary() == whole.summary()

    def test_another_margin_starts_a_new_run(self):
        saved = pm.run("twelve-dots", engine="fixed", max_passes=2)
        assert pm.plan("twelve-dots", model=saved).past
        assert not pm.plan("twelve-dots", model=saved, margin=1).past

    def test_a_stream_follows_the_rule(self, perceptron, table):
        path = table("1,3,up\n2,3,up\n2,1,down\n3,1,down\n" * 6)
        found = perceptron("stream", path, "--positive=up", "--margin=5", "--json").json
        assert (found["corrections"], found["weights"]) == (9, [-1, -6, 7])

    def test_the_page_draws_the_proof_with_the_margin(self, tmp_path):
        pm.write_report(pm.compare("four-dots", engine="fixed", margin=5), tmp_path / "r.html")
        text = Path(tmp_path, "r.html").read_text(encoding="utf-8")
        proof = json.loads(text.partition('application/json">')[2].partition("</script>")[0])[0][
            "proof"
        ]
        assert proof["growth"] ** 2 == pytest.approx(14 + 2 * 5)
        assert (np.diff(np.square(proof["length"])) <= proof["growth"] ** 2).all()


def test_the_estimator_without_a_bias_equals_scikit_learns_without_an_intercept():
    from sklearn.linear_model import Perceptron

    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(40, 5)), rng.integers(0, 3, 40)
    ours = pm.HardwarePerceptron(engine="float", no_bias=True, max_passes=7).fit(x, y)
    theirs = Perceptron(fit_intercept=False, shuffle=False, tol=None, max_iter=7).fit(x, y)
    assert (ours.coef_.tobytes(), ours.intercept_.tolist()) == (theirs.coef_.tobytes(), [0, 0, 0])
    dots = [[1, 3], [2, 3], [2, 1], [3, 1]], [1, 1, -1, -1]
    assert pm.HardwarePerceptron(margin=5).fit(*dots).coef_.tolist() == [[-6, 7]]
