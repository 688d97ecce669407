"""Tables worked by hand: their forms, and the slip that is named."""

import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from perceptron_machine import InputError, Samples, diff, plan, read_trace, run
from perceptron_machine.judge.diffing.marking import mark_trace

DOTS = [((1, 3), 1), ((2, 3), 1), ((2, 1), -1), ((3, 1), -1)]
AND = [((0, 0), -1), ((0, 1), -1), ((1, 0), -1), ((1, 1), 1)]
COLUMNS = ["pass", "sample", "x1", "x2", "label", "score", "corrected", "w0", "w1", "w2"]


def work(slip=None, points=DOTS, rate=1, nudge=(), start=(0, 0, 0), passes=8):
    """A student's rows. `nudge` says which of score, w0, w1 and w2 is off in which row."""
    rows, w, nudge = [], list(start), dict(nudge)
    for number in range(1, passes + 1):
        for sample, (x, y) in enumerate(points, 1):
            off = [7 * (nudge.get(len(rows)) == k) for k in range(4)]
            score = w[0] * (slip != "bias-not-in-score") + w[1] * x[0] + w[2] * x[1] + off[0]
            wrong = (score >= 0) != (y > 0) if slip == "tie" else y * score <= 0
            if wrong := wrong or slip == "always-corrects":
                factor = {"reversed-sign": -y, "double-step": 2 * y, "zero-one-labels": y > 0}
                steps = zip(w, (slip != "bias-not-updated", *x), strict=True)
                w = [wj + factor.get(slip, y) * rate * xj for wj, xj in steps]
            w = [wj + more for wj, more in zip(w, off[1:], strict=True)]
            rows.append([number, sample, *x, y, score, int(wrong), *w])
        if not any(row[6] for row in rows[-len(points) :]):
            break
    return pd.DataFrame(rows, columns=COLUMNS)


def handwritten(table):
    rows = [["Pass", "Point", "x₁", "x₂", "t", "net", "Mistake?", "b", "w₁", "w₂"]]
    rows.append(["Start", *[None] * 6, 0, 0, 0])
    for number, sample, x1, x2, y, score, wrong, *w in table.to_numpy().tolist():
        place = [number if sample == 1 else None, f"P{sample}"]
        weights = w if wrong else [None] * 3
        rows.append([*place, x1, x2, int(y > 0), score, "yes" if wrong else "no", *weights])
    return rows


def saved(rows, name="hand.csv"):
    if isinstance(rows, pd.DataFrame):
        rows = [rows.columns, *rows.to_numpy().tolist()]
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        book.active.append(["My notes"])
        sheet = book.create_sheet()
        for row in [["Homework 1"], [], *rows]:
            sheet.append([None, *row])
        book.save(name)
    else:
        lines = (",".join("" if cell is None else str(cell) for cell in row) for row in rows)
        Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return name


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def key():
    return run("four-dots", engine="fixed", every_sample=True)


@pytest.mark.parametrize("engine", ["myhdl", "fixed", "float"])
def test_every_sample_is_printed_written_and_read_back(perceptron, engine):
    printed = perceptron("run", "four-dots", "--every-sample", "--trace=k.csv", "--engine", engine)
    assert "Start    weights (0, 0, 0)" in printed.out
    assert "2       4  (3, 1)     -1     -9  keep      (-1, -3, 1)" in printed.out
    assert pd.read_csv("k.csv", comment="#")[COLUMNS].equals(work())
    trace = pickle.loads(pickle.dumps(read_trace("k.csv")))
    assert list(trace.lines()) == Path("k.csv").read_text().splitlines()
    plain = run("four-dots", engine="fixed").trace
    assert (len(trace), trace.rows().steps.tolist()) == (7, plain.rows().steps.tolist())
    assert diff(trace, plain).agreed == diff(plain, "k.csv").agreed == 7


def test_every_sample_in_json_and_an_examples_points(perceptron):
    rows = perceptron("run", "four-dots", "--every-sample", "--engine=fixed", "--json").json
    assert pd.DataFrame(rows["every_sample"])[COLUMNS].equals(work())
    assert perceptron("examples", "four-dots", "--json").json["points"] == [[*x] for x, _ in DOTS]
    assert "     4   3   1     -1" in perceptron("examples", "four-dots").out
    assert perceptron("examples", "five-dots").status == 2


