"""Numeric options at the ends of their range, and beyond."""

import pytest

COMMANDS = "compare --engine=fixed --report=r.html", "run --engine=float", "size", "analyze"


@pytest.mark.parametrize("command", [*COMMANDS, "export --out=e"])
@pytest.mark.parametrize("option", ["--margin=1e308", "--rate=1e200", "--init=1,-1e200,1"])
def test_a_number_near_the_end_of_float64_is_refused(perceptron, command, option):
    printed = perceptron(*command.split(), "four-dots", option, "--weight-format=Q8.0")
    assert printed.status == 2
    assert option.split("=")[0] in printed.err and "Keep within ±1e+100" in printed.err


@pytest.mark.parametrize("command", COMMANDS)
def test_the_largest_margin_is_learned_with(perceptron, command):
    options = "--margin=1e100", "--rate=1e-9", "--max-passes=3"
    assert perceptron(*command.split(), "four-dots", *options).status in (0, 1)


def test_a_timeout_must_be_a_number(perceptron):
    printed = perceptron("prove", "--timeout=nan")
    assert printed.status == 2 and "--timeout" in printed.err
