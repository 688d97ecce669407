"""The `myhdl` engine, which runs the circuit as it is written, with no outside program."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any

from myhdl import Simulation, SimulationError, delay

from perceptron_hdl.conversion.elaboration import fast_elaboration
from perceptron_hdl.conversion.internals import (
    function_name,
    inner_blocks,
    local_variables,
    temporary_signals,
)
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

_MYHDL_LOCK = threading.RLock()
"""Threads take turns at MyHDL, which has one list of all signals and one simulation at a time."""


@contextmanager
def _elaborated(build: Callable[[], Block]) -> Iterator[Block]:
    """Build a MyHDL block and yield it. Other threads must wait for MyHDL until the `with` ends."""
    with _MYHDL_LOCK, temporary_signals():
        with fast_elaboration():
            top = build()
        yield top


@contextmanager
def simulating(build: Callable[[], Block]) -> Iterator[tuple[Block, Callable[[], None]]]:
    """Build a block and run it in MyHDL's own simulator, for as long as the `with` block lasts.

    It yields the block, and a function that lets the block settle after its inputs were set.
    """

    def keep_alive() -> Any:
        yield delay(1 << 62)  # MyHDL would end a simulation that has no more events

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
    """A circuit in MyHDL's own simulator, whose ports are set and read by name."""

    def __init__(self, wires: dict[str, Wire], top: Block, settle: Callable[[], None]) -> None:
        self._wires, self._top, self._settle = wires, top, settle

    def __setitem__(self, port: str, word: int) -> None:
        wire = self._wires[port]
        wire.next = to_signed(word, len(wire)) if (wire.min or 0) < 0 else word

    def __getitem__(self, port: str) -> int:
        return int(self._wires[port]) % (1 << len(self._wires[port]))

    def settle(self) -> None:
        self._wires["clk"].next = False
        self._settle()

    def clock(self) -> None:
        self._wires["clk"].next = True
        self._settle()

    def probes(self) -> dict[str, tuple[int, Callable[[], int]]]:
        """Return the signals for a waveform, by name: each one's width, and a function that reads
        it.

        They are the circuit's ports. A plain parallel core shows its inputs and weights too.
        """
        wires, core = self._wires, inner_blocks(self._top)[0]
        if function_name(core) == "parallel_core":
            inside = local_variables(core)
            wires = wires | {f"x{j}": x for j, x in enumerate(inside["xs"]) if j}
            wires |= {f"w{j}": w for j, w in enumerate(inside["weights"])}
        return {name: (len(wire), wire.__int__) for name, wire in wires.items()}


def _ports(design: Design) -> tuple[Wire, Wire, SamplePort, ResultPort, WeightPort]:
    """Make the circuit's clock and reset signals, and its sample, result and weight ports."""
    return bit(), bit(), SamplePort(design), ResultPort(design), WeightPort(design)


@contextmanager
def myhdl_circuit(design: Design) -> Iterator[MyHDLCircuit]:
    """Run a design's circuit in MyHDL's own simulator, for as long as the `with` block lasts."""
    ports = _ports(design)
    with simulating(lambda: machine(*ports, design)) as (top, settle):
        yield MyHDLCircuit(wires_by_name(*ports), top, settle)


def translated_circuit(design: Design) -> TranslatedCircuit:
    """Build a design's circuit and translate it to plain Python, or raise `Untranslatable`."""
    ports = _ports(design)
    with _elaborated(lambda: machine(*ports, design)) as top:
        return TranslatedCircuit(wires_by_name(*ports), top)


class MyHDLEngine(PythonBench):
    """The engine that runs the MyHDL circuit, translated to plain Python for speed.

    MyHDL's own simulator is used for a waveform, and for a block that cannot be translated, such as
    one that was given a `print`.
    """

    name = "myhdl"

    def _simulate(self) -> AbstractContextManager[MyHDLCircuit]:
        return myhdl_circuit(self.design)

    def _simulate_unwatched(self) -> AbstractContextManager[Simulated]:
        with suppress(Untranslatable):
            return nullcontext(translated_circuit(self.design))
        return self._simulate()
