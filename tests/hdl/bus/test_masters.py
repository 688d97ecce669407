"""cocotbext-axi and cocotbext-wishbone drive each exported top module through `scenarios.py`."""

import pickle
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from cocotb_tools.runner import get_runner

from circuits import CORES, LINT, on, planted, random_design, write
from perceptron_hdl.bus.registers import Bus, RegisterMap
from perceptron_hdl.bus.top import bus_module
from perceptron_machine.exports.contents import bus_source
from perceptron_model.design import Design
from perceptron_model.mark1.plugboard import LIGHT, Plugboard
from perceptron_sim import tools
from perceptron_sim.sources import machine_source
from perceptron_sim.synthesis.yosys import ice40_cells, synthesize

BUSES = get_args(Bus)
UNITS = (1, -2, 5), (3, 4), (-6, 2, 1), (6,)
LANES = Design(11, "Q4.4", "Q10.2", 3, core="folded", lanes=3, responses=3)
DESIGNS = {
    "40 bits": Design(2, "Q16.16", "Q24.16", 5 << 20),
    "lanes": LANES,
    "sums": Design(23, "Q12.0", "Q36.4", 16, core="folded", average=True),
    "serial": Design(3, "UQ3.2", "Q6.0", 1, core="serial", overflow="wrap"),
    "mark1": Design(6, LIGHT, "Q5.0", 1, core="folded", plugboard=Plugboard(2, 3, 1, UNITS)),
    "widest": Design(5, "Q32.0", "Q64.0", 1 << 31, core="folded", lanes=4, average=True),
    "classes": Design(5, "Q8.0", "Q9.0", 1, responses=5),
    "one beat": Design(3, "Q9.0", "Q12.0", 1, core="folded", lanes=3),
    "smallest": Design(1, LIGHT, "Q2.0", 1),
    "predictor": LANES.starting_from(np.arange(36).reshape(3, 12) * 37 % 101 - 50),
    "parallel predictor": Design(2, "Q3.0", "Q8.0", 1, reset_weights=((-1, -4, 5),)),
}
IN_EVERY_RUN = {
    *(("icarus", bus, "40 bits") for bus in BUSES[1:]),
    *(("ghdl", bus, "lanes") for bus in BUSES),
    ("icarus", "axi-lite", "sums"),
    ("icarus", "axi-stream", "mark1"),
    ("icarus", "wishbone", "predictor"),
}


def sources(registers, lang):
    machine = machine_source(registers.design, lang, learns=registers.learns)
    return machine | bus_source(registers, lang)


@pytest.fixture
def simulate(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)  # the runner hands on this process's path

    def simulate(engine, registers, fault=None, only=None):
        top, is_vhdl = bus_module("perceptron", registers.bus), engine == "ghdl"
        files = sources(registers, "vhdl" if is_vhdl else "verilog")
        if fault:
            files[f"{top}.v"] = planted(files[f"{top}.v"], *fault)
        if engine == "netlist":
            netlist = (synthesize(files, top, "ice40") / "netlist.v").read_text()
            files = {"cells.v": ice40_cells(), "netlist.v": netlist}
        paths = [tmp_path / name for name in write(tmp_path, files)]
        (tmp_path / "map").write_bytes(pickle.dumps(registers))
        runner = get_runner("ghdl" if is_vhdl else "icarus")
        runner.build(sources=paths, hdl_toplevel=top, build_dir=tmp_path)
        runner.test(
            "scenarios",
            top,
            test_filter=only,
            plusargs=["--ieee-asserts=disable"] if is_vhdl else [],
            extra_env={"BUS_MAP": str(tmp_path / "map"), "COCOTB_REWRITE_ASSERTION_FILES": ""},
        )

    return simulate


def named_runs():
    """List the runs in which each design meets each bus, in the two languages by turns."""
    runs = {
        (("icarus", "ghdl")[(row + column) % 2], bus, name)
        for row, name in enumerate(DESIGNS)
        for column, bus in enumerate(BUSES)
        if not any(run[1:] == (bus, name) for run in IN_EVERY_RUN)
    }
    quick = "icarus", "wishbone", "40 bits"
    return [
        on(*quick, slow=False),
        *(on(*run) for run in sorted(IN_EVERY_RUN)),
        *(on(*run, exhaustive=True) for run in sorted(runs - {quick})),
    ]


@pytest.mark.parametrize(("engine", "bus", "name"), named_runs())
def test_every_result_is_the_models(simulate, engine, bus, name):
    simulate(engine, RegisterMap(DESIGNS[name], bus, learns="predictor" not in name))


@pytest.mark.exhaustive
@pytest.mark.needs("yosys", "iverilog")
@pytest.mark.parametrize("bus", ["wishbone", "axi-stream"])
def test_the_synthesized_netlist_gives_the_same(simulate, bus):
    design = Design(70, "Q4.0", "Q9.0", 1, core="folded", lanes=3)  # its inputs are in block RAM
    simulate("netlist", RegisterMap(design, bus), only="results_are_the_models")


def random_map(seed):
    design = random_design(seed, CORES[seed % 3], layers=seed % 2)
    learns = seed % 5 != 4
    design = design if learns else replace(design, average=False, margin=0)
    return RegisterMap(design, BUSES[seed // 3 % 3], learns)


@pytest.mark.parametrize(
    ("engine", "seed"), [on(("icarus", "ghdl")[n // 2 % 2], n, exhaustive=True) for n in range(9)]
)
def test_random_designs(simulate, engine, seed):
    simulate(engine, random_map(seed))


@pytest.mark.slow
@pytest.mark.needs("iverilog")
@pytest.mark.parametrize(
    ("bus", "fault", "scenario"),
    [
        (
            "wishbone",
            (r"(value_word\w*\[1\] = \w+)\[63:32\]", r"\1[31:0]"),
            "results_are_the_models",
        ),
        ("axi-stream", (r"first <= s_axis_tlast", "first <= 1'b1"), "a_wrong_packet"),
    ],
)
def test_a_planted_fault_fails(simulate, capfd, bus, fault, scenario):
    with pytest.raises(SystemExit):
        simulate("icarus", RegisterMap(DESIGNS["40 bits"], bus), fault, scenario)
    assert "AssertionError" in capfd.readouterr().out


@pytest.mark.needs("verilator")
@pytest.mark.parametrize("bus", BUSES)
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=pytest.mark.slow if name == "40 bits" else pytest.mark.exhaustive)
        for name in DESIGNS
    ],
)
def test_lint_finds_nothing(tmp_path, bus, name):
    files = sources(RegisterMap(DESIGNS[name], bus, learns="predictor" not in name), "verilog")
    assert tools.run("verilator", [*LINT, *write(tmp_path, files)], tmp_path).stdout == ""
