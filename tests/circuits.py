"""Seeded random designs, and ways to run the testbench's vectors on each form of a circuit."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest

from perceptron_model.design import Design
from perceptron_model.formats import Format
from perceptron_model.layout import Scaling
from perceptron_model.mark1.plugboard import LIGHT, Plugboard
from perceptron_sim import tools
from perceptron_sim.engines.myhdl_engine import myhdl_circuit
from perceptron_sim.ports.driver import Driver
from perceptron_sim.sources import machine_source
from perceptron_sim.testbench.corners import corners
from perceptron_sim.testbench.files import files_for

CORES = ("parallel", "folded", "serial", "pipelined")
PIPELINED_RARELY = (*CORES[:3], pytest.param("pipelined", marks=pytest.mark.exhaustive))
"""The cores, for a slow test of what the pipelined one shares with the parallel one."""
LINT = "--lint-only", "-Wall", "-Wno-DECLFILENAME"  # one file holds all modules
PROGRAMS = {
    "myhdl": (),
    "icarus": ("iverilog",),
    "verilator": ("verilator", "make", "c++"),
    "cxxrtl": ("yosys", "c++"),
    "ghdl": ("ghdl",),
    "netlist": ("yosys",),
}


def on(engine, *values, slow=True, exhaustive=False):
    """Return test parameters that start with an engine, marked with the programs that it needs."""
    marks = [pytest.mark.needs(*PROGRAMS[engine]), *[pytest.mark.slow] * slow]
    marks += [pytest.mark.exhaustive] * exhaustive
    return pytest.param(engine, *values, marks=marks)


def random_design(seed, core, *, layers=False, most_bits=64):
    """Draw a design of any shape, formats, rate and rule. With `layers`, it may have any layer."""
    rng = random.Random(f"{seed} {core}")

    def form(widths, signed):
        bits = rng.choice([width for width in widths if width <= most_bits])
        integer = rng.randint(signed, bits)
        return Format(integer, bits - integer, signed)

    inputs = rng.choice([1, 2, 3, 4, 5, 7])
    input_format = form([1, 2, 3, 5, 8, 16, 31, 32], signed=rng.random() < 0.7)
    weight_format = form([2, 3, 4, 8, 13, 31, 32, 33, 63, 64], signed=True)
    rate = rng.choice(
        [1, weight_format.one, rng.randint(1, 50), rng.getrandbits(weight_format.bits + 3) + 1]
    )
    more = {"lanes": rng.randint(1, inputs)} if core == "folded" else {}
    if layers:
        more |= {"responses": (3, 1, 4)[seed % 3], "average": seed % 3 == 1 or rng.random() < 0.3}
        if core in ("folded", "serial") and seed % 2:
            cells = [sign * cell for cell in range(1, inputs + 1) for sign in (1, -1)]
            units = tuple(tuple(rng.choices(cells, k=rng.randint(1, 3))) for _ in range(3))
            board = Plugboard(1, inputs, rng.randint(0, 1), units)
            more |= {"plugboard": board, "taps": rng.randint(1, board.connections), "lanes": 1}
            input_format = LIGHT
    design = Design(
        *(inputs, input_format, weight_format, rate),
        rng.choice(["mistake", "positive", "negative"]),
        rng.choice(["nearest", "floor"]),
        rng.choice(["saturate", "wrap"]),
        core,
        **more,
    )
    design = replace(design, margin=random_margin(rng, design), no_bias=rng.random() < 0.3)
    if layers and rng.random() < 0.5:
        start = [rng.randint(weight_format.low, weight_format.high) for _ in design.addresses()]
        rows = np.reshape(start, design.shape)
        rows[:, 0] *= design.rule.bias_input
        design = design.starting_from(rows)
    return design


INPUT_KINDS = "bipolar", "scaled", "scaled to bipolar"


def with_inputs(kind, seed, core, most_bits=64):
    """Draw a design whose inputs are one of `INPUT_KINDS`. An odd seed adds other layers."""
    rng = random.Random(f"{seed} {core} {kind}")
    design = random_design(2 * seed, core, layers=seed % 2, most_bits=most_bits)
    if "bipolar" in kind:
        design = replace(design, input_format="bipolar", margin=min(design.margin, 2.0))
    if "scaled" not in kind:
        return design
    readings = rng.choice(["UQ1.0", "UQ12.0", "Q3.5", "Q16.0", "UQ0.7", "Q14.18", "UQ32.0"])
    readings, columns = Format.parse(readings), range(design.inputs)
    # Most shifts bring the readings near the inputs' range. Some take them far past it, either way.
    near = readings.integer_bits - design.input_format.integer_bits
    ks = [rng.choice([near + rng.randint(-3, 3)] * 5 + [-90, 90]) for _ in columns]
    offsets = [rng.randint(readings.low - 2, readings.high + 2) / readings.one for _ in columns]
    scaling = Scaling("binary", tuple(offsets), tuple(2.0**k for k in ks))
    return replace(design, scaling=scaling, reading_format=readings)


def random_margin(rng, design):
    """Draw a margin: 0, or one on the score's grid, off it, or past its range."""
    form = design.score_format
    raw = rng.getrandbits(rng.randint(1, form.bits - 1))
    return rng.choice([0, 0, 0, raw, raw + 0.3, form.high * 2]) / form.one


def write(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    return list(files)


def code_of(hdl):
    """Return Verilog or VHDL without its comments."""
    return re.sub(r" *(//|--).*", "", hdl)


def planted(text, pattern, replacement):
    """Return the text with a fault in it, where the pattern first matches."""
    faulty, count = re.subn(pattern, replacement, text, count=1)
    assert count == 1 and faulty != text, f"nothing matches {pattern}"
    return faulty


def run_testbench(folder, lang="verilog"):
    """Run an export's testbench as its README says."""
    if lang == "verilog":
        tools.run("iverilog", ["-o", "tb", *sorted(p.name for p in folder.glob("*.v"))], folder)
        return tools.run("vvp", ["tb"], folder, check=False)
    files = sorted(path.name for path in folder.glob("*.vhd"))
    tools.run("ghdl", ["-a", "--std=08", *files], folder)
    arguments = ["--elab-run", "--std=08", "perceptron_tb", "--ieee-asserts=disable"]
    return tools.run("ghdl", arguments, folder, check=False)


def assert_testbench_passes(folder, vectors, lang):
    write(folder, machine_source(vectors.design, lang) | files_for(vectors, lang))
    done = run_testbench(folder, lang)
    assert (done.returncode, done.stdout.splitlines()[-1][:4]) == (0, "PASS"), done.stdout[-500:]


def assert_lint_clean(folder, design):
    source = machine_source(design)
    assert "lint_off" not in source["perceptron.v"]
    assert tools.run("verilator", [*LINT, *write(folder, source)], folder).stdout == ""


def present_corners(learner, seed=0):
    """Put a learner through every corner case, and return the number of samples presented."""
    presented = 0
    for corner in corners(learner.design, seed):
        order = np.arange(len(corner.samples))
        learner.load(corner.weights)
        learner.present(corner.samples, order, learn=False)
        learner.present(corner.samples, order, learn=True)
        learner.read()
        if learner.design.average:
            learner.read(sums=True)
        presented += 2 * len(order)
    return presented


def replay_in_myhdl(vectors):
    """Play the vectors in MyHDL's own simulator, and return the results and reads that came."""
    with myhdl_circuit(vectors.design) as circuit:
        driver = Driver(vectors.design, circuit)
        driver.play(vectors.steps)
    return driver.results, driver.values
