"""What an export's README says about using the circuit is true."""

import re

import numpy as np
import pytest

import perceptron_machine as pm
from circuits import CORES, LINT, on
from perceptron_sim import tools
from perceptron_sim.synthesis.yosys import run_yosys
from virtual_boards import layered_job

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::perceptron_machine.DataWarning"),
]


def readme_of(folder, data, **options):
    pm.export(data, folder, **options)
    return (folder / "README.md").read_text()


def block(readme, lang):
    return readme.split(f"```{lang}\n")[1].split("```")[0]


@pytest.mark.parametrize("predict_only", [False, True])
@pytest.mark.parametrize(("engine", "lang"), [on("verilator", "verilog"), on("ghdl", "vhdl")])
def test_the_instantiation_compiles(engine, lang, predict_only, tmp_path):
    options = {"model": pm.run("movies", scale="binary"), "predict_only": predict_only}
    pasted = block(readme_of(tmp_path, None, lang=lang, name="eye", **options), lang)
    if lang == "verilog":
        mine = f"`timescale 1ns/1ps\nmodule mine(input clk, reset);\n{pasted}endmodule\n"
        (tmp_path / "mine.v").write_text(mine)
        loose = "-Wno-UNDRIVEN", "-Wno-UNUSED"
        assert tools.run("verilator", [*LINT, *loose, "eye.v", "mine.v"], tmp_path).stdout == ""
    else:
        (tmp_path / "mine.vhd").write_text(
            "library ieee; use ieee.std_logic_1164.all, ieee.numeric_std.all;\n"
            "entity mine is port (clk, reset: in std_logic); end;\narchitecture a of mine is\n"
            f"{re.sub('-- This goes after.*', 'begin', pasted)}end;\n"
        )
        files = [*(path.name for path in tmp_path.glob("pck*")), "eye.vhd", "mine.vhd"]
        tools.run("ghdl", ["-a", "--std=08", *files], tmp_path)
        assert tools.run("ghdl", ["-e", "--std=08", "mine"], tmp_path).stdout == ""


@pytest.mark.parametrize("bus", ["wishbone", "axi-lite", "axi-stream"])
def test_on_a_bus_it_has_every_port_of_the_top_module(bus, tmp_path):
    pasted, top = block(readme_of(tmp_path, "or", bus=bus), "verilog"), bus.replace("-", "_")
    header = (tmp_path / f"perceptron_{top}.v").read_text().split(f"module perceptron_{top} (")[1]
    ports = re.findall(r"(?m)^ +(?:in|out)put .*?(\w+),? +//", header)
    assert pasted.startswith(f"perceptron_{top} ") and re.findall(r"\.(\w+)", pasted) == ports


def test_the_built_in_weights_are_listed(tmp_path):
    listed = re.findall(r"(?m)^\| w\d.*", readme_of(tmp_path, "or", init="-1.5,0.25,2"))
    assert listed == ["| w0, the bias | -1.5 (-6) |", "| w1 | 0.25 (1) |", "| w2 | 2 (8) |"]
    assert "Built-in weights" not in readme_of(tmp_path, "or")


@pytest.mark.parametrize("form", ["Q1.0", "Q2.1", "UQ0.2", "Q1.7", "Q9.0", "bipolar"])
def test_the_range_of_each_reading_is_where_nothing_is_clipped(form, tmp_path):
    x = np.random.default_rng(0).normal([100, 60, 128], [9, 2, 30], (40, 3)).round()
    options = {"scale": "binary", "reading_format": "UQ8.0", "input_format": form}
    job = pm.plan(x, x[:, 0] > 100, **options)
    stated = re.findall(r"(?m)^\| \d \| .* \| (\d+) to (\d+) \|$", readme_of(tmp_path, job))
    every = np.arange(256.0)[:, None].repeat(3, axis=1)
    kept = ~job.design.input_format.clips(job.design.scaling.apply(every))
    assert stated == [tuple(map(str, np.flatnonzero(column)[[0, -1]])) for column in kept.T]


@pytest.mark.needs("yosys")
@pytest.mark.parametrize("predict_only", [False, True])
@pytest.mark.parametrize(
    "core",
    ["parallel", *(pytest.param(c, marks=pytest.mark.exhaustive) for c in (*CORES[1:], None))],
)
def test_only_the_ready_outputs_follow_an_input_within_the_clock(core, predict_only, tmp_path):
    layers = {"scale": "binary", "keep": "average", "core": core}
    job = pm.plan(np.eye(3), [0, 1, 2], **layers) if core else layered_job()
    pm.export(None, tmp_path, model=pm.run(job, engine="fixed"), predict_only=predict_only)
    steps = "read_verilog perceptron.v; synth -flatten -noabc -top perceptron\n"
    steps += "select -write found i:* %coe* o:* %i w:clk\n"  # with clk, the list is never empty
    source = {"perceptron.v": (tmp_path / "perceptron.v").read_text()}
    found = run_yosys("cone", source, steps, ["found"])
    outputs = set((found / "found").read_text().split()) - {"perceptron/clk"}
    assert outputs <= {"perceptron/sample_ready", "perceptron/weight_ready"}
    assert core != "parallel" or "perceptron/sample_ready" in outputs
