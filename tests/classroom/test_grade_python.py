"""Python functions, classes and MyHDL blocks: right ones never fail, and wrong ones never pass."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from perceptron_machine import InputError, export, grade

HALVES = {"input_format": "Q3.1", "weight_format": "Q5.1", "rate": 0.5}
WHOLE = {"input_format": "Q4.0", "weight_format": "Q6.0"}
TRAIN = """import numpy as np
def train(X, y, rate, epochs):
    w = np.zeros(X.shape[1] + 1)
    for _ in range(epochs):
        for x, t in zip(X, y):
            x = np.r_[1, x]
            if t * (w @ x) <= 0:
                w += rate * t * x
    return w
"""
CLASS = """import numpy as np
class Model:
    def __init__(self, lr=0.01, n_iter=10):
        self.lr, self.n_iter, self.errors = lr, n_iter, []
    def fit(self, X, y):
        self.w, self.b = np.zeros(X.shape[1]), 0.0
        for _ in range(self.n_iter):
            self.errors.append(0)
            for x, t in zip(X, y):
                if t * (x @ self.w + self.b) <= 0:
                    self.w += self.lr * t * x
                    self.b += self.lr * t
        return self
    def predict(self, X):
        return np.where(X @ self.w + self.b >= 0, 1, -1)
"""
UPDATE = """def update(w, x, y, rate):
    x = [1] + x
    if y * sum(a * b for a, b in zip(w, x)) <= 0:
        return [a + rate * y * b for a, b in zip(w, x)]
    return w
"""
IN_PLACE = """def update(w, x, y):
    if y * (w[0] + w[1] * x[0] + w[2] * x[1]) <= 0:
        w[0] += y
        w[1] += y * x[0]
        w[2] += y * x[1]
"""
UNTIL_CLEAN = """def train(X, y):
    w, b = 0 * X[0], 0
    while any(t * (w @ x + b) <= 0 for x, t in zip(X, y)):
        for x, t in zip(X, y):
            if t * (w @ x + b) <= 0:
                w, b = w + t * x, b + t
    return w, b
