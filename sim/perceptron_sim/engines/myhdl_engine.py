"""The `myhdl` engine: the circuit as written, in MyHDL's own simulator."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from myhdl import Simulation, SimulationError, _simulator, delay

from perceptron_hdl.conversion.elaboration import fast_elaboration
from perceptron_hdl.machine import machine
from perceptron_hdl.ports import ResultPort, SamplePort, WeightPort, wires_by_name
from perceptron_hdl.wires import Block, Wire, bit
from perceptron_model.design import Design
from perceptron_model.errors import ToolError
from perceptron_model.formats import to_signed

from .python_bench import PythonBench

_turn = threading.RLock()


@contextmanager
def simulating(build: Callable[[], Block]) -> Iterator[tuple[Block, Callable[[], None]]]:
    """Yields the block, and a function that lets it settle after inputs were set.

    MyHDL runs one simulation at a time, so threads take turns, and it is always ended.
    """

    def keep_alive() -> Any:
        yield delay(1 << 62)

    with _turn:
        known = len(_simulator._signals)
        with fast_elaboration():
            top = build()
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
            del _simulator._signals[known:]  # or MyHDL keeps every signal for ever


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


@contextmanager
def myhdl_circuit(design: Design) -> Iterator[MyHDLCircuit]:
    ports = bit(), bit(), SamplePort(design), ResultPort(design), WeightPort(design)
    with simulating(lambda: machine(*ports, design)) as (top, settle):
        yield MyHDLCircuit(wires_by_name(*ports), top, settle)


class MyHDLEngine(PythonBench):
    name = "myhdl"

    def _simulate(self) -> AbstractContextManager[MyHDLCircuit]:
        return myhdl_circuit(self.design)
