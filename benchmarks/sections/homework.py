"""How long a teacher waits for a class to be marked."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import perceptron_machine as pm

from .measuring import Row, empty_cache

SOLUTION = Path(__file__).parents[2] / "tests" / "judge" / "designs" / "student.v"
CHANGES = (
    (None, "", ""),
    ("tie", "score <= 0", "score < 0"),
    (None, "", ""),
    ("wraps", "outside(sum) ? {sum[8], {7{~sum[8]}}} : sum[7:0]", "sum[7:0]"),
    ("unsigned-inputs", "wire signed [3:0] a", "wire [3:0] a"),
    (None, "", ""),
    ("narrow-score", "wire signed [12:0] score", "wire signed [9:0] score"),
    ("bias-not-updated", "bias + 1 : bias - 1", "bias : bias"),
    (None, "endmodule", ""),
    (None, "assign weight_ready = 1;", "assign weight_ready = 1; initial forever begin end"),
)
"""Of ten designs, three are right, five have a slip, one does not compile and one hangs."""


def measure(data: Path) -> Iterator[Row]:
    yield from _verilog()
    few, many = _seconds_for_tables(30), _seconds_for_tables(300)
    yield "grade, 300 tables over 30 tables: time", many / few, "<=", 10


def _seconds_for_tables(count: int) -> float:
    """Time the marking of an exercise. Every third table has a slip in its last row."""
    with tempfile.TemporaryDirectory() as folder:
        made = pm.exercise(Path(folder, "hw"), students=count, seed=1)
        Path(folder, "in").mkdir()
        for number, task in enumerate(made.assignments):
            key = (made.folder / task.files["key"]).read_text().splitlines()
            rows = [f"# {task.code}", *(line for line in key if not line.startswith("#"))]
            rows = [row.rpartition(",")[0] or row for row in rows]  # without the overflow flag
            rows[-1] += "" if number % 3 else "1"
            Path(folder, "in", f"{task.stem}.csv").write_text("\n".join(rows))
        line = [sys.executable, "-m", "perceptron_machine", "grade", "hw", "in", "--json"]
        start = time.perf_counter()
        done = subprocess.run(
            [*line, "--points=10", "--out=marks"], cwd=folder, capture_output=True
        )
        seconds = time.perf_counter() - start
    results = [one["result"] for one in json.loads(done.stdout)["submissions"]]
    assert results.count("fail") == count // 3 and "review" not in results
    return seconds


def _verilog() -> Iterator[Row]:
    students = list(islice(cycle(CHANGES), 30))
    line = [sys.executable, "-m", "perceptron_machine", "grade", "four-dots", "--json"]
    line += ["--input-format", "Q4.0", "--weight-format", "Q8.0", "--out", "marks"]
    with tempfile.TemporaryDirectory() as folder, empty_cache():
        for number, (_, old, new) in enumerate(students):
            text = f"// Student {number}\n{SOLUTION.read_text().replace(old, new)}"
            Path(folder, f"{number}.v").write_text(text)
            line.append(f"{number}.v")
        start = time.perf_counter()
        done = subprocess.run(line, cwd=folder, capture_output=True)
        yield "grade, 30 submissions in Verilog: seconds", time.perf_counter() - start, "<=", 60
    grades = json.loads(done.stdout)["submissions"]
    right = sum(
        (one["passed"], one["mistake"]) == (not old, slip)
        for one, (slip, old, _) in zip(grades, students, strict=True)
    )
    yield "  with the right mark and slip", right, "==", 30