"""
SCRIPT = """
import not_installed
data = open("my_data.csv").read()
epochs = int(input())
open("ran", "w")
while True: pass
"""
PREDICT = "def predict(w, x): return 1 if w[0] + w[1] * x[0] + w[2] * x[1] > 0 else -1\n"
ZERO_ONE = TRAIN.replace("x = np.r_[1, x]", "x, t = np.r_[1, x], 2 * t - 1")
BIAS_LAST = UPDATE.replace("[1] + x", "x + [1]")
TEXTBOOK = TRAIN.replace("if t * (w @ x) <= 0", "if True").replace(
    "rate * t", "rate * (t - (1 if w @ x >= 0 else -1))"
)


def changed(text, old, new):
    assert old in text
    return text.replace(old, new)


RIGHT = {
    "lists": UPDATE,
    "arrays": TRAIN,
    "in place": IN_PLACE,
    "the bias apart, and no epochs": UNTIL_CLEAN,
    "a class": CLASS,
    "more results": changed(TRAIN, "return w", "return w, [0] * epochs"),
    "a script": TRAIN + SCRIPT,
    "constants": "A = 1\nB = float(A)\n" + changed(UPDATE, "[1]", "[B]"),
    "talkative": changed(TRAIN, "x = np.r_", "print('x' * 9999); x = np.r_"),
    "a predict": UPDATE + PREDICT,
    "an animation": TRAIN + "def update(frame): pass",
}
UNSURE = {
    "labels 0 and 1": (ZERO_ONE, "labels 0 and 1"),
    "only 0 is negative": (changed(ZERO_ONE, "2 * t - 1", "{0: -1}.get(t, 1)"), "labels 0 and 1"),
    "the bias last": (BIAS_LAST, "the bias last"),
    "a threshold": (changed(UPDATE, "[1]", "[-1]"), "the bias negated"),
    "a random start": (changed(TRAIN, "np.zeros", "np.random.rand"), "a start"),
    "a seeded start": (changed(CLASS, "np.zeros", "np.random.default_rng(1).random"), "a start"),
    "backwards": (changed(TRAIN, "zip(X, y)", "zip(X[::-1], y[::-1])"), "an order"),
    "the first mistake": (changed(TRAIN, "t * x\n", "t * x; break\n"), "an order"),
    "a rate of its own": (changed(UNTIL_CLEAN, "t * x, b + t", "t * x / 4, b + t / 4"), "own"),
    "a limit of its own": (changed(changed(TRAIN, "(epochs)", "(2)"), ", epochs", ""), "limit"),
    "another parameter": (changed(IN_PLACE, "y):", "y, verbose=False):"), "verbose"),
    "epochs first": (changed(TRAIN, "rate, epochs", "epochs, rate"), "line 4: TypeError"),
    "a 1 in front": (changed(UPDATE, "x = [1] + x", "pass"), "does not give 3 weights"),
    "predicts 0 and 1": (changed(CLASS, "1, -1)", "1, 0)"), "Labels are 1 and -1"),
    "predict(x, w)": (UPDATE + changed(PREDICT, "(w, x)", "(x, w)"), "IndexError"),
    "a helper": (TRAIN + changed(UPDATE, "<= 0", "< 1e99"), "may be a part"),
    "other names": (changed(TRAIN, "train", "learn"), "nothing to judge"),
    "two classes": (CLASS + changed(CLASS, "Model", "Other"), "Model and Other"),
    "no colon": ("def update(w, x, y)\n", "line 1"),
    "an exit": ("def update(w, x, y): __import__('os')._exit(1)", "The program ended"),
}
WRONG = {
    "no bias": (changed(changed(TRAIN, " + 1)", ")"), "np.r_[1, x]", "x"), "bias-not-updated"),
    "no rate": (changed(TRAIN, "rate * t", "t"), "rate-ignored"),
    "a class with no rate": (changed(CLASS, "self.lr * ", ""), "rate-ignored"),
    "whole weights": (changed(UPDATE, "a + rate * y * b", "int(a + rate * y * b)"), None),
    "untouched": ("def update(w, x, y, rate): return w", "never-learns"),
    "no epochs": (changed(TRAIN, "range(epochs)", "range(20)"), "epochs-ignored"),
    "an epoch short": (changed(TRAIN, "range(epochs)", "range(1, epochs)"), "epochs-ignored"),
    "a tie": (changed(TEXTBOOK, "rate *", "rate / 2 *"), "tie"),
    "constant": ("def train(X, y, rate, epochs): return [1, 2, 3]", None),
    "predicts backwards": (changed(CLASS, ">= 0, 1", "< 0, 1"), "wrong-predict"),
    "predicts without the bias": (UPDATE + changed(PREDICT, "w[0] + ", ""), "wrong-predict"),
}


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
    assert [(one.result, one.mistake) for one in wrong] == [("fail", slip) for slip, *_ in slips]
    return wrong


def graded_texts(texts, **options):
    """Each text's grade, by its key."""
    files = written(**{f"p{k}": text for k, text in enumerate(texts.values())})
    return dict(zip(texts, graded(files, **options), strict=True))


def test_right_work_passes(perceptron):
    grades = graded_texts(RIGHT, trust=True)
    assert {name: one.reason for name, one in grades.items() if not one.passed} == {}
    assert "predict" in grades["a class"].verdict.checked
    assert not Path("ran").exists() and not Path("__pycache__").exists()


@pytest.mark.slow
def test_work_that_may_be_right_goes_to_review_with_the_reason(perceptron):
    grades = graded_texts({name: text for name, (text, _) in UNSURE.items()}, points=5)
    for name, one in grades.items():
        assert (one.result, one.score, one.mistake) == ("review", None, None), name
        assert UNSURE[name][1] in one.reason, name


@pytest.mark.slow
def test_wrong_work_fails_by_its_slip(perceptron):
    grades = graded_texts({name: text for name, (text, _) in WRONG.items()}, points=5)
    for name, one in grades.items():
        slip = WRONG[name][1]
        assert (one.result, one.mistake) == ("fail", slip), (name, one.reason)
        assert one.score == (0 if slip in (None, "never-learns") else 2.5)
    assert "Each step is right" in grades["no epochs"].verdict.diagnosis


def test_a_port_map_states_other_labels_or_the_bias_last(perceptron):
    for text, ports in (ZERO_ONE, {"target_values": [0, 1]}), (BIAS_LAST, {"bias": "last"}):
        theirs, ours = graded(written(a=text, b=UPDATE), ports=ports)
        assert (theirs.result, ours.result) == ("pass", "review")


