"""Python functions, classes and MyHDL blocks, right and wrong."""

from pathlib import Path

import pytest

from perceptron_machine import grade

HALVES = {"input_format": "Q3.1", "weight_format": "Q5.1", "rate": 0.5}
WHOLE = {"input_format": "Q4.0", "weight_format": "Q6.0"}
ROWS = """
def train_weights(train, l_rate, n_epoch):
    w = [0.0] * len(train[0])
    for _ in range(n_epoch):
        for *x, label in train:
            error = label - (w[0] + w[1] * x[0] + w[2] * x[1] >= 0)
            w = [wj + l_rate * error * xj for wj, xj in zip(w, [1, *x])]
    return w
"""
PAIRS = """
import numpy as np
def learn(data):
    w, b = np.zeros(2), 0
    while mistakes := [(x, y) for x, y in data if y * (w @ x + b) <= 0]:
        for x, y in data:
            if y * (w @ x + b) <= 0:
                w, b = w + y * x, b + y
    return w, b
"""
IN_PLACE = """
def update(w, x, y):
    if y * sum(a * b for a, b in zip(w, x)) <= 0:
        for j in range(len(w)):
            w[j] += y * x[j]
"""


def graded(files, data="four-dots", **options):
    return grade(data, files, **options).submissions


def written(**files):
    for name, text in files.items():
        Path(f"{name}.py").write_text(text)
    return [f"{name}.py" for name in files]


def assert_named(hand_in, source, slips, **options):
    """The source passes, and each change to it fails by its slip."""
    files = [hand_in(source, f"{k}.py", old, new) for k, (_, old, new) in enumerate(slips)]
    right, *wrong = graded([source, *files], **options)
    assert right.passed, right.reason
    assert [(one.passed, one.mistake) for one in wrong] == [(False, slip) for slip, *_ in slips]
    return wrong


def test_right_functions_of_every_shape_pass(hand_in):
    files = "one_sample.py", "whole_run.py", "as_a_class.py", *written(a=PAIRS, b=IN_PLACE)
    assert [(one.kind, one.reason) for one in graded(files)] == [("Python", "")] * 5
    assert not Path("__pycache__").exists()


def test_the_slips_of_one_step_are_named(hand_in):
    slips = [
        ("tie", "<= 0", "< 0"),
        ("bias-not-updated", "[1, *x]", "[0, *x]"),
        ("bias-reversed", "[1, *x]", "[-1, *x]"),
        ("bias-without-rate", "[1, *x]", "[1 / rate, *x]"),
        ("bias-not-in-score", "w[0] + ", ""),
        ("bias-subtracted", "w[0] + ", "-w[0] + "),
        ("reversed-sign", "wj + rate", "wj - rate"),
        ("always-adds", "rate * y", "rate"),
        ("zero-one-labels", "rate * y", "rate * (y > 0)"),
        ("double-step", "rate * y", "rate * 2 * y"),
        ("rate-ignored", "rate * y", "y"),
        ("input-ignored", "y * xj", "y"),
        ("always-corrects", "y * score <= 0", "True"),
        (None, "rate * y", "rate * 3 * y"),
    ]
    wrong = assert_named(hand_in, "one_sample.py", slips, rate=0.25)
    fault = wrong[1].verdict.fault
    assert (fault.field, fault.circuit, fault.model) == ("w0", "0", "0.25")
    assert dict(fault.working.given)["inputs"] == "(1, 3)"


def test_the_rounding_of_floats_fails_nobody_and_names_no_other_slip(hand_in):
    slips = [("tie", ">= 0", "> 0"), ("bias-not-updated", "[1, *x]", "[0, *x]")]
    assert_named(hand_in, *written(rows=ROWS), slips, rate=0.1, tie="positive")
    assert graded("whole_run.py", rate=0.1, tie="negative")[0].mistake == "tie"


def test_formats_that_were_asked_for_must_be_kept_to(hand_in):
    held = "min(max(w + label * step, -16), 15.5)"
    slips = [
        ("wraps", held, "(w + label * step + 16) % 32 - 16"),
        ("rounding", " + 0.5)", ")"),
        ("formats-ignored", held, "w + label * lr * xj"),
    ]
    assert_named(hand_in, "in_fixed_point.py", slips, **HALVES)


def test_a_long_run_is_cut_short_and_says_so(hand_in):
    (one,) = graded("whole_run.py", "xor", tie="mistake", max_passes=10**6)
    assert one.passed and "past 3,000 samples" in str(one.verdict.not_checked)


def test_a_program_that_cannot_answer_fails_with_the_reason(hand_in):
    head = "def update(w, x, y):\n    "
    programs = {
        "line 1: expected ':'": "def update(w, x, y)\n",
        "has no function train": "print(1)",
        "line 2: IndexError": head + "return x[9]",
        "as the file was loaded": "input()\n" + head + "pass",
        "ended before it had answered": head + "__import__('os')._exit(1)",
        "prints without end": head + "while True: print('x' * 9999)",
        "does not give 3 weights": "def train(X, y): return 'done'",
        "not clear what colour is": "def train(X, y, colour): pass",
        "not clear what to judge": head + "pass\ndef train(X, y): pass",
    }
    files = written(**{f"p{k}": text for k, text in enumerate(programs.values())})
    *wrong, right = graded([*files, "one_sample.py"])
    assert right.passed
    for words, one in zip(programs, wrong, strict=True):
        assert words in one.reason and one.mistake is None


@pytest.mark.slow
def test_a_loop_that_never_ends_is_found_by_its_line(hand_in):
    (one,) = graded(hand_in("one_sample.py", "a.py", "return w\n", "while True:\n        w = w\n"))
    assert "a.py, line" in one.reason and "never ends" in one.reason


BLOCK_SLIPS = {
    "update-unit": ("wraps", "max(-32, min(31, total))", "(total + 32) % 64 - 32"),
    "score-unit": ("bias-not-in-score", "weights[0] + ", ""),
    "weight-register": ("address-ignored", " and address == index", ""),
}


@pytest.mark.parametrize("block", BLOCK_SLIPS)
@pytest.mark.parametrize(
    "source", ["block_functions.py", pytest.param("myhdl_blocks.py", marks=pytest.mark.slow)]
)
def test_single_blocks(hand_in, source, block):
    assert_named(hand_in, source, [BLOCK_SLIPS[block]], block=block, **WHOLE)


@pytest.mark.slow
def test_myhdl_with_our_ports(hand_in):
    slips = [("tie", "y * score <= 0", "y * score < 0")]
    (one,) = assert_named(hand_in, "myhdl_our_ports.py", slips, **WHOLE | {"weight_format": "Q8.0"})
    assert one.kind == "MyHDL" and b"$enddefinitions" in one.vcd


@pytest.mark.slow
def test_myhdl_with_ports_of_its_own(hand_in):
    ports = {"clock": "clk", "reset": "!rst_n", "inputs": ["x1", "x2"], "target": "y"}
    ports |= {"start": "train", "weights": ["b", "w1", "w2"]}
    slips = [("bias-not-updated", "b + sign)", "b + 0)"), (None, "limited(w1 +", "(w1 +")]
    one, raises = assert_named(hand_in, "myhdl_own_ports.py", slips, ports=ports, **WHOLE)
    assert one.clocks.signals["w2"][-1] == "3"
    assert "1.py, line 17: ValueError" in raises.reason
