"""Seeded random designs, and ways to run the testbench's vectors on each form of a circuit."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest

from perceptron_hdl.machine import machine
from perceptron_hdl.ports import ResultPort, SamplePort, WeightPort
from perceptron_hdl.wires import bit
from perceptron_model.design import Design
from perceptron_model.formats import Format, to_signed
from perceptron_model.mark1.plugboard import LIGHT, Plugboard
from perceptron_sim import tools
from perceptron_sim.engines.myhdl_engine import simulating
from perceptron_sim.ports.beats import timeout_clocks
from perceptron_sim.sources import machine_source
from perceptron_sim.testbench.files import files_for
from perceptron_sim.testbench.vectors import Order

CORES = ("parallel", "folded", "serial")
PROGRAMS = {
    "myhdl": (),
    "icarus": ("iverilog",),
    "verilator": ("verilator", "make", "c++"),
    "ghdl": ("ghdl",),
    "netlist": ("yosys", "iverilog"),
}


def on(engine, *values, slow=True, exhaustive=False):
    """Parameters that start with an engine, marked with the programs that it needs."""
    marks = [pytest.mark.needs(*PROGRAMS[engine]), *[pytest.mark.slow] * slow]
    marks += [pytest.mark.exhaustive] * exhaustive
    return pytest.param(engine, *values, marks=marks)


def random_design(seed, core, *, layers=False, most_bits=64):
    """Any shape, formats, rate and rules. With `layers`, also whatever goes around a core."""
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
        if core != "parallel" and seed % 2:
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


def random_margin(rng, design):
    """None, or one on the score's grid, off it, or past its range."""
    form = design.score_format
    raw = rng.getrandbits(rng.randint(1, form.bits - 1))
    return rng.choice([0, 0, 0, raw, raw + 0.3, form.high * 2]) / form.one


def write(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    return list(files)


def planted(text, pattern, replacement):
    """The text with a fault in it, where the pattern first matches."""
    faulty, count = re.subn(pattern, replacement, text, count=1)
    assert count == 1 and faulty != text, f"nothing matches {pattern}"
    return faulty


def run_testbench(folder, lang="verilog"):
    """Runs an export's testbench as its README says."""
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
    assert (
        tools.run("verilator", ["--lint-only", "-Wall", *write(folder, source)], folder).stdout
        == ""
    )


def replay_in_myhdl(vectors):
    """Plays the orders with stalls of its own, and returns the results and reads that came."""
    design, rng = vectors.design, random.Random(0)
    clk, reset = bit(), bit()
    sample, result, weight = SamplePort(design), ResultPort(design), WeightPort(design)
    results, values = [], []
    due = {"results": 0, "values": 0, "stalls": 0, "checking": True}

    def tick():
        clk.next, result.ready.next = False, rng.randrange(256) >= due["stalls"]
        settle()
        if due["checking"] and result.valid and result.ready:
            outputs = result.score, result.prediction, result.corrected, result.overflow
            results.append(tuple(int(wire) % (1 << len(wire)) for wire in outputs))
        if due["checking"] and weight.done:
            values.append(int(weight.value) % (1 << design.value_bits))
        taken = [port for port in (sample, weight) if port.valid and port.ready]
        clk.next = True
        settle()
        for port in taken:
            port.valid.next = False

    def until(done):
        for _ in range(timeout_clocks(design)):
            if done():
                return
            tick()
        raise AssertionError("the circuit hangs")

    with simulating(lambda: machine(clk, reset, sample, result, weight, design)) as (_, settle):
        for kind, number, word in vectors.orders:
            overlaps = kind in (Order.BEAT, Order.LAST_BEAT)
            until(lambda o=overlaps: not sample.valid.next and (o or not weight.valid.next))
            if kind == Order.PACE:
                until(lambda: (len(results), len(values)) == (due["results"], due["values"]))
                due["stalls"] = number
            elif kind == Order.RESET:
                for _ in range(number):
                    tick()
                reset.next, due["checking"] = True, False
                tick()
                reset.next, due["checking"] = False, True
            else:
                until(lambda: rng.randrange(256) >= due["stalls"])
                if kind in (Order.LOAD, Order.READ):
                    weight.valid.next, weight.write.next = True, kind == Order.LOAD
                    weight.address.next = number
                    weight.data.next = to_signed(word, design.weight_format.bits)
                else:
                    sample.valid.next, sample.data.next = True, word
                    sample.target.next, sample.learn.next = divmod(number, 2)
                due["values"] += kind == Order.READ
                due["results"] += kind == Order.LAST_BEAT
                due["checking"] &= kind != Order.LOST_BEAT
    return results, values