@pytest.mark.parametrize("order", ["reversed", "shuffle", "random"])
def test_several_classes_in_any_order(order):
    samples = Samples([[0, 0], [2, 0], [0, 2], [3, 1]], [0, 1, 2, 1], ("a", "b", "c"))
    options = {"engine": "fixed", "every_sample": True, "order": order, "init": [1, 0, -1]}
    right = run(samples, **options)
    for _, rows in right.trace.to_pandas().groupby("unit"):
        before = np.vstack([[1, 0, -1], rows[["w0", "w1", "w2"]][:-1]])
        assert (before[:, 0] + (before[:, 1:] * rows[["x1", "x2"]]).sum(axis=1)).equals(rows.score)
    assert diff(right.trace, right.trace.to_pandas()).same
    assert (
        diff(right.trace, run(samples, rate=2, **options).trace.to_pandas()).mistake
        == "double-step"
    )


@pytest.mark.parametrize("name", ["hand.csv", "hand.xlsx"])
def test_the_forms_of_hand_work(key, name):
    result = diff(key, saved(handwritten(work()), name))
    assert (result.same, result.agreed, result.not_compared) == (True, 7, ())
    assert {"inputs", "label", "score", "weights"} <= set(result.compared)


def test_every_cell_of_hand_work_is_checked(key):
    for at, column in np.ndindex(10, 8):
        rows = handwritten(work())
        cell = rows[at + 1][column + 2]
        if at == 0 and cell is None:
            continue
        other = {"yes": "no", "no": "yes"}.get(cell, 9) if column != 2 else 1 - cell
        rows[at + 1][column + 2] = other
        assert diff(key, saved(rows)).wrong_steps, rows[at + 1]


@pytest.mark.parametrize(
    "text",
    [
        "pass,sample,b,w1,w2\n0,0,0,0,0\n1,1,1/2,1/2,3/2\n1,2\n1,3,0,\u20131/2,1\nDone,,,,",
        "pass;sample;b;w1;w2\nPass 1\n;Point 1;0,5;0,5;1,5\n;Point 2;-;same;-\n;Point 3;0;-0,5;1",
        "pass sample b w1 w2\nstart 0 0 0\n1 P1 .5 .5 1.5\n- P3 0 -.5 1",
        "sample,y,action,new b,w1,w2\n1,+,add,.5,.5,1.5\n2,+,keep,,,\n3,-,subtract,0,-.5,1",
    ],
)
def test_other_ways_to_write_it(text):
    Path("t.csv").write_text(text, encoding="utf-8")
    result = diff(run("four-dots", engine="fixed", rate=0.5, max_passes=1), "t.csv")
    assert (result.same, result.agreed) == (True, 2)


def test_blanks_before_the_first_correction_are_the_keys_start():
    rows = handwritten(work(start=(0, 0, 1)))
    assert diff(run("four-dots", engine="fixed", init=[0, 0, 1]), saved([rows[0], *rows[2:]])).same


@pytest.mark.parametrize(
    "slip",
    "tie bias-not-updated bias-not-in-score reversed-sign double-step always-corrects".split(),  # noqa: SIM905
)
def test_a_wrong_method_is_named(key, slip):
    table = work(slip)
    corrections = table[table.corrected == 1][["pass", "sample", "score", "w0", "w1", "w2"]]
    for form in table, saved(handwritten(table)), corrections:
        for result in diff(key, form), diff(form, key.trace):
            assert (result.mistake, result.carried_forward) == (slip, False)


@pytest.mark.parametrize("nudge", [{2: 1}, {6: 3}, {3: 0}, {5: 2}, {8: 0}])
def test_one_slip_carried_forward(key, nudge):
    rows = handwritten(work(nudge=nudge, passes=20))
    (at,) = nudge
    rows[at + 2][7:] = work(nudge=nudge).to_numpy()[at, 7:].tolist()
    result = diff(key, saved(rows))
    assert (result.carried_forward, result.mistake, result.wrong_steps) == (True, None, 1)
    assert f"pass {at // 4 + 1}, sample {at % 4 + 1}" in result.worked[0]


