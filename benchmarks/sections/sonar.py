"""A long run on public data."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from .measuring import Row, command


def measure(data: Path) -> Iterator[Row]:
    run = "run", data / "sonar.all-data", "--max-passes", 300_000, "--engine"
    formats = "--input-format", "Q2.14", "--weight-format", "Q13.14"
    for name, options, corrections, passes, limit in (
        ("float", (), 2_729_231, 275_227, None),
        ("fixed", formats, 2_736_596, 279_521, 10),
        ("verilator", (*formats, "--core", "parallel"), 2_736_596, 279_521, 300),
    ):
        printed, seconds, peak = command(*run, name, *options)
        assert printed["outcome"] == "converged"
        yield f"sonar, {name}: corrections", printed["corrections"], "==", corrections
        yield "  passes", printed["passes"], "==", passes
        yield "  seconds", seconds, "<=" * bool(limit), limit
        yield "  peak MB", peak, "<=", 500
