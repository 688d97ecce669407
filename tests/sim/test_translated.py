"""The translated processes against MyHDL's own simulator: every signal, on every clock."""

import ast

import pytest
from myhdl import EnumItemType, always, always_comb, block

from circuits import CORES, random_design
from perceptron_hdl.conversion.internals import enum_number
from perceptron_hdl.machine import machine
from perceptron_hdl.ports import ResultPort, SamplePort, WeightPort, wires_by_name
from perceptron_hdl.wires import bit, signed, unsigned
from perceptron_machine import plan, run
from perceptron_sim.engines import myhdl_engine
from perceptron_sim.engines.myhdl_engine import MyHDLCircuit, simulating
from perceptron_sim.engines.translated import expressions
from perceptron_sim.engines.translated.circuit import TranslatedCircuit
from perceptron_sim.ports.driver import Driver
from perceptron_sim.testbench.vectors import Vectors


class Enough(Exception):
    pass


class Lockstep:
    """Both simulate the same block, and the driver hears the translated one."""

    def __init__(self, ports, top, settle, clocks):
        self.translated, self.own = TranslatedCircuit(ports, top), MyHDLCircuit(ports, top, settle)
        self.clocks_left = clocks

    def __setitem__(self, port, word):
        self.translated[port] = self.own[port] = word

    def __getitem__(self, port):
        assert self.translated[port] == self.own[port], port
        return self.translated[port]

    def settle(self):
        self.translated.settle()
        self.own.settle()
        now = [wire.val for wire in self.translated.signals.wires]
        numbers = [enum_number(v) if isinstance(v, EnumItemType) else int(v) for v in now]
        assert self.translated.values == numbers

    def clock(self):
        self.translated.clock()
        self.own.clock()
        self.clocks_left -= 1
        if not self.clocks_left:
            raise Enough


def in_lockstep(design, clocks):
    ports = bit(), bit(), SamplePort(design), ResultPort(design), WeightPort(design)
    vectors = Vectors(design)
    with simulating(lambda: machine(*ports, design)) as (top, settle):
        driver = Driver(design, Lockstep(wires_by_name(*ports), top, settle, clocks))
        with pytest.raises(Enough):
            while True:
                driver.play(vectors.steps)
    assert driver.results or driver.values


@pytest.mark.parametrize("core", CORES)
def test_each_core(core):
    in_lockstep(random_design(0, core, most_bits=8), clocks=400)


@pytest.mark.parametrize("core", CORES)
@pytest.mark.parametrize(
    "seed", [pytest.param(n, marks=pytest.mark.exhaustive if n != 1 else ()) for n in range(6)]
)
@pytest.mark.slow
def test_the_layers_and_wide_words(seed, core):
    most_bits = 8 if core == "serial" else 64
    in_lockstep(random_design(seed, core, layers=True, most_bits=most_bits), clocks=1000)


def test_a_wrong_translation_would_show(monkeypatch):
    monkeypatch.setitem(expressions.OPERATORS, ast.Mult, "+")
    with pytest.raises((AssertionError, ValueError)):
        in_lockstep(plan("or").design, clocks=400)


def test_the_engine_needs_no_simulation_of_myhdls(monkeypatch):
    monkeypatch.setattr(myhdl_engine, "Simulation", None)
    assert run("four-dots", engine="myhdl").outcome == "converged"


def test_a_block_that_prints_runs_in_myhdls_own_simulator(monkeypatch, capsys):
    @block
    def talkative(clk, reset, sample, result, weight, design):
        @always(clk.posedge)
        def tell():
            if result.valid:
                print("score", int(result.score))

        return tell, machine(clk, reset, sample, result, weight, design)

    monkeypatch.setattr(myhdl_engine, "machine", talkative)
    assert run("or", engine="myhdl").corrections == 5
    assert "score -1" in capsys.readouterr().out


def test_a_modbv_wraps_and_an_intbv_refuses():
    ports = {"clk": bit(), "a": unsigned(4), "wrapped": unsigned(4), "bounded": signed(5)}

    @block
    def doubling(clk, a, wrapped, bounded):
        @always_comb
        def logic():
            wrapped.next = a * 3
            bounded.next = a * 2

        return logic

    circuit = TranslatedCircuit(ports, doubling(**ports))
    circuit["a"] = 7
    circuit.settle()
    assert (circuit["wrapped"], circuit["bounded"]) == (5, 14)
    circuit["a"] = 8
    with pytest.raises(ValueError, match="given 16, but holds only -16 to 15"):
        circuit.settle()
