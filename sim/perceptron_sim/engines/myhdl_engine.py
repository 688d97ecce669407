"""The `myhdl` engine: the circuit as written, in MyHDL's own simulator or translated for speed."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any

from myhdl import Simulation, SimulationError, _simulator, delay

from perceptron_hdl.conversion.elaboration import fast_elaboration
from perceptron_hdl.machine import machine
from perceptron_hdl.ports import ResultPort, SamplePort, WeightPort, wires_by_name
from perceptron_hdl.wires import Block, Wire, bit
from perceptron_model.design import Design
from perceptron_model.errors import ToolError
from perceptron_model.formats import to_signed

from ..ports.driver import Simulated
from .python_bench import PythonBench
from .translated.circuit import TranslatedCircuit
from .translated.expressions import Untranslatable

_turn = threading.RLock()


@contextmanager
def _elaborated(build: Callable[[], Block]) -> Iterator[Block]:
    """MyHDL has one list of all signals, and runs one simulation at a time: threads take turns."""
    with _turn:
        known = len(_simulator._signals)
        try:
            with fast_elaboration():
                top = build()
            yield top
        finally:
            del _simulator._signals[known:]  # or MyHDL keeps every signal for ever


@contextmanager
def simulating(build: Callable[[], Block]) -> Iterator[tuple[Block, Callable[[], None]]]:
    """Yields the block, and a function that lets it settle after inputs were set."""

    def keep_alive() -> Any:
        yield delay(1 << 62)

    with _elaborated(build) as top:
        try:
            simulation = Simulation(top, keep_alive())
        except SimulationError:
            raise ToolError(
                "MyHDL runs one simulation at a time. End the other one, or use another engine."
            ) from None
        try:
            yield top, lambda: simulation.run(1, quiet=1)
        finally:
            simulation.quit()


class MyHDLCircuit:
    """The ports of a running simulation."""

    def __init__(self, wires: dict[str, Wire], top: Block, settle: Callable[[], None]) -> None:
        self._wires, self._top, self._settle = wires, top, settle
        self._bits = {name: len(wire) for name, wire in wires.items()}
        self._signed = {name for name, wire in wires.items() if (wire.min or 0) < 0}
        self._inputs: dict[str, int] = {}

    def __setitem__(self, port: str, word: int) -> None:
        self._inputs[port] = word

    def __getitem__(self, port: str) -> int:
        return int(self._wires[port]) % (1 << self._bits[port])

    def settle(self) -> None:
        for port, word in self._inputs.items():
            signed = port in self._signed
            self._wires[port].next = to_signed(word, self._bits[port]) if signed else word
        self._inputs.clear()
        self._wires["clk"].next = False
        self._settle()

    def clock(self) -> None:
        self._wires["clk"].next = True
        self._settle()

    def probes(self) -> dict[str, tuple[int, Callable[[], int]]]:
        """The ports. A bare parallel core adds its inputs x1, x2, ... and registers w0, w1, ..."""
        wires, inner = self._wires, self._top.subs[0]
        if inner.func.__name__ == "parallel_core":
            wires = wires | {f"x{j}": x for j, x in enumerate(inner.symdict["xs"]) if j}
            wires |= {f"w{j}": w for j, w in enumerate(inner.symdict["weights"])}
        return {name: (len(wire), wire.__int__) for name, wire in wires.items()}


def _ports(design: Design) -> tuple[Wire, Wire, SamplePort, ResultPort, WeightPort]:
    return bit(), bit(), SamplePort(design), ResultPort(design), WeightPort(design)


@contextmanager
def myhdl_circuit(design: Design) -> Iterator[MyHDLCircuit]:
    ports = _ports(design)
    with simulating(lambda: machine(*ports, design)) as (top, settle):
        yield MyHDLCircuit(wires_by_name(*ports), top, settle)


def translated_circuit(design: Design) -> TranslatedCircuit:
    ports = _ports(design)
    with _elaborated(lambda: machine(*ports, design)) as top:
        return TranslatedCircuit(wires_by_name(*ports), top)


class MyHDLEngine(PythonBench):
    """MyHDL's own simulator writes the waveforms, and runs a block that was given a `print`."""

    name = "myhdl"

    def _simulate(self) -> AbstractContextManager[MyHDLCircuit]:
        return myhdl_circuit(self.design)

    def _simulate_unwatched(self) -> AbstractContextManager[Simulated]:
        with suppress(Untranslatable):
            return nullcontext(translated_circuit(self.design))
        return self._simulate()
