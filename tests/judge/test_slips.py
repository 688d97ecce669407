"""Each slip is named for a perceptron that makes it, written here apart from the catalogue."""

import random
import re
from fractions import Fraction

import pytest

from perceptron_machine.judge.blocks.arithmetic import ScoreUnit, UpdateUnit
from perceptron_machine.judge.scoreboard import Scoreboard
from perceptron_machine.judge.slips import CATALOGUE, diagnosis
from perceptron_machine.judge.slips.method import Method
from perceptron_machine.judge.steps import ObservedStep, Place, loads
from perceptron_model import fixed
from perceptron_model.design import Design
from perceptron_model.rule import Rule
from support import ROOT

DESIGN = Design(2, "Q3.2", "Q4.3", rate=3, margin=0.5)  # 1 is 4 as an input, and 8 as a weight
HERE = Place("here")
CHANGES = {
    "bias-learns": {"no_bias": True},
    "signed-inputs": {"input_format": "UQ3.2"},
    "zero-one-inputs": {"input_format": "bipolar"},
    "saturates": {"overflow": "wrap"},
    "last-of-equal-scores": {"responses": 3},
}


def design_for(slip):
    fields = {"inputs": 2, "input_format": "Q3.2", "weight_format": "Q4.3", "rate": 3}
    return Design(**fields | {"margin": 0.5} | CHANGES.get(slip, {}))


