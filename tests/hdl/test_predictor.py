"""Checks the circuit that only predicts against the bit-exact model, with every core and layer."""

import random
from dataclasses import replace

import numpy as np
import pytest

from circuits import CORES, on, random_design, run_testbench, write
from perceptron_hdl import predictor
from perceptron_sim import tools
from perceptron_sim.ports.steps import Action
from perceptron_sim.sources import machine_source
from perceptron_sim.testbench.files import files_for
from perceptron_sim.testbench.predictor_vectors import PredictorVectors


def trained(seed, core):
    """Return the design with random weights that fill their format, or half of it."""
    design, rng = random_design(seed, core, layers=True), random.Random(seed)
    form = design.weight_format
    spare = rng.choice([0, form.bits // 2])
    weights = [rng.randint(form.low, form.high) >> spare for _ in design.addresses()]
    rows = np.reshape(weights, design.shape)
    rows[:, 0] *= design.rule.bias_input
    return replace(design.starting_from(rows), average=False)


def write_export(folder, vectors, lang):
    source = machine_source(vectors.design, lang, learns=False)
    write(folder, source | files_for(vectors, lang))


@pytest.mark.parametrize("core", CORES)
@pytest.mark.parametrize(
    ("engine", "lang", "seed"),
    [
        on(engine, lang, seed, exhaustive=seed != first)
        for engine, lang, first in [("icarus", "verilog", 0), ("ghdl", "vhdl", 1)]
        for seed in range(4)
    ],
)
def test_it_answers_as_the_model_does(engine, lang, seed, core, tmp_path):
    write_export(tmp_path, PredictorVectors(trained(seed, core)), lang)
    done = run_testbench(tmp_path, lang)
    assert (done.returncode, done.stdout[:4]) == (0, "PASS"), done.stdout


@pytest.mark.slow
@pytest.mark.needs("verilator")
@pytest.mark.parametrize(
    ("core", "seed"), [("parallel", 0), ("pipelined", 0), ("folded", 0), ("serial", 1)]
)
def test_lint_is_clean(core, seed, tmp_path):
    write(tmp_path, machine_source(trained(seed, core), learns=False))
    arguments = ["--lint-only", "-Wall", "-Wno-DECLFILENAME", "perceptron.v"]
    assert tools.run("verilator", arguments, tmp_path).stdout == ""


WATCH = """module watch;
    always @(posedge perceptron_tb.clk) $display("clock %b %b",
        perceptron_tb.sample_valid && perceptron_tb.sample_ready, perceptron_tb.result_valid);
endmodule
"""


@pytest.mark.slow
@pytest.mark.needs("iverilog")
@pytest.mark.parametrize(
    ("core", "seed"),
    [("parallel", 0), ("pipelined", 0), ("folded", 0), ("folded", 1), ("serial", 0), ("serial", 1)],
)
def test_the_latencies_are_those_at_the_ports(core, seed, tmp_path):
    design = trained(seed, core)
    vectors = PredictorVectors(design)
    vectors.steps = [step for step in vectors.steps if step[0] != Action.SET_STALLS]
    vectors.steps, vectors.results = vectors.steps[: 1 + 2 * design.beats], vectors.results[:2]
    write_export(tmp_path, vectors, "verilog")
    (tmp_path / "watch.v").write_text(WATCH)
    clocks = [line.split() for line in run_testbench(tmp_path).stdout.splitlines()]
    beats = [clock for clock, (_, taken, *_) in enumerate(clocks) if taken == "1"]
    results = [clock for clock, (*_, offered) in enumerate(clocks) if offered == "1"]
    stated = predictor.predictor_latencies(design)
    assert (stated.reset, stated.result) == (beats[0], results[0] - beats[0])
    assert stated.sample >= beats[design.beats] - beats[0]
    assert stated.sample >= results[1] - results[0]
