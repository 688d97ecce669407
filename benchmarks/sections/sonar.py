"""A long run on public data."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from sklearn.linear_model import Perceptron

import perceptron_machine as pm
from perceptron_sim.engines import open_engine

from .bare_loop import bare_loop
from .measuring import Row, command, cpu_seconds, fastest

PASSES, CORRECTIONS = 279_521, 2_736_596


def measure(data: Path) -> Iterator[Row]:
    job = pm.plan(
        data / "sonar.all-data",
        max_passes=PASSES,
        input_format="Q2.14",
        weight_format="Q13.14",
        core="parallel",
    )
    with open_engine("verilator", job):
        pass  # compiled before it is timed
    run = "run", data / "sonar.all-data", "--max-passes", 300_000, "--engine"
    formats = "--input-format", "Q2.14", "--weight-format", "Q13.14"
    for name, options, corrections, passes, limit in (
        ("float", (), 2_729_231, 275_227, None),
        ("fixed", formats, CORRECTIONS, PASSES, 10),
        ("verilator", (*formats, "--core", "parallel"), CORRECTIONS, PASSES, 300),
    ):
        start = cpu_seconds()
        printed, seconds, peak = command(*run, name, *options)
        cpu = cpu_seconds() - start
        assert printed["outcome"] == "converged"
        yield f"sonar, {name}: corrections", printed["corrections"], "==", corrections
        yield "  passes", printed["passes"], "==", passes
        yield "  seconds", seconds, "<=" * bool(limit), limit
        yield "  CPU seconds", cpu, "", None
        yield "  peak MB", peak, "<=", 500

    theirs = Perceptron(shuffle=False, tol=None, max_iter=PASSES)
    [fit] = fastest(lambda: theirs.fit(job.samples.x, job.samples.targets), rounds=3)
    yield "  times scikit-learn's time; the goal is 10", cpu / fit, "<=", 25
    made, bare = bare_loop(job)
    yield "sonar, a bare Verilator loop: corrections", made, "==", CORRECTIONS
    yield "  CPU seconds", bare, "", None
    yield "  per cent of its speed that the checked run has", 100 * bare / cpu, "", None
