"""Tables as students fill them in: right ones never fail, and wrong ones never pass."""

import csv
import datetime
from fractions import Fraction
from pathlib import Path

import openpyxl
import pytest

from perceptron_machine import exercise, grade

SCORE, CORRECTED, WEIGHTS = 5, 6, slice(7, None)
HALF = Fraction(1, 2)


def worked(task, start=(0, 0, 0), rate=HALF, slips=(), before=False, order=(0, 1, 2, 3)):
    """The task's table up to its clean pass. The rows in `slips` get a w2 that is too large."""
    rows, w, clean = [["start", "", "", "", "", "", "", *start]], start, 0
    while clean < 4 or len(rows) % 4 != 1:
        number, k = divmod(len(rows) - 1, 4)
        x, y, old = (1, *task.points[order[k]]), task.labels[order[k]], w
        score = sum(a * b for a, b in zip(w, x, strict=True))
        clean = clean + 1 if y * score > 0 else 0
        w = w if clean else [a + rate * y * b for a, b in zip(w, x, strict=True)]
        w = [*w[:2], w[2] + (len(rows) in slips)]
        flag = "no" if clean else "yes"
        rows.append([number + 1, order[k] + 1, *x[1:], y, score, flag, *(old if before else w)])
    return rows


def each(rows, column, change):
    return [rows[0], *([*r[:column], change(r[column]), *r[column + 1 :]] for r in rows[1:])]


def last(rows, column, cell):
    return [*rows[:-1], [*rows[-1][:column], cell, *rows[-1][column + 1 :]]]


def mixed(value):
    whole, part = divmod(abs(value), 1)
    return f"{'-' * (value < 0)}{whole} {part}" if whole and part else value


def cases(task):
    """Each table, with its result and some words of the reason."""
    rows = worked(task)
    final, gap = rows[-1][WEIGHTS], [""] * 6
    unused = [rows[-1][0] + 1, *rows[1][1:SCORE], "", ""]
    right = {
        "plain": rows,
        "a final row": [*rows, ["final", *gap, *final]],
        "a short final row": [*rows, ["Final weights:", *final]],
        "a bare final row": [*rows, ["", *gap, *final]],
        "final weights in a printed row": [*rows, [*unused, *final], [*unused, "", "", ""]],
        "converged below": [*rows, [*unused[:-1], "Converged!", "", "", ""]],
        "converged as a flag": last(rows, CORRECTED, "no (converged)"),
        "converged as a weight": last(rows, 7, "converged"),
        "converged beside": last(rows, 10, "converged"),
        "working": each(rows, SCORE, lambda score: f"{score - 2}-4+6 = {score}"),
        "ticks for yes": each(rows, CORRECTED, {"yes": "✓", "no": "x"}.get),
        "crosses for yes": each(rows, CORRECTED, {"yes": "X", "no": ""}.get),
        "ticks for right": each(rows, CORRECTED, {"yes": "✗", "no": "✔️"}.get),
        "mixed numbers": each(each(rows, 8, mixed), SCORE, mixed),
        "one-character halves": each(rows, SCORE, lambda s: str(mixed(s)).replace(" 1/2", "½")),
    }
    review = {
        "a date": (last(rows, 8, datetime.datetime(2027, 3, 2)), "the date"),
        "two dates": (last(last(rows, 8, "2-Mar"), 9, "2-Mar"), "words where numbers"),
        "a sum without its result": (last(rows, SCORE, "1+2"), "not a number"),
        "a wrong final row": ([*rows, ["final", *gap, 9, 9, 9]], "line"),
        "its own start": (worked(task, start=(1, 0, 1)), "weights of its own"),
        "its own start, unstated": (worked(task, start=(1, 0, 1))[1:], "weights of its own"),
        "its own order": (worked(task, order=(3, 2, 1, 0)), "order"),
        "the weights before": (worked(task, before=True), "before each sample"),
    }
    fail = {
        "no scores": (each(rows, SCORE, lambda _: ""), "asks for scores"),
        "wrong working": (last(rows, SCORE, f"{rows[-1][SCORE]}+0=99"), "99 for the score"),
        "a wrong tick": (last(right["ticks for yes"], CORRECTED, "✓"), "corrects it"),
        "one slip": (worked(task, slips=[2]), "pass 1, sample 2"),
        "two slips": (worked(task, slips=[2, 5]), "pass 1, sample 2"),
        "a double step": (worked(task, rate=1), "pass 1, sample 1"),
        "one pass": (rows[:5], "stops before"),
        "empty": (rows[:1], "empty"),
    }
    return (
        {name: (table, "pass", "") for name, table in right.items()}
        | {name: (table, "review", words) for name, (table, words) in review.items()}
        | {name: (table, "fail", words) for name, (table, words) in fail.items()}
    )


def save(path, rows):
    rows = [[str(c) if isinstance(c, Fraction) else c for c in row] for row in rows]
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    return path


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_each_table_gets_its_result_and_its_points(perceptron, suffix):
    (task,) = exercise("hw", names=["Ada"], rate=0.5, seed=1).assignments
    top = list(csv.reader(Path("hw", task.files["table"]).read_text().splitlines()))[:2]
    tables = cases(task)
    files = [save(Path(f"ada {name}{suffix}"), top + rows) for name, (rows, *_) in tables.items()]
    grades = dict(zip(tables, grade("hw", files, points=10, out="marks").submissions, strict=True))
    assert {name: one.result for name, one in grades.items()} == {
        name: result for name, (_, result, _) in tables.items()
    }
    for name, (*_, words) in tables.items():
        assert words in grades[name].reason, name

    scores = {name: one.score for name, one in grades.items()}
    steps = len(tables["one slip"][0]) - 1
    assert scores["one slip"] == pytest.approx(10 * (steps - 1) / steps, abs=0.01)
    assert [scores[name] for name in ("plain", "no scores", "empty", "a date")] == [10, 5, 0, None]
    assert scores["one pass"] == pytest.approx(10 * 4 / (len(tables["plain"][0]) - 1), abs=0.01)
    page = next(Path("marks/feedback").glob("*two-slips*")).read_text()
    assert "At pass 1, sample 2 (line 5)" in page and "At pass 2, sample 1 (line 8)" in page
    assert grade("hw", grades["a double step"].path, accept="double-step").passed
