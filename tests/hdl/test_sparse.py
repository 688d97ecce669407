"""Checks the sparse layer, and the association layers ahead of it, against the bit-exact model."""

from dataclasses import replace

import pytest

from circuits import assert_lint_clean, assert_testbench_passes, on, planted, replay_in_myhdl
from perceptron_hdl.layers.window import completions
from perceptron_machine import CircuitError, Design, Format
from perceptron_model.mark1.plugboard import LIGHT
from perceptron_model.mark1.wiring import random_plugboard, shared_plugboard
from perceptron_sim.sources import machine_source
from perceptron_sim.synthesis import netlist_check
from perceptron_sim.synthesis.netlist_check import check_netlist
from perceptron_sim.synthesis.yosys import synthesize
from perceptron_sim.testbench.full_vectors import FullVectors

RANDOM = random_plugboard(2, 3, 6, connections=3, threshold=0)
SHARED = shared_plugboard(3, 3, 2, patch=2, connections=3)
PLAIN = Design(6, LIGHT, Format(4, 0), 1, core="folded", responses=3, plugboard=RANDOM, taps=9)
WINDOW = replace(PLAIN, inputs=9, plugboard=SHARED, taps=6)
DESIGNS = {
    "groups": replace(PLAIN, margin=2),
    "window-single-port": replace(WINDOW, memory="single-port", rate=3),
    "one-beat-average": replace(PLAIN, taps=18, average=True, responses=4, overflow="wrap"),
    "two-classes": replace(WINDOW, responses=1, no_bias=True, tie="positive"),
    "one-tap-wide": replace(
        PLAIN, taps=1, weight_format=Format(40, 24), rate=5 << 59, average=True, responses=1
    ),
    "everything": replace(
        PLAIN, memory="single-port", average=True, no_bias=True, reset_weights=((0, *[-2] * 6),) * 3
    ),
    "one-unit": replace(PLAIN, plugboard=replace(RANDOM, units=RANDOM.units[:1]), taps=2),
}


@pytest.mark.parametrize(
    ("engine", "name"),
    [
        on(engine, name, exhaustive=engine != "icarus" or name not in list(DESIGNS)[:3])
        for engine in ("myhdl", "icarus", "ghdl", "verilator")
        for name in DESIGNS
        if engine in ("icarus", "verilator") or name in list(DESIGNS)[:4]
    ],
)
def test_the_strict_testbench_and_the_lint_pass(engine, name, tmp_path):
    vectors = FullVectors(DESIGNS[name], strict=True)
    if engine == "myhdl":
        assert replay_in_myhdl(vectors) == (vectors.results, vectors.values)
    elif engine == "verilator":
        assert_lint_clean(tmp_path, vectors.design)
    else:
        assert_testbench_passes(tmp_path, vectors, "verilog" if engine == "icarus" else "vhdl")


@pytest.mark.parametrize(("engine", "name"), [on("netlist", "window-single-port", exhaustive=True)])
def test_the_weights_land_in_single_port_ram_and_a_fault_there_is_caught(engine, name, monkeypatch):
    design = DESIGNS[name]
    folder = synthesize(machine_source(design), "perceptron", "ice40", spram=True)
    netlist = (folder / "netlist.v").read_text()
    assert netlist.count("SB_SPRAM256KA") == 1
    check_netlist(design, netlist)
    monkeypatch.setattr(netlist_check, "MANY_WEIGHTS", 0)
    check_netlist(design, netlist)
    with pytest.raises(CircuitError, match="miscompiled"):
        check_netlist(design, planted(netlist, r"\.ADDRESS\(.*\)", ".ADDRESS(14'h0)"))


def test_only_units_that_repeat_a_group_of_patterns_get_the_window():
    assert completions(WINDOW) == [4, 5, 7, 8]
    edited = replace(SHARED, units=(*SHARED.units[:-1], (1, 2, -3)))
    others = PLAIN, replace(WINDOW, taps=3), replace(WINDOW, plugboard=edited)
    assert not any(map(completions, others))
