"""The built-in examples give the answers that textbooks work out by hand."""

import numpy as np
import pytest

from perceptron_machine import compare, load, run
from perceptron_model.examples import EXAMPLES, Example


@pytest.mark.parametrize(
    ("name", "options", "samples", "weights"),
    [
        ("or", {}, [1, 2, 1, 3, 1], [-1, 1, 1]),
        ("four-dots", {}, [1, 3, 3, 1, 3, 2, 3], [-1, -4, 5]),
        ("four-dots", {"order": "reversed"}, None, [-1, -5, 5]),
    ],
)
def test_circuit_and_float_make_the_textbook_corrections(name, options, samples, weights):
    result = compare(name, engine="myhdl", **options)
    assert result.same
    for side in (result.hardware, result.software):
        assert (side.outcome, side.weights.tolist()) == ("converged", weights)
        corrected = side.trace.rows().samples.tolist()
        assert len(corrected) == (5 if name == "or" else 7)
        assert samples is None or corrected == samples


@pytest.mark.parametrize("name", ["xor", "xor-corners"])
def test_xor_has_a_mistake_in_every_pass_and_cycles(name):
    result = compare(name, engine="myhdl", max_passes=12)
    assert result.same
    for side in (result.hardware, result.software):
        assert side.outcome == "cycle"
        assert set(side.trace.rows().passes) == set(range(1, 13))


@pytest.mark.parametrize("name", ["and", "twelve-dots", "wrong-way", "movies"])
def test_the_separable_examples_converge(name):
    result = compare(name, engine="fixed")
    assert result.same
    assert (result.hardware.outcome, result.hardware.errors) == ("converged", 0)


def test_wrong_way_starts_with_every_positive_point_on_the_wrong_side():
    samples, start = load("wrong-way"), np.array(EXAMPLES["wrong-way"].settings["init"])
    assert len(samples) == 6
    assert (start[0] + samples.x[samples.targets == 1] @ start[1:] < 0).all()


def test_an_option_overrides_an_examples_own_setting():
    assert run("or", engine="fixed", tie="mistake").corrections == 9


def test_the_command_lists_every_example(perceptron):
    listed = perceptron("examples", "--json").json
    assert list(listed) == list(EXAMPLES)
    assert "Made-up" in listed["movies"]
    assert isinstance(EXAMPLES["twelve-dots"], Example) and len(load("twelve-dots")) == 12
