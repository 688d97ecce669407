"""Every form of every core equals the model, over random designs, stalls and resets in mid-run."""

import os
from dataclasses import replace

import pytest

from circuits import (
    CORES,
    assert_lint_clean,
    assert_testbench_passes,
    on,
    present_corners,
    random_design,
    replay_in_myhdl,
)
from perceptron_sim.cosim.scoreboard import Scoreboard
from perceptron_sim.engines import open_simulator
from perceptron_sim.testbench.vectors import Vectors

SEEDS = int(os.environ.get("PERCEPTRON_SEEDS", "6"))
DESIGNS = [
    pytest.param(
        *(seed, core, layers),
        id=f"{core}-{'layers-' * layers}{seed}",
        marks=[pytest.mark.exhaustive]
        * (seed >= (2 - layers if core != "pipelined" else 1 - layers)),
    )
    for core in CORES
    for layers in (False, True)
    for seed in range(SEEDS // 2 if layers else SEEDS)
]
each_design = pytest.mark.parametrize(("seed", "core", "layers"), DESIGNS)
pytestmark = pytest.mark.slow


@each_design
def test_myhdl(seed, core, layers):
    most_bits = 8 if core == "serial" or layers else 64
    vectors = Vectors(random_design(seed, core, layers=layers, most_bits=most_bits), seed=seed)
    assert replay_in_myhdl(vectors) == (vectors.results, vectors.values)


@each_design
@pytest.mark.parametrize(("engine", "lang"), [on("icarus", "verilog"), on("ghdl", "vhdl")])
def test_exported_testbench(seed, core, layers, engine, lang, tmp_path):
    design = random_design(seed, core, layers=layers, most_bits=16 if layers else 64)
    assert_testbench_passes(tmp_path, Vectors(design, seed=seed), lang)


@each_design
@pytest.mark.needs("verilator", "make", "c++")
def test_verilator_and_its_lint(seed, core, layers, tmp_path):
    design = random_design(seed, core, layers=layers, most_bits=16 if layers else 64)
    assert_lint_clean(tmp_path, design)
    with Scoreboard(open_simulator("verilator", design)) as circuit:
        assert present_corners(circuit, seed) > 100


@pytest.mark.parametrize("seed", range(SEEDS // 2))
@pytest.mark.parametrize(("engine", "lang"), [on("icarus", "verilog"), on("ghdl", "vhdl")])
def test_sums_that_ride_along_with_the_next_sample(seed, engine, lang, tmp_path):
    design = replace(random_design(seed, "folded", most_bits=16), lanes=1, average=True)
    assert_testbench_passes(tmp_path, Vectors(design, seed=seed), lang)
