"""The child process that simulates a student's MyHDL block, as the parent process requests."""

from __future__ import annotations

import ast
import json
import pickle
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from typing import Any

from myhdl import ResetSignal, Signal, SignalType, Simulation, delay, intbv
from vcd import VCDWriter

from perceptron_hdl.conversion import internals
from perceptron_model.design import Design
from perceptron_model.errors import CircuitError
from perceptron_model.formats import to_signed
from perceptron_model.training.learner import Answers
from perceptron_sim.engines.myhdl_engine import MyHDLCircuit
from perceptron_sim.engines.python_bench import PythonBench
from perceptron_sim.engines.waveform import HALF_CLOCK_NS

from ...judge.ports.port_map import flat_name
from .child import Answering, Setup, serve

WAVE = "wave.vcd"


@contextmanager
def simulating(block: Any, setup: Setup) -> Iterator[Answering]:
    """Start simulating a student's MyHDL block, and yield a function that answers the parent."""

    def keep_alive() -> Any:
        """Keep an event pending, as MyHDL ends a simulation that has none."""
        yield delay(1 << 62)

    wires = {name: _signals(*wire) for name, wire in setup["wires"].items()}
    parameters = {name: ast.literal_eval(value) for name, value in setup["parameters"].items()}
    top = block(**wires, **parameters)
    internals.forget_simulations()  # the file may have left a trial of its own running
    simulation = Simulation(top, keep_alive())

    def settle() -> None:
        """Run the simulation for one time step, so that the signals take their new values."""
        simulation.run(1, quiet=1)

    settle()
    if "design" in setup:
        design = pickle.loads(bytes.fromhex(setup["design"]))
        with OurPortsBench(design, SubmittedCircuit(wires, top, settle), setup["vcd"]) as bench:
            yield bench.answer
        return
    with ExitStack() as stack:
        file = stack.enter_context(open(WAVE, "w")) if setup["vcd"] else None  # noqa: PTH123
        writer = file and stack.enter_context(closing(VCDWriter(file, timescale="1 ns", date="")))
        yield PinDriver(wires, top, settle, setup, writer).answer


def _signals(_: str, bits: int, signed: bool, words: int, resets: int | None) -> Any:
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

    def __init__(self, design: Design, circuit: SubmittedCircuit, vcd: bool) -> None:
        self._circuit = circuit
        super().__init__(design, WAVE if vcd else None)

    def _simulate(self) -> AbstractContextManager[SubmittedCircuit]:
        return nullcontext(self._circuit)

    def answer(self, _: int, steps: str) -> str:
        """Call the method of this testbench that the parent process asks for, and reply in JSON.

        `steps` holds the method's name and arguments, pickled and written in hex.
        """
        method, arguments, keywords = pickle.loads(bytes.fromhex(steps))
        try:
            result = getattr(self, method)(*arguments, **keywords)
        except CircuitError as error:
            return json.dumps({"error": str(error)})
        result = vars(result) if isinstance(result, Answers) else result
        return json.dumps({"result": result}, default=lambda array: array.tolist())


class PinDriver:
    """A testbench that sets a MyHDL block's inputs and reads its signals, as the parent asks."""

    def __init__(
        self, wires: dict[str, Any], top: Any, settle: Callable[[], None], setup: Setup, writer: Any
    ) -> None:
        self._settle, self._clock, self._writer, self._time = settle, setup["clock"], writer, 0
        self._driven = [
            (wires[name] if element is None else wires[name][element], low)
            for name, element, low in setup["drives"]
        ]
        self._watched = [_find(name, wires, top) for name in setup["watched"]]
        names = [name if k is None else f"{name}[{k}]" for name, k, _ in setup["drives"]]
        shown = {flat_name(name): _find(name, wires, top) for name in (*names, *setup["watched"])}
        self._dumped = [
            (writer.register_var("dut", name, "wire", len(signal)), signal)
            for name, signal in shown.items()
            if writer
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
    serve(simulating)
