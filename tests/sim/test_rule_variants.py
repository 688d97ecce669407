"""A margin, no bias and the third tie: in the vectors, the testbenches, marking and the netlist."""

import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from circuits import on, planted, run_testbench, write
from perceptron_machine import CircuitError, export, plan
from perceptron_model.design import Design
from perceptron_model.formats import Format
from perceptron_model.training.models import FixedModel
from perceptron_sim.ports.steps import Action
from perceptron_sim.sources import machine_source
from perceptron_sim.synthesis.netlist_check import check_netlist
from perceptron_sim.synthesis.yosys import synthesize
from perceptron_sim.testbench.corners import corners
from perceptron_sim.testbench.files import files_for
from perceptron_sim.testbench.vectors import Vectors

SOLUTION = Path(__file__).parents[1].joinpath("judge/designs/student.v").read_text()
PLAIN = Design(2, Format(4, 0), Format(8, 0), 1)
ALL_THREE = replace(PLAIN, margin=300, no_bias=True, tie="negative")


def scores_learned(design):
    """The first response unit's score for the first sample of each corner, with its target."""
    model = FixedModel(design)
    for corner in corners(design):
        model.load(corner.weights)
        score = model.present(corner.samples, np.array([0]), learn=True).scores[0, 0]
        yield int(score), int(corner.samples.targets[0])


def beside_thresholds(design):
    return {threshold - below for threshold in design.thresholds for below in (0, 1)}


@pytest.mark.parametrize("no_bias", [False, True])
@pytest.mark.parametrize("tie", ["mistake", "positive", "negative"])
@pytest.mark.parametrize(
    ("inputs", "input_format", "weight_format", "margin"),
    [
        (1, "Q1.0", "Q8.0", 0),
        (1, "Q4.0", "Q8.0", 100),
        (2, "Q4.0", "Q8.0", 1009),
        (2, "Q4.0", "Q8.0", 1280),
        (2, "Q1.7", "Q2.2", 0.3),
        (5, "UQ1.0", "Q4.0", 20),
        (3, "Q16.16", "Q40.24", 1e9 + 0.1),
    ],
)
def test_both_labels_stand_on_each_threshold_and_one_below(
    inputs, input_format, weight_format, margin, tie, no_bias
):
    design = Design(inputs, input_format, weight_format, 1, tie, margin=margin, no_bias=no_bias)
    assert set(itertools.product(beside_thresholds(design), (0, 1))) <= set(scores_learned(design))


@pytest.mark.parametrize("no_bias", [False, True])
def test_the_thresholds_are_reached_behind_a_plugboard(no_bias):
    design = plan("xor", units=12, margin=9, no_bias=no_bias).design
    assert set(itertools.product(beside_thresholds(design), (0, 1))) <= set(scores_learned(design))


def test_without_a_bias_w0_is_loaded_with_nothing_but_zero():
    design = replace(ALL_THREE, responses=3)
    biases = {design.address(unit, 0) for unit in range(3)}
    loads = [(at, word) for action, at, word in Vectors(design).steps if action == Action.LOAD]
    assert loads and not any(word for at, word in loads if at in biases)


SLIPS = {
    "right": {},
    "no margin": {"margin": 0},
    "a margin one step short": {"margin": 299},
    "a margin one step long": {"margin": 301},
    "< for <=": {"tie": "positive"},
    "another tie": {"tie": "mistake"},
    "a bias": {"no_bias": False},
}


@pytest.mark.parametrize("slip", SLIPS)
@pytest.mark.parametrize(("engine", "lang"), [on("icarus", "verilog"), on("ghdl", "vhdl")])
def test_the_testbench_tells_the_rules_apart(engine, lang, slip, tmp_path):
    circuit = machine_source(replace(ALL_THREE, **SLIPS[slip]), lang)
    write(tmp_path, circuit | files_for(Vectors(ALL_THREE), lang))
    done = run_testbench(tmp_path, lang)
    right = slip == "right"
    assert (done.returncode == 0, "PASS" in done.stdout) == (right, right)
    assert ("should be" in done.stdout) != right


@pytest.mark.needs("iverilog")
@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("", "", "also passed"),
        ("0: bias <= weight_data;", "", "also passed"),
        ("score <= 300", "score < 300", "corrected is 0, and should be 1"),
        ("score > -300", "score >= -300", "corrected is 1, and should be 0"),
        ("<= 300 : score > -300", "<= 0 : score > 0", "corrected is 0, and should be 1"),
        ("score > 0;", "score > 300;", "prediction is 0, and should be 1"),
        ("wa <= limited", "bias <= limited(sum0); wa <= limited", "w0 is 1, and should be 0"),
    ],
    ids=[
        "right",
        "w0 cannot be loaded",
        "< for <=",
        "another tie",
        "no margin",
        "the margin in a prediction",
        "a bias that learns",
    ],
)
def test_a_users_design_is_marked_by_the_chosen_rule(perceptron, old, new, said):
    text = SOLUTION.replace("score <= 0 : score >= 0", "score <= 300 : score > -300")
    text = text.replace("bias <= limited(sum0);", "").replace("outside(sum0) || ", "")
    assert old in text
    Path("mine.v").write_text(text.replace(old, new))
    options = "--input-format=Q4.0 --weight-format=Q8.0 --margin=300 --no-bias --tie=negative"
    done = perceptron("compare", "four-dots", *options.split(), "--max-passes=1", "--rtl", "mine.v")
    assert said in done.out + done.err
    assert done.status == (0 if said == "also passed" else 3)


@pytest.mark.needs("iverilog")
def test_the_testbench_sees_a_bias_that_learns_outside_the_score(tmp_path):
    text = planted(SOLUTION, r"bias \+ wa", "wa").replace("outside(sum0) || ", "")
    write(
        tmp_path,
        {"perceptron.v": text} | files_for(Vectors(replace(PLAIN, no_bias=True)), "verilog"),
    )
    assert "weight_value is" in run_testbench(tmp_path).stdout


@pytest.mark.parametrize(
    ("lang", "name"), [("verilog", "perceptron.v"), ("vhdl", "perceptron.vhd")]
)
@pytest.mark.parametrize(
    ("options", "sentences"),
    [
        ({}, ["w0 + w1", "score of 0 or less", "score of 0 or more.", "above 0 predicts"]),
        ({"tie": "positive"}, ["score below 0.", "of 0 or more predicts"]),
        (
            {"tie": "negative", "margin": 2.5, "no_bias": True},
            ["There is no bias", "of 2.5 or less", "above -2.5", "< 3", ">= -2", "whatever the"],
        ),
    ],
)
def test_the_skeleton_and_the_readme_state_the_rule(lang, name, options, sentences, tmp_path):
    formats = {"input_format": "Q4.0", "weight_format": "Q8.0"}
    export("four-dots", tmp_path, lang=lang, skeleton=True, **formats, **options)
    for text in ((tmp_path / file).read_text(encoding="utf-8") for file in (name, "README.md")):
        assert [sentence for sentence in sentences if sentence not in text] == []


@pytest.mark.slow
@pytest.mark.needs("yosys")
def test_the_netlist_check_tells_the_rules_apart():
    folder = synthesize(machine_source(ALL_THREE), "perceptron", "ice40")
    netlist = (folder / "netlist.v").read_text()
    check_netlist(ALL_THREE, netlist)
    for slip in filter(None, SLIPS.values()):
        with pytest.raises(CircuitError, match="miscompiled"):
            check_netlist(replace(ALL_THREE, **slip), netlist)