def test_a_teacher_accepts_variants(perceptron):
    files = written(a=TEXTBOOK, b=TRAIN, c=changed(UPDATE, "<= 0", "< 0"))
    results = [one.result for one in graded(files, accept="tie,double-step")]
    assert results == ["pass", "pass", "fail"]  # the last never learns from zero weights
    assert graded("a.py", tie="positive")[0].mistake == "double-step"
    assert not graded("a.py", accept=["tie"])[0].passed
    with pytest.raises(InputError, match="accept"):
        graded(files, accept="never-learns")


def test_a_notebook_is_read_as_it_is(perceptron):
    sources = ["%matplotlib inline\n!pip list\n" + IN_PLACE, "np.dot?", SCRIPT, UPDATE]
    cells = [{"cell_type": "code", "source": text.splitlines(True)} for text in sources]
    cells.append({"cell_type": "markdown", "source": "def update(w, x, y): pass"})
    Path("a.ipynb").write_text(json.dumps({"cells": cells}))
    Path("b.ipynb").write_text(json.dumps({"cells": cells}).replace("[1] + x", "[1] + z"))
    Path("c.ipynb").write_text("{")
    right, raises, damaged = graded(["a.ipynb", "b.ipynb", "c.ipynb"])
    assert right.passed and "b.ipynb, cell 4, line 2: NameError" in raises.reason
    assert damaged.result == "review"


def test_a_function_or_a_class_itself_is_graded(perceptron):
    step = changed(changed(UPDATE, "update", "my_step"), "rate * ", "")
    script = f"""{CLASS}{step}
import perceptron_machine as pm
book = pm.grade("four-dots", [Model, my_step])
print([(one.name, one.mistake) for one in book.submissions])"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed == "[('Model', None), ('my_step', 'rate-ignored')]\n"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "positive sample is corrected at a score of 0 or less"),
        ({"tie": "negative", "margin": 2}, "negative sample is corrected at a score above -2"),
        (HALVES, "multiple of 0.5"),
    ],
)
def test_the_starter_states_the_rule_and_does_not_pass(perceptron, options, words):
    (path,) = export("four-dots", "out", lang="python", skeleton=True, **options)
    assert words in path.read_text()
    assert graded(path, **options)[0].mistake == "never-learns"
    with pytest.raises(InputError, match="skeleton"):
        export("four-dots", "out", lang="python")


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


@pytest.mark.parametrize(
    "options", [{"rate": 0.1}, {"no_bias": True}, {"margin": 2, "order": "reversed"}]
)
def test_other_rules_and_the_rounding_of_floats(perceptron, options):
    texts = {"train": TRAIN, "update": UPDATE}
    for name, text in texts.items():
        text = text.replace("<= 0", f"<= {options.get('margin', 0)}")
        texts[name] = (
            text.replace("[1", "[0").replace("shape[0", "shape[1") if "no_bias" in options else text
        )
    texts["wrong"] = changed(texts["train"], "+=", "-=")
    results = [one.result for one in graded_texts(texts, data="movies", **options).values()]
    assert results == ["pass", "pass", "fail"]


def test_formats_that_were_asked_for_must_be_kept_to(hand_in):
    held = "min(max(w + label * step, -16), 15.5)"
    slips = [
        ("wraps", held, "(w + label * step + 16) % 32 - 16"),
        ("rounding", " + 0.5)", ")"),
        ("formats-ignored", held, "w + label * lr * xj"),
    ]
    assert_named(hand_in, "in_fixed_point.py", slips, **HALVES)


def test_a_long_run_is_cut_short_and_says_so(perceptron):
    (one,) = graded(written(a=TRAIN), "xor", tie="mistake", max_passes=10**6)
    assert one.passed and "over 3,000 steps" in str(one.verdict.not_checked)


@pytest.mark.slow
def test_a_loop_that_never_ends_is_found_by_its_line(hand_in):
    (one,) = graded(hand_in("one_sample.py", "a.py", "return w\n", "while True:\n        w = w\n"))
    assert one.result == "review" and "a.py, line" in one.reason and "never ends" in one.reason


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
    slips = [("bias-not-updated", "b + sign)", "b + 0)")]
    (one,) = assert_named(hand_in, "myhdl_own_ports.py", slips, ports=ports, **WHOLE)
    assert one.clocks.signals["w2"][-1] == "3"
    unlimited = hand_in("myhdl_own_ports.py", "a.py", "limited(w1 +", "(w1 +")
    assert "a.py, line 17: ValueError" in graded(unlimited, ports=ports, **WHOLE)[0].reason
    assert graded("myhdl_own_ports.py", **WHOLE)[0].result == "review"
