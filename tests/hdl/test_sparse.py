"""The sparse layer and the association layers ahead of it, against the bit-exact model."""

from dataclasses import replace

import pytest

from circuits import assert_lint_clean, assert_testbench_passes, on, replay_in_myhdl
from perceptron_hdl.layers.window import completions
from perceptron_machine import Design, Format
from perceptron_model.mark1.plugboard import LIGHT
from perceptron_model.mark1.wiring import random_plugboard, shared_plugboard
from perceptron_sim.sources import machine_source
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
    [on(engine, name) for engine in ("myhdl", "icarus", "ghdl", "verilator") for name in DESIGNS],
)
def test_the_strict_testbench_passes(engine, name, tmp_path):
    vectors = FullVectors(DESIGNS[name], strict=True)
    if engine == "myhdl":
        assert replay_in_myhdl(vectors) == (vectors.results, vectors.values)
    elif engine == "verilator":
        assert_lint_clean(tmp_path, vectors.design)
    else:
        assert_testbench_passes(tmp_path, vectors, "verilog" if engine == "icarus" else "vhdl")
