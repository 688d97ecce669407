"""The built-in examples give the answers that textbooks work out by hand."""

import numpy as np
import pytest

from perceptron_machine import compare, load, run
from perceptron_model.examples import EXAMPLES, Example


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
