"""The first difference from floating point has the right place, cause and remedy."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from perceptron_machine import Format, InputError, Samples, compare, plan
from perceptron_model.training.models import FixedModel
from perceptron_sim.cosim import compare as side_by_side
from perceptron_sim.cosim import remedy
from support import CASES, case_job

pytestmark = pytest.mark.filterwarnings("ignore::perceptron_model.errors.DataWarning")
DIFFERING = [name for name, case in CASES.items() if case["first_difference"]]


def compared(name):
    return compare(case_job(CASES[name]), engine="fixed")


@pytest.mark.parametrize("name", DIFFERING)
def test_every_first_difference_has_its_cause(name):
    wanted = CASES[name]["first_difference"]
    found = compare(case_job(CASES[name]), engine="myhdl").summary()["first_difference"]
    assert {key: found[key] for key in wanted} == wanted


@pytest.mark.parametrize(
    ("name", "weight", "place", "wanted", "got"),
    [
        ("saturate", 1, (1, 1), -5, -4),
        ("wrap", 2, (3, 1), 4, -4),
        ("input-clipped", 1, (1, 1), 9, 7.9375),
        ("input-rounded", 1, (1, 1), 0.6, 0.5),
        ("step-vanishes", 1, (1, 1), 0.25, 0),
    ],
)
def test_the_blame_names_the_weight_and_where_it_began(name, weight, place, wanted, got):
    blame = compared(name).explanation.blame
    assert (blame.weight, (blame.pass_number, blame.sample)) == (weight, place)
    assert (blame.wanted, blame.got) == (wanted, got)


def test_a_rounded_start_is_blamed_on_the_start():
    result = compare("four-dots", engine="fixed", init="0.25,0,0", weight_format="Q8.0")
    blame = result.explanation.blame
    assert result.explanation.cause == "step-rounding"
    assert (blame.weight, blame.sample, blame.wanted, blame.got) == (0, 0, 0.25, 0)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in DIFFERING if name != "float-is-wrong"])
def test_the_remedy_works_on_the_circuit(name):
    result = compared(name)
    assert compare(result.hardware.job.with_formats(*result.remedy), engine="myhdl").same


def test_no_formats_cure_floats_own_rounding():
    result = compared("float-is-wrong")
    assert (result.remedy, result.explanation.exact_score) == (None, 0)


def test_a_long_run_tries_no_remedy_that_has_to_be_interpreted(monkeypatch):
    result = compare("four-dots", engine="fixed", rate=0.1, weight_format="Q30.12")
    tried = []
    monkeypatch.setattr(remedy, "PLAIN_PRODUCTS", 0)
    monkeypatch.setattr(side_by_side, "agrees", lambda job: tried.append(job.design.score_format))
    assert result.remedy is None
    assert 63 < max(form.bits for form in tried) <= 127


@st.composite
def jobs(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    count, inputs, classes = (int(random.integers(*span)) for span in ((3, 9), (1, 4), (2, 4)))
    x = random.integers(-60, 60, (count, inputs)) / random.choice([4, 10, 16])
    samples = Samples(x, np.arange(count) % classes, tuple("abc"[:classes]))
    try:
        return plan(
            samples,
            input_format=Format(*random.integers((2, 0), 6).tolist(), random.random() < 0.9),
            weight_format=Format(*random.integers((2, 1), 8).tolist()),
            rate=float(random.choice([1, 0.5, 0.3, 3])),
            init=random.integers(-9, 9, inputs + 1) / 10 * random.integers(2),
            tie=draw(st.sampled_from(["mistake", "positive"])),
            rounding=draw(st.sampled_from(["nearest", "floor"])),
            overflow=draw(st.sampled_from(["saturate", "wrap"])),
            order=draw(st.sampled_from(["given", "reversed", "shuffle", "random"])),
            max_passes=12,
        )
    except InputError:
        assume(False)


def exact_score(result):
    """The rule in fractions, over the corrections that float's trace lists."""
    job, found = result.software.job, result.first_difference
    weights = np.array([Fraction(float(value)) for value in job.start[found.response]])
    rows = np.array([[Fraction(value) for value in [1, *row]] for row in job.samples.x.tolist()])
    made = result.software.trace.rows()[: found.agreed]
    made = made[made.responses == found.response]
    for sample, label in zip(made.samples, made.labels.tolist(), strict=True):
        weights += label * Fraction(job.rate) * rows[sample - 1]
    return weights @ rows[found.sample - 1]


@pytest.mark.slow
@settings(max_examples=200)
@given(jobs())
def test_the_parts_add_up_to_the_gap_exactly(job):
    result = compare(job, engine="fixed")
    assume(not result.same)
    found, why, design = result.first_difference, result.explanation, job.design
    assert sum(why.parts.values()) == found.hardware_score - Fraction(found.software_score)
    assert why.exact_score == exact_score(result)

    # A part is 0 where its cause never happened, so that none is just the remainder.
    form, x = design.input_format, job.samples.x
    raw = form.on_grid(x)
    made = result.hardware.trace.rows()[: found.agreed]
    happened = {
        "input-rounding": (raw != x * form.one).any(),
        "input-clipping": (raw != form.quantize(x)).any(),
        "overflow": made.overflows.any(),
        "step-rounding": job.rate * design.weight_format.one % form.one or any(job.start[0]),
    }
    assert all(happened[cause] or not why.parts[cause] for cause in happened)
    if why.blame:
        assert why.blame.wanted != why.blame.got
        assert why.blame.share * (found.hardware_score - why.exact_score) > 0


@settings(max_examples=60)
@given(jobs(), st.integers(1, 20))
def test_the_place_is_where_the_traces_part_however_they_are_cut_up(job, batch):
    model = FixedModel(job.design)
    model.batch_size = batch
    result = side_by_side.compare(job, model, trace=True)
    ours, theirs = (
        set(zip(rows.steps.tolist(), rows.responses.tolist(), strict=True))
        for rows in (result.hardware.trace.rows(), result.software.trace.rows())
    )
    found = result.first_difference
    assert (found and (found.step, found.response)) == min(ours ^ theirs, default=None)
    if found:
        assert found.hardware_corrected == ((found.step, found.response) in ours)
        assert found.agreed == sum(place < (found.step, found.response) for place in ours)
