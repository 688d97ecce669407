import numpy as np
import pytest

from perceptron_machine import Samples, diagnose, run
from perceptron_machine.learning.wording.terminal import describe_run
from support import CASES, case_job

pytestmark = pytest.mark.filterwarnings("ignore::perceptron_model.errors.DataWarning")


def reasons(result):
    return [diagnosis.reason for diagnosis in diagnose(result)]


@pytest.mark.parametrize(
    ("name", "reason", "said"),
    [
        ("xor", "not-separable", "more passes cannot help"),
        ("errors-are-not-corrections", "more-passes", "Raise --max-passes"),
        ("saturate", "overflow", "--weight-format more integer bits"),
        ("input-clipped", "input-clipping", "--input-format more integer bits"),
        ("input-rounded", "input-rounding", "--input-format more fraction bits"),
        ("step-vanishes", "step-rounding", "--weight-format more fraction bits"),
    ],
)
def test_a_run_that_does_not_converge_says_why(name, reason, said):
    result = run(case_job(CASES[name]), engine="fixed")
    assert reasons(result) == [reason]
    assert said in describe_run(result)


def test_float_is_not_blamed_for_the_circuits_formats():
    assert reasons(run(case_job(CASES["input-clipped"]), engine="float")) == ["more-passes"]


def test_steps_that_vanish_are_found_without_a_cycle():
    result = run(case_job(CASES["step-vanishes"], order="shuffle"), engine="fixed")
    assert (result.outcome, reasons(result)) == ("limit", ["step-rounding"])


def test_steps_too_small_for_float():
    result = run("four-dots", engine="float", init="1,0,0", rate=1e-18, weight_format="Q2.62")
    assert reasons(result) == ["more-passes"]  # two weights still move
    result = run("four-dots", engine="float", init="1,1,1", rate=1e-18, weight_format="Q2.62")
    assert reasons(result) == ["float-rounding"]


def test_a_converged_run_needs_no_reason():
    assert reasons(run("or", engine="fixed")) == []


def test_each_class_has_its_own_reason():
    result = run(Samples([[0], [2], [4]], [0, 1, 2], ("a", "b", "c")), engine="fixed")
    assert [(found.response, found.reason) for found in diagnose(result)] == [(1, "not-separable")]
    assert "For b against the rest" in describe_run(result)


def test_a_quick_run_does_not_wait_for_a_large_solver():
    random = np.random.default_rng(0)
    samples = Samples(random.normal(size=(700, 300)), random.random(700) < 0.5)
    result = run(samples, engine="float", max_passes=1)
    assert reasons(result) == ["undecided"]
    assert "`perceptron analyze` decides it" in describe_run(result)
