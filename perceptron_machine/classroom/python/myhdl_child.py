"""The child process that simulates a student's MyHDL block, as the parent process requests."""

from __future__ import annotations

import ast
import json
import os
import pickle
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from myhdl import ResetSignal, Signal, SignalType, intbv
from vcd import VCDWriter

from perceptron_hdl.conversion import internals
from perceptron_model.errors import CircuitError
from perceptron_model.formats import to_signed
from perceptron_sim.engines.myhdl_engine import MyHDLCircuit, simulating
from perceptron_sim.engines.python_bench import PythonBench
from perceptron_sim.engines.waveform import HALF_CLOCK_NS

from ...judge.designs.dut import LearnerDut
from ...judge.ports.port_map import flat_name
from ...judge.user_rtl.toolchain import DrivenPort
from .child import Answering, Setup, serve

WAVE = "wave.vcd"


@contextmanager
def simulated(definitions: list[tuple[str, Any]], setup: Setup) -> Iterator[Answering]:
    """Start simulating a student's MyHDL block, and yield a function that answers the parent."""
    wires = {name: _signals(*wire) for name, wire in setup["wires"].items()}
    parameters = {name: ast.literal_eval(value) for name, value in setup["parameters"].items()}
    _, block = definitions[setup["top"]]
    with simulating(lambda: block(**wires, **parameters)) as (top, settle), ExitStack() as stack:
        settle()
        if "design" in setup:
            bench = OurPortsBench(setup, SubmittedCircuit(wires, top, settle))
            yield stack.enter_context(bench).answer
        else:
            file = stack.enter_context(Path(WAVE if setup["vcd"] else os.devnull).open("w"))
            writer = stack.enter_context(closing(VCDWriter(file, timescale="1 ns", date="")))
            yield PinDriver(wires, top, settle, setup, writer).answer


def _signals(_: bool, bits: int, signed: bool, words: int, resets: bool | None) -> Any:
    """Make the MyHDL signal for one port, or a list of `words` signals if `words` is not 0.

    For a reset, `resets` is its active level. For any other port it is None.
    """

    def one() -> Any:
        if resets is not None:
            return ResetSignal(not resets, active=resets, isasync=False)
        if signed:
            return Signal(intbv(0, min=-(2 ** (bits - 1)), max=2 ** (bits - 1)))
        return Signal(False) if bits == 1 else Signal(intbv(0)[bits:])

    return [one() for _ in range(words)] if words else one()


class SubmittedCircuit(MyHDLCircuit):
    """A simulation of a student's MyHDL perceptron that has this project's standard ports.

    Its waveform shows the ports only, and no internal signals.
    """

    def probes(self) -> dict[str, tuple[int, Callable[[], int]]]:
        return {name: (len(wire), wire.__int__) for name, wire in self._wires.items()}


class OurPortsBench(PythonBench):
    """The testbench for a student's MyHDL block that has this project's standard ports."""

    name = "myhdl"

    def __init__(self, setup: Setup, circuit: SubmittedCircuit) -> None:
        self._circuit = circuit
        super().__init__(setup["design"], WAVE if setup["vcd"] else None)

    def _simulate(self) -> AbstractContextManager[SubmittedCircuit]:
        return nullcontext(self._circuit)

    def answer(self, _: int, steps: str) -> str:
        """Make the call that is pickled in `steps`, and reply with its result and its error."""
        try:
            return json.dumps([pickle.loads(bytes.fromhex(steps))(LearnerDut(self)), None])
        except CircuitError as error:
            return json.dumps([None, str(error)])


class PinDriver:
    """A testbench that sets a MyHDL block's inputs and reads its signals, as the parent asks."""

    def __init__(
        self, wires: dict[str, Any], top: Any, settle: Callable[[], None], setup: Setup, writer: Any
    ) -> None:
        self._settle, self._clock, self._writer, self._time = settle, setup["clock"], writer, 0
        driven = {_word_name(drive): drive.low for drive in setup["drives"]}
        named = {name: _find(name, wires, top) for name in (*driven, *setup["watched"])}
        self._driven = [(named[name], low) for name, low in driven.items()]
        self._watched = [named[name] for name in setup["watched"]]
        self._dumped = [
            (writer.register_var("dut", flat_name(name), "wire", len(signal)), signal)
            for name, signal in named.items()
            if setup["vcd"]
        ]

    def answer(self, timeout_clocks: int, steps: str) -> str:
        """Run the commands in `steps`, one to a line, and return a line for each reading taken.

        A command sets the inputs, may wait for a flag, may read the watched signals, and gives
        clocks. A wait of more than `timeout_clocks` ends the run early.
        """
        looks = list[str]()
        for line in steps.splitlines():
            word, *numbers = line.split()
            pins, (clocks, look, until) = int(word, 16), map(int, numbers)
            self._set(pins)
            waited = 0
            while until and bool(self._watched[abs(until) - 1]) != (until > 0):
                waited += 1
                if waited > timeout_clocks:
                    return "\n".join(looks)
                self._tick(pins)
            if look:
                looks.append(" ".join(f"{_word(s):0{len(s)}b}" for s in self._watched))
            for _ in range(clocks):
                self._tick(pins)
        return "\n".join(looks)

    def _tick(self, pins: int) -> None:
        """Give the block one clock cycle, with its other inputs held at the bits of `pins`."""
        self._set(pins ^ self._clock)
        self._set(pins)

    def _set(self, pins: int) -> None:
        """Set every input from its bits in the integer `pins`, settle, and record the waveform."""
        for signal, low in self._driven:
            word = (pins >> low) & ((1 << len(signal)) - 1)
            signal.next = to_signed(word, len(signal)) if (signal.min or 0) < 0 else word
        self._settle()
        self._time += HALF_CLOCK_NS
        for variable, signal in self._dumped:
            self._writer.change(variable, self._time, _word(signal))


def _word_name(drive: DrivenPort) -> str:
    return drive.port.name if drive.element is None else f"{drive.port.name}[{drive.element}]"


def _word(signal: Any) -> int:
    """Return the bits of a MyHDL signal as an unsigned number."""
    return int(signal) & ((1 << len(signal)) - 1)


def _find(name: str, wires: dict[str, Any], top: Any) -> Any:
    """Find a MyHDL block's signal by name: a port, or one inside it such as core.w[1]."""
    found: Any = internals.local_variables(top) | wires
    try:
        for part in re.findall(r"\w+", name):
            if not isinstance(found, dict | list | tuple):  # a block inside
                found = internals.local_variables(found)
            found = found[int(part) if part.isdigit() else part]
    except (LookupError, TypeError, AttributeError):
        found = None
    if not isinstance(found, SignalType) or not len(found):
        raise LookupError(f"the port map names {name}, which is no signal with a width")
    return found


if __name__ == "__main__":
    serve(simulated)
