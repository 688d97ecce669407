"""Numeric options at the ends of their range give an answer or one message, and no traceback."""

from pathlib import Path

import pytest

HUGE = "--margin=1e308", "--margin=1e300 --rate=1e-9", "--rate=1e308", "--init=1,-1e308,1"
COMMANDS = "compare --report=r.html", "run --engine=float", "size --around=0", "analyze", "export"


def test_a_report_says_that_a_bound_is_too_large(perceptron):
    options = "--margin=1e308", "--max-passes=3", "--report=r.html"
    assert perceptron("compare", "four-dots", *options).status == 0
    assert "The mistake bound is too large" in Path("r.html").read_text()


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("options", HUGE)
def test_a_huge_number_is_used_or_refused(perceptron, command, options):
    words = f"{command} four-dots {options} --max-passes=3 --json".split()
    printed = perceptron(*words, *["--out=e"] * (command == "export"))
    assert printed.err.count("Error:") == (printed.status == 2)
    assert "Infinity" not in printed.out and "encountered" not in printed.err


def test_a_timeout_must_be_a_number(perceptron):
    printed = perceptron("prove", "--timeout=nan")
    assert printed.status == 2 and "--timeout" in printed.err