def test_what_is_not_one_slip_carried_forward(key):
    twice = diff(key, work(nudge={2: 1, 6: 3}))
    assert (twice.carried_forward, twice.wrong_steps, twice.mistake) == (False, 2, None)
    alone = diff(key, work(nudge={0: 2})[:1])
    assert (alone.carried_forward, alone.wrong_steps) == (False, 1)
    assert "stops before the run" in diff(key, work()[:9]).explanation
    assert (
        "goes on after" in diff(run("four-dots", engine="fixed", max_passes=2), work()).explanation
    )


def test_a_miscopied_point_or_start_is_one_slip(key):
    miscopied = diff(key, work(points=[*DOTS[:3], ((3, 2), -1)], passes=20))
    assert miscopied.carried_forward and "2 for x2" in miscopied.worked[-1]
    rows = handwritten(work(start=(1, 1, 1)))
    rows[1][7:] = 1, 1, 1
    result = diff(key, saved(rows))
    assert (result.carried_forward, result.first_difference.correction) == (True, 0)


def test_slips_that_fit_equally_get_no_name():
    result = diff(run("four-dots", engine="float", rate=0.5), work())
    assert (result.mistake, result.fitting) == (None, ("double-step", "rate-ignored"))


def test_where_the_samples_come_from(perceptron):
    perceptron("run", "four-dots", "--engine=fixed", "--trace=k.csv")
    saved(work("tie").drop(columns=["x1", "x2"]))
    without = perceptron("diff", "k.csv", "hand.csv", "--json").json
    assert without["mistake"] is None and "--every-sample" in without["explanation"]
    assert "The slip is 'tie'" in perceptron("diff", "k.csv", "hand.csv", "--data=four-dots").out
    assert "do not give the rows" in diff("k.csv", "hand.csv", data="xor").explanation
    assert diff("k.csv", work("tie")).mistake == "tie"
    assert "states its rule" in diff(work(), work("tie")).explanation
    assert (
        "out of the run's order" in diff("k.csv", work("tie")[::-1], data="four-dots").explanation
    )


def test_a_slip_late_in_a_long_run_of_ours():
    x = np.random.default_rng(0).integers(-2, 3, (300, 2))
    x[280:] *= 3
    samples = Samples(x, np.random.default_rng(1).integers(0, 2, 300))
    options = {"engine": "fixed", "weight_format": "Q4.0", "max_passes": 2}
    result = diff(run(samples, **options), run(samples, overflow="wrap", **options))
    assert result.mistake == "wraps" and result.first_difference.sample > 200


def test_what_diff_cannot_take(key):
    with pytest.raises(InputError, match="no trace"):
        diff(key, run("or", engine="fixed", trace=False))
    with pytest.raises(TypeError, match="not a list"):
        diff(key, [1, 2])
    with pytest.raises(InputError, match="line 3: sample is blank"):
        diff(key, saved([["pass", "sample", "w1"], [1, 1, 1], [1, None, 2]]))


def test_marking():
    def marked(rows, name="hand.csv"):
        return mark_trace(plan("four-dots"), saved(rows, name))

    assert marked(handwritten(work()), "hand.xlsx").passed
    wrong = marked(work("bias-not-updated"))
    assert (wrong.passed, wrong.mistake) == (False, "bias-not-updated")
    assert "pass 1, sample 1" in wrong.fault.message
    assert "0 for w0, which should be 1" in wrong.fault.message
    assert mark_trace(plan("four-dots"), saved(work(nudge={2: 1}, passes=20))).carried_forward
    for rows, words in (work().drop(columns="w0"), "lacks w0"), ([["an", "essay"]], "no row that"):
        with pytest.raises(InputError, match=words):
            marked(rows)
    for options, passed in ({"weight_format": "Q8.8"}, True), ({"rate": 2}, False):
        run("four-dots", engine="fixed", **options).trace.write("ours.csv")
        assert mark_trace(plan("four-dots"), "ours.csv").passed == passed


def test_marking_is_exact_where_floats_are_not():
    job = plan("and", tie="mistake", rate=0.1)
    on_paper = work(points=AND, rate=Fraction(1, 10), passes=20)
    assert not diff(run(job, engine="float"), saved(on_paper)).same
    assert mark_trace(job, "hand.csv").passed
    assert mark_trace(job, saved(run(job, engine="float").trace.to_pandas())).passed
