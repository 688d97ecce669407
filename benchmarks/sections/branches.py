"""The branch predictor of the examples: its size and speed, and its counts on real traces."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from perceptron_sim import tools
from perceptron_sim.synthesis.yosys import synthesize

from .measuring import Row

SCRIPT = Path(__file__).parents[2] / "examples" / "branch_predictor" / "run.py"
ECP5_25F = ["--25k", "--package", "CABGA381", "--freq", "50", "--timing-allow-fail"]
RESOURCES = {"cells": "TRELLIS_COMB", "flip-flops": "TRELLIS_FF", "RAMs": "DP16KD"}


def counts_of(*arguments: object) -> dict[str, int]:
    """Run the example, and return the counts that it prints."""
    command = [sys.executable, SCRIPT, *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def measure(data: Path | None) -> Iterator[Row]:
    with tools.scratch() as folder:
        counts = counts_of("--verilog", folder / "predictor.v")
        source = {"predictor.v": (folder / "predictor.v").read_text(encoding="utf-8")}
        shutil.copy(synthesize(source, "branch_predictor", "ecp5") / "netlist.json", folder)
        yield (
            "branch predictor: clocks beyond one a branch",
            counts["clocks"] - counts["branches"],
            "<=",
            3,
        )
        for seed in "123":
            files = ["--json", "netlist.json", "--report", "report.json"]
            tools.run("nextpnr-ecp5", [*ECP5_25F, "--seed", seed, *files], folder)
            report = json.loads((folder / "report.json").read_bytes())
            (clock,) = report["fmax"].values()
            yield f"  ECP5-25F, MHz with seed {seed}", clock["achieved"], ">=", 50
    for name, kind in RESOURCES.items():
        yield f"  {name}", report["utilization"][kind]["used"], "", None
    yield "  DSPs", report["utilization"]["MULT18X18D"]["used"], "==", 0
    for trace in sorted(data.glob("branches/*.bz2")) if data else ():
        for name, count in counts_of(trace).items():
            yield f"{trace.name}: {name}", count, "", None