def wrapped(value, bits):
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def score_of(slip, w, x):
    x = [{"unsigned-inputs": v % 32, "signed-inputs": wrapped(v, 5)}.get(slip, v) for v in x]
    bias = {"bias-not-in-score": 0, "bias-subtracted": -4, "bias-input-raw": 1}.get(slip, 4)
    if slip == "zero-one-inputs":  # its inputs have no fraction bits
        x, bias = [max(v, 0) for v in x], 1
    rest = [v % 128 for v in w[1:]] if slip == "unsigned-weights" else w[1:]
    total = w[0] * bias + rest[0] * x[0] + rest[1] * x[1]
    return {"narrow-score": wrapped(total, 10), "truncated-score": total // 4 * 4}.get(slip, total)


def sum_of(slip, w, x, y, is_bias=False):
    if slip == "zero-one-inputs":
        return w + y * 3 * (is_bias or x > 0)
    if is_bias:
        x = {"bias-not-updated": 0, "bias-input-raw": 1}.get(slip, 4)
        y = -y if slip == "bias-reversed" else y
    else:
        x = {"unsigned-inputs": x % 32, "signed-inputs": wrapped(x, 5), "input-ignored": 4}.get(
            slip, x
        )
    rate = 8 if slip == "rate-ignored" or (is_bias and slip == "bias-without-rate") else 3
    factors = {
        "reversed-sign": -y,
        "always-adds": 1,
        "zero-one-labels": y > 0,
        "double-step": 2 * y,
    }
    if slip == "formats-ignored":
        return w + y * Fraction(rate * x, 4)
    return w + factors.get(slip, y) * ((rate * x + 2 * (slip != "rounding")) >> 2)


def held(slip, total):
    if slip == "formats-ignored":
        return total
    return wrapped(total, 7) if slip == "wraps" else min(max(total, -64), 63)


def watch(slip, design):
    """What a perceptron with this slip shows, from loaded weights both large and small."""
    draw, seen, units = random.Random(1), [], design.responses
    form = design.input_format
    for trial in range(40):
        size = 63 if trial % 2 else 4
        w = [[draw.randint(-size, size) * (trial % 8 > 0) for _ in range(3)] for _ in range(units)]
        if trial % 4 == 3:
            w = [[draw.choice([-64, 63]) for _ in range(3)] for _ in range(units)]
        if design.no_bias:
            w[0][0] = 0
        if trial == 2:  # a score of exactly the margin
            w = [[4 * (not design.no_bias), 0, 0]] * units
        seen += loads(HERE, w, is_reset=True)
        old, last_answer = w, None
        for k in range(4):
            x, learn = [form.limit(draw.randint(form.low, form.high)) for _ in range(2)], k < 3
            target = 1 if trial == 2 else draw.randrange(max(units, 2))
            scores = [score_of(slip, row, x) for row in (old if slip == "stale-weights" else w)]
            may_learn = {"never-learns": False, "once-per-pass": k == 2}.get(slip, learn)
            old, w = w, []
            for unit, (row, score) in enumerate(zip(old, scores, strict=True)):
                y = 1 if target == (unit if units > 1 else 1) else -1
                limits = {"tie": 15, "margin-ignored": 0, "always-corrects": 10**9}
                limit = limits.get(slip, design.margin * design.score_format.one)
                flag = y * score <= limit and (may_learn or slip == "learns-while-predicting")
                sums = [sum_of(slip, v, [0, *x][j], y, j == 0) for j, v in enumerate(row)]
                w.append([held(slip, total) for total in sums] if flag else row)
                overflow = flag and w[-1] != sums and slip != "overflow-not-flagged"
                shown = {"score": score, "corrected": flag, "overflow": overflow}
                shown |= dict(zip(("w0", "w1", "w2"), w[-1], strict=True))
                seen.append(ObservedStep(HERE, shown, x, y, learn, unit))
            highest = [unit for unit in range(units) if scores[unit] == max(scores)]
            answer = highest[-1] if units > 1 else int(scores[0] > 0)
            shown["prediction"] = (last_answer or 0) if slip == "stale-prediction" else answer
            last_answer = answer
    return seen


def judged(steps, method, start):
    board = Scoreboard(method, start)
    board.check_all(steps)
    return board


def board_of(steps, design=DESIGN):
    return judged(steps, Method.of(design, pass_length=3), [[0, 0, 0]] * design.responses)


@pytest.mark.parametrize("slip", [slip.name for slip in CATALOGUE])
def test_each_slip_is_named_and_taught(slip):
    found = board_of(watch(slip, design_for(slip)), design_for(slip)).slips()
    assert list(found) == [slip]
    assert re.fullmatch(rf"The slip is '{slip}'\. [A-Z].{{40,}}\.", diagnosis(found))
    assert f"`{slip}`" in (ROOT / "docs/traces.md").read_text()


def test_right_work_has_no_slip_and_a_stray_fault_has_no_name():
    seen = watch("none", DESIGN)
    assert board_of(seen).first is None
    seen[6].shown["score"] += 3
    board = board_of(seen)
    assert (board.first.step, board.first.field, len(board.wrong)) == (seen[6], "score", 1)
    assert "No known slip" in diagnosis(board.slips())


@pytest.mark.parametrize("flag", ["overflow", "corrected"])
def test_a_slip_is_named_though_a_flag_differs_from_it(flag):
    seen = watch("wraps", DESIGN)
    for step in filter(lambda step: step.is_sample, seen):
        step.shown[flag] = False
    assert list(board_of(seen).slips()) == ["wraps"]


def test_the_right_method_is_the_bit_exact_model():
    steps = watch("none", DESIGN)
    for load, seen in zip(steps[::5], steps[1::5], strict=True):
        before = list(load.loaded.values())
        (answer,) = fixed.learn(before, [([4, *seen.x], seen.y)], DESIGN.rule, DESIGN.arithmetic)
        assert answer == Method.of(DESIGN).step(before, seen.x, seen.y, True, {})[:4]


@pytest.mark.parametrize("slip", ["unsigned-inputs", "narrow-score", "bias-not-in-score"])
def test_a_score_unit_alone(slip):
    samples = [step for step in watch("none", DESIGN) if step.is_sample]
    cases = [(s.shown["w0"], s.shown["w1"], s.shown["w2"], *s.x) for s in samples]
    seen = [(score_of(slip, case[:3], case[3:]),) for case in cases]
    assert list(ScoreUnit(DESIGN).slips(cases, seen)) == [slip]


@pytest.mark.parametrize("slip", ["unsigned-inputs", "wraps", "rounding", "reversed-sign"])
def test_an_update_unit_alone(slip):
    cases = [(w, x, target) for w in (-64, 0, 63) for x in range(-16, 16) for target in (1, 0)]
    seen = [(held(slip, sum_of(slip, w, x, 2 * target - 1)), None) for w, x, target in cases]
    assert list(UpdateUnit(DESIGN).slips(cases, seen)) == [slip]


def test_slips_that_fit_equally_are_all_named():
    seen = [ObservedStep(HERE, {"w1": 1, "w2": 3}, [1, 3], 1)]
    found = judged(seen, Method.exact(Rule(), Fraction(1, 2)), [[0, 0, 0]]).slips()
    assert list(found) == ["double-step", "rate-ignored"]
    assert "fit equally" in diagnosis(found)
