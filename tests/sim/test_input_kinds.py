"""Bipolar inputs and the scaling layer equal the model on every core, engine and language."""

import os
import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import perceptron_machine as pm
from circuits import (
    CORES,
    INPUT_KINDS,
    LINT,
    assert_lint_clean,
    assert_testbench_passes,
    code_of,
    on,
    planted,
    present_corners,
    replay_in_myhdl,
    run_testbench,
    with_inputs,
    write,
)
from perceptron_sim import tools
from perceptron_sim.cosim.scoreboard import Scoreboard
from perceptron_sim.engines import open_simulator
from perceptron_sim.sources import machine_source
from perceptron_sim.testbench.corners import mixed_values
from perceptron_sim.testbench.files import files_for
from perceptron_sim.testbench.predictor_vectors import PredictorVectors
from perceptron_sim.testbench.vectors import Vectors

SEEDS = int(os.environ.get("PERCEPTRON_SEEDS", "2"))
LANGUAGES = pytest.mark.parametrize(
    ("engine", "lang"), [on("icarus", "verilog"), on("ghdl", "vhdl")]
)


def each_design(always):
    """Give a test designs of every core and kind. All but those of the seed `always` run rarely."""
    cases = [
        pytest.param(
            *case, marks=[] if always == case[1] and "to" not in case[0] else pytest.mark.exhaustive
        )
        for case in product(INPUT_KINDS, range(SEEDS), CORES)
    ]
    return pytest.mark.parametrize(("kind", "seed", "core"), cases)


@pytest.mark.parametrize(("kind", "core"), list(product(INPUT_KINDS, CORES)))
def test_the_myhdl_engine(kind, core):
    with Scoreboard(open_simulator("myhdl", with_inputs(kind, 2, core, most_bits=8))) as circuit:
        assert present_corners(circuit) > 100


@pytest.mark.slow
@each_design(always=None)
def test_myhdls_own_simulator(kind, seed, core):
    vectors = Vectors(with_inputs(kind, seed, core, most_bits=8), seed=seed)
    assert replay_in_myhdl(vectors) == (vectors.results, vectors.values)


@each_design(always=0)
@LANGUAGES
def test_the_exported_testbench(kind, seed, core, engine, lang, tmp_path):
    design = with_inputs(kind, seed, core, most_bits=16 if seed % 2 else 64)
    assert_testbench_passes(tmp_path, Vectors(design, seed=seed), lang)


@pytest.mark.slow
@pytest.mark.needs("verilator")
@each_design(always=0)
def test_lint(kind, seed, core, tmp_path):
    assert_lint_clean(tmp_path, with_inputs(kind, seed, core, most_bits=16 if seed % 2 else 64))


@pytest.mark.needs("verilator")
@each_design(always=None)
@LANGUAGES
def test_a_circuit_that_only_predicts(kind, seed, core, engine, lang, tmp_path):
    design = replace(with_inputs(kind, seed, core, most_bits=16), average=False, no_bias=False)
    design = design.starting_from(mixed_values(design.weight_format, design.shape, seed, 0))
    source = machine_source(design, lang, learns=False)
    write(tmp_path, source | files_for(PredictorVectors(design), lang))
    assert run_testbench(tmp_path, lang).stdout.splitlines()[-1].startswith("PASS")
    if lang == "verilog":
        assert tools.run("verilator", [*LINT, "perceptron.v"], tmp_path).stdout == ""


@pytest.mark.parametrize(
    ("engine", "kind"),
    [
        on(engine, kind, exhaustive=(engine, kind) != ("verilator", "scaled"))
        for engine, kind in product(
            ["verilator", "cxxrtl", "netlist", "icarus", "ghdl"], INPUT_KINDS
        )
    ],
)
def test_every_other_engine(engine, kind):
    with Scoreboard(open_simulator(engine, with_inputs(kind, 2, "folded", most_bits=8))) as circuit:
        assert present_corners(circuit) > 100


@pytest.mark.parametrize("core", CORES[:2] + CORES[3:])
def test_bipolar_inputs_have_a_wire_each_and_no_multiplier(core):
    design = pm.Design(12, "bipolar", "Q9.0", 1, core=core, lanes=12 if core == "folded" else 1)
    assert design.beat_bits == 12
    assert not re.search(r"[\w)] \* ", code_of(machine_source(design)["perceptron.v"]))


@pytest.mark.slow
@pytest.mark.needs("yosys")
@pytest.mark.parametrize(
    "core", ["parallel", *(pytest.param(core, marks=pytest.mark.exhaustive) for core in CORES[1:])]
)
def test_bipolar_inputs_are_proved(core):
    result = pm.prove(inputs=3, input_format="bipolar", weight_format="Q3.1", rate=1.5, core=core)
    assert [proof.verdict for proof in result.proofs] == ["proved"] * 4
    assert "inputs in bipolar" in result.proofs[-1].says


@pytest.mark.slow
@pytest.mark.needs("iverilog")
@pytest.mark.parametrize(
    "fault",
    [
        (r" \|\| round_whole\[0\]", " || 1'b1"),  # ties go up
        (r"(LOWEST = \d+'d)\d+", r"\g<1>1"),
        (r"(ABOVE_THRESHOLD = \d+'sd)16", r"\g<1>17"),
        (r"(?<=columns_fetch = )reset \|\| ", ""),
    ],
    ids=["rounding", "lowest", "highest", "reset"],
)
def test_the_testbench_catches_a_fault_in_the_layer(fault, tmp_path):
    x = np.random.default_rng(0).normal([2000, 900, 300], [400, 60, 100], (20, 3)).round()
    options = {"scale": "binary", "reading_format": "UQ12.0", "input_format": "Q2.3"}
    with pytest.warns(pm.DataWarning, match="clipped"):
        pm.export(pm.Samples(x, x[:, 0] > 2000), tmp_path, core="folded", **options)
    source = tmp_path / "perceptron.v"
    source.write_text(planted(source.read_text(), *fault))
    assert "FAIL" in run_testbench(tmp_path).stdout
