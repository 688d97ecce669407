"""Tests a project for Tiny Tapeout against that flow's rules, and runs the test that it holds."""

import json
import os
import re
import sysconfig
from pathlib import Path

import pytest
import yaml

from circuits import planted
from perceptron_machine import run, save_model
from perceptron_sim import tools
from perceptron_sim.synthesis.yosys import run_yosys

pytestmark = pytest.mark.slow
simulator = pytest.mark.needs("iverilog", "make")
PORTS = {"ui_in": 8, "uo_out": 8, "uio_in": 8, "uio_out": 8, "uio_oe": 8}
PORTS |= {"ena": 1, "clk": 1, "rst_n": 1}


def exported(perceptron, arguments):
    """Export a project into `out`, and return the texts of its sources."""
    save_model(run("four-dots", engine="fixed"), "dots.json")
    done = perceptron("export", *arguments.split(), "--board=tiny-tapeout", "--out=out")
    assert done.status == 0, done.err
    return {path.name: path.read_text() for path in Path("out/src").glob("*.v")}


def passes():
    """Run the project's own test, and judge it as Tiny Tapeout's workflow does."""
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    tools.run("make", [], Path("out/test").absolute(), env={"PATH": path}, check=False)
    return not re.search("<(failure|error)", Path("out/test/results.xml").read_text())


def gates(sources, top="tt_um_perceptron"):
    """Synthesize the sources to plain gates, and fail on a latch or a second driver."""
    steps = (
        f"read_verilog {' '.join(sources)}; synth -flatten -top {top}; check -assert; "
        "select -assert-none t:*LATCH* a:init; write_verilog -noattr gates.v; write_json gates.json"
    )
    return run_yosys("tapeout", sources, steps, ["gates.v", "gates.json"])


@simulator
@pytest.mark.needs("yosys", "verilator")
@pytest.mark.parametrize(
    "arguments",
    [
        "four-dots",
        "--inputs=8 --input-format=bipolar --weight-format=Q6.0 --core=folded --init=random",
        "--model=dots.json --predict-only --core=serial",
        pytest.param(
            "xor --weight-format=Q8.4 --rate=0.3 --core=serial", marks=pytest.mark.exhaustive
        ),
        pytest.param("or --keep=average --core=pipelined", marks=pytest.mark.exhaustive),
        pytest.param("four-dots --scale=binary --core=folded", marks=pytest.mark.exhaustive),
    ],
)
def test_a_project_keeps_the_flows_rules_and_passes_its_own_test(arguments, perceptron):
    sources = exported(perceptron, f"{arguments} --name=mine")
    info = yaml.safe_load(Path("out/info.yaml").read_text())
    project = info["project"]
    assert (info["yaml_version"], project["top_module"], project["tiles"]) == (
        6,
        "tt_um_mine",
        "1x1",
    )
    assert all(project[key] for key in ("title", "author", "description", "language"))
    assert type(project["clock_hz"]) is int and sorted(project["source_files"]) == sorted(sources)
    assert list(info["pinout"]) == [f"{bus}[{n}]" for bus in ("ui", "uo", "uio") for n in range(8)]
    assert json.loads(Path("out/src/config.json").read_text())["PL_TARGET_DENSITY_PCT"] == 60
    headings = re.findall("(?m)^## (.*)", Path("out/docs/info.md").read_text())
    assert headings[:3] == ["How it works", "How to test", "External hardware"]

    assert not re.search(r"(?m)^ *initial\b", "".join(sources.values()))
    module = json.loads((gates(sources, "tt_um_mine") / "gates.json").read_text())["modules"]
    assert {
        name: len(port["bits"]) for name, port in module["tt_um_mine"]["ports"].items()
    } == PORTS
    lint = ["--lint-only", "-Wall", "-Wno-DECLFILENAME", "--top-module", "tt_um_mine", *sources]
    assert tools.run("verilator", lint, Path("out/src").absolute()).stdout == ""
    assert passes()


@simulator
@pytest.mark.needs("yosys")
def test_the_gates_learn_the_four_dots_from_unknown_flip_flops(perceptron):
    sources = exported(perceptron, "four-dots")
    assert "[-1, -4, 5]),\n]" in Path("out/test/test.py").read_text()
    Path("out/src/tt_um_perceptron.v").write_text((gates(sources) / "gates.v").read_text())
    Path("out/src/perceptron.v").write_text("")
    assert passes()


@simulator
@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (r"(?s)(debouncer_2 \(.*?LAST =) 800", r"\1 8"),
        (r"\{panel_corrected, panel_answer", "{panel_answer, panel_corrected"),
    ],
)
def test_the_projects_test_catches_a_fault(right, wrong, perceptron):
    top = exported(perceptron, "xor --rate=0.5 --margin=3")["tt_um_perceptron.v"]
    Path("out/src/tt_um_perceptron.v").write_text(planted(top, right, wrong))
    assert not passes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("export --inputs=2", "--input-format Q4.0 fits"),
        ("export or --lang=vhdl", "--lang cannot go with Tiny Tapeout"),
        ("export or --bus=wishbone", "--bus cannot go"),
        ("export or --baud=9600", "--baud cannot go"),
        ("export xor --units=8 --connections=2 --retina=1x2", "without association units"),
        ("build or", "perceptron export DATA --board tiny-tapeout"),
    ],
)
def test_what_cannot_be_a_project_is_refused(arguments, message, perceptron):
    done = perceptron(*arguments.split(), "--board=Tiny Tapeout", "--out=out")
    assert (done.status, message in done.err, Path("out").exists()) == (2, True, False)
