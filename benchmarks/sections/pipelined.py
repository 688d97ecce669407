"""Measures the pipelined core's clocks and clock rate, and its speed beside the parallel core's."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np

import perceptron_machine as pm
from perceptron_machine.boards import flow
from perceptron_machine.boards.catalog import Board

from .measuring import FORMATS, Row, points
from .streaming import stream

OTHER_SEEDS = 2, 3, 4
DATA = (
    # Eight-bit inputs and 16-bit weights. Sonar's 60 multipliers need the larger chip.
    ("banknote", "data_banknote_authentication.txt", "Q6.2", "Q14.2", "ulx3s-25f"),
    ("sonar", "sonar.all-data", "Q2.6", "Q10.6", "ulx3s-85f"),
)


def fmax_with_seed(design: pm.Design, seed: int) -> float:
    """Return a design's clock rate on an ECP5-25F, when nextpnr starts from another seed."""
    usual = flow.router_arguments

    def arguments(board: Board) -> list[str]:
        words = usual(board)
        words[words.index("--seed") + 1] = str(seed)
        return words

    with patch.object(flow, "router_arguments", arguments):
        return pm.estimate(design, "ulx3s-25f").fmax_mhz


def sixteen_inputs() -> Iterator[Row]:
    """Measure the pipelined core alone, with 16 inputs."""
    job = pm.plan(points(1000, 16), core="pipelined", max_passes=1, **FORMATS)
    clocks, corrected = stream(job)
    gaps, behind = np.diff(clocks), corrected[:-1]
    yield "pipelined, 16 inputs: clocks a sample", gaps[~behind].max(), "<=", 1
    yield "  clocks lost for a correction", gaps[behind].max() - 1, "<=", 10
    yield "  ECP5, MHz", pm.estimate(job.design, "ulx3s-25f").fmax_mhz, ">=", 100
    for seed in OTHER_SEEDS:
        yield f"  with seed {seed}", fmax_with_seed(job.design, seed), "", None


def on_real_data(data: Path) -> Iterator[Row]:
    """Measure how many samples a second both cores learn, on two public data sets."""
    for name, file, inputs, weights, board in DATA:
        rates = {}
        for core in ("parallel", "pipelined"):
            job = pm.plan(data / file, core=core, input_format=inputs, weight_format=weights)
            clocks, corrected = stream(job)
            each, fmax = (clocks[-1] + 1) / len(clocks), pm.estimate(job.design, board).fmax_mhz
            rates[core] = fmax / each
            yield f"{name}, {core}: million samples a second", rates[core], "", None
            yield "  % of samples corrected", 100 * corrected.mean(), "", None
            yield "  clocks a sample", each, "", None
            yield f"  {board}, MHz", fmax, "", None
        yield "  times the parallel core's speed", rates["pipelined"] / rates["parallel"], ">=", 1


def measure(data: Path | None) -> Iterator[Row]:
    yield from sixteen_inputs()
    if data:
        yield from on_real_data(data)
    else:
        print("pipelined on real data: not measured without --data")
