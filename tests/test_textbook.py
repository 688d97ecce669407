"""The circuit and floating point make the corrections that textbooks work out by hand.

Each table has a row for each correction: its pass, its sample, and the weights afterwards, with the
bias first.
"""

import pytest

from perceptron_machine import compare

OR = [
    (1, 1, [-1, 0, 0]),
    (1, 2, [0, 0, 1]),
    (2, 1, [-1, 0, 1]),
    (2, 3, [0, 1, 1]),
    (3, 1, [-1, 1, 1]),
]
FOUR_DOTS = [
    (1, 1, [1, 1, 3]),
    (1, 3, [0, -1, 2]),
    (2, 3, [-1, -3, 1]),
    (3, 1, [0, -2, 4]),
    (3, 3, [-1, -4, 3]),
    (4, 2, [0, -2, 6]),
    (4, 3, [-1, -4, 5]),
]
XOR = [  # every sample is a mistake, and the pass ends where it began
    (1, 1, [-1, 0, 0]),
    (1, 2, [0, 0, 1]),
    (1, 3, [1, 1, 1]),
    (1, 4, [0, 0, 0]),
]

on_every_core = pytest.mark.parametrize("core", ["parallel", "pipelined", "folded", "serial"])


def corrections(run):
    made = run.trace.rows()
    weights = made.weights if run.weight_format is None else run.weight_format.real(made.weights)
    return list(zip(made.passes.tolist(), made.samples.tolist(), weights.tolist(), strict=True))


def test_or():
    result = compare("or", engine="myhdl")
    assert corrections(result.hardware) == corrections(result.software) == OR
    assert result.hardware.outcome == result.software.outcome == "converged"


def test_four_dots():
    result = compare("four-dots", engine="myhdl")
    assert corrections(result.hardware) == corrections(result.software) == FOUR_DOTS
    assert result.hardware.outcome == result.software.outcome == "converged"


def test_xor():
    result = compare("xor", engine="myhdl", max_passes=1)
    assert corrections(result.hardware) == corrections(result.software) == XOR
    assert result.hardware.outcome == result.software.outcome == "cycle"


@on_every_core
@pytest.mark.parametrize(
    ("example", "variant", "count", "weights"),
    [
        ("four-dots", {"order": "reversed"}, 7, [-1, -5, 5]),
        ("four-dots", {"margin": 5}, 9, [-1, -6, 7]),
        ("four-dots", {"no_bias": True}, 5, [0, -4, 3]),
        ("and", {"tie": "negative"}, 10, [-2, 2, 1]),
    ],
)
def test_the_variants(example, variant, count, weights, core):
    result = compare(example, engine="myhdl", core=core, **variant)
    assert corrections(result.hardware) == corrections(result.software)
    assert (result.hardware.corrections, result.hardware.weights.tolist()) == (count, weights)


@on_every_core
def test_three_points_and_a_line_through_the_origin(core):
    x, y = [(-1, -1), (1, 0), (-1, 1.5)], [+1, -1, +1]
    result = compare(x, y, engine="myhdl", core=core, no_bias=True)
    wanted = [(1, 1, [0, -1, -1]), (1, 3, [0, -2, 0.5])]
    assert corrections(result.hardware) == corrections(result.software) == wanted
