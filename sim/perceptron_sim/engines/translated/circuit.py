"""Runs a MyHDL circuit as two generated Python functions: its logic, and its clock edge."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from graphlib import CycleError, TopologicalSorter
from typing import Any

from perceptron_hdl.conversion.internals import processes_inside
from perceptron_hdl.wires import Block, Wire
from perceptron_model.formats import to_signed

from .expressions import SignalSlots, Untranslatable, literal
from .processes import Process, out_of_range


class TranslatedCircuit:
    """A MyHDL circuit with one clock, `clk`, that runs as plain Python.

    Its ports are set and read by name, as in `circuit["reset"] = 1`. `values` holds the present
    value of each of its `signals`.
    """

    def __init__(self, ports: dict[str, Wire], top: Block) -> None:
        self.ports, self.top = ports, top
        self.signals = signals = SignalSlots()
        processes = defaultdict(list)
        for kind, function in processes_inside(top, ports["clk"]):
            if kind == "other":
                raise Untranslatable(f"the process {function.__name__}")
            processes[kind].append(Process(function, signals, clocked=kind == "clocked"))
        constants = processes["generator"]  # each runs once, to drive a constant
        logic, registers = processes["combinational"], processes["clocked"]
        if any(process.reads for process in constants):
            raise Untranslatable("a generator that reads signals")
        self._shapes = {
            name: (signals.slot(wire), len(wire), (wire.min or 0) < 0)
            for name, wire in ports.items()
        }
        if any(signals.slot(ports["clk"]) in each.reads for each in (*logic, *registers)):
            raise Untranslatable("a clock that is used as data")
        self.values = [_number(wire) for wire in signals.wires]
        self._from_logic = {slot for process in logic for slot in process.writes}
        self._inputs: dict[int, int] = {}
        self._function(_lines(constants))()
        self._settle = self._function(_settling(logic))
        commit = "for slot, word in pending.items(): values[slot] = word"
        self._clock = self._function(["pending = {}", *_lines(registers), commit])
        self._is_settled = False

    def __setitem__(self, port: str, word: int) -> None:
        slot, bits, is_signed = self._shapes[port]
        self._inputs[slot] = to_signed(word, bits) if is_signed else word & (1 << bits) - 1

    def __getitem__(self, port: str) -> int:
        slot, bits, _ = self._shapes[port]
        if not self._is_settled and slot in self._from_logic:
            self._propagate()
        return self.values[slot] & (1 << bits) - 1

    def peek(self, wires: Iterable[Wire]) -> tuple[int, ...]:
        """Return the present values of some signals, which may be inside the circuit."""
        if not self._is_settled:
            self._propagate()
        return tuple(self.values[self.signals.slot(wire)] for wire in wires)

    def settle(self) -> None:
        for slot, word in self._inputs.items():
            self.values[slot] = word
        self._inputs.clear()
        self._propagate()

    def _propagate(self) -> None:
        """Run the combinational logic on the present values."""
        self._settle()
        self._is_settled = True

    def clock(self) -> None:
        self._clock()
        self._is_settled = False

    def _function(self, lines: Iterable[str]) -> Callable[[], None]:
        """Compile lines of translated code into a function that works on `values`."""
        scope: dict[str, Any] = {"values": self.values, "out_of_range": out_of_range}
        scope |= self.signals.tables
        exec("\n    ".join(["def run(values=values):", "pass", *lines]), scope)
        function: Callable[[], None] = scope["run"]
        return function


def _number(wire: Wire) -> int:
    """Return a signal's present value in MyHDL, as a plain integer."""
    return int(literal(wire.val).code.strip("()"))


def _lines(processes: Iterable[Process]) -> list[str]:
    """Return the translated code of the processes, one after another."""
    return [line for process in processes for line in process.lines]


def _settling(logic: list[Process]) -> list[str]:
    """Return the code of the combinational logic, with each process after those that feed it.

    If two processes feed each other, no such order exists. The code then repeats all processes,
    until the signals that were read before being written stop changing.
    """
    writers = defaultdict(list)
    for process in logic:
        for slot in process.writes:
            writers[slot].append(process)
    feeders = {
        process: dict.fromkeys(writer for slot in process.reads for writer in writers[slot])
        for process in logic
    }
    early: set[int] = set()
    while True:
        try:
            lines = _lines(TopologicalSorter(feeders).static_order())
            break
        except CycleError as error:
            writer, reader = error.args[1][:2]
            del feeders[reader][writer]
            early |= writer.writes & reader.reads
    if not early:
        return lines
    watched = f"[{', '.join(f'values[{slot}]' for slot in sorted(early))}]"
    again = [f"before = {watched}", *lines, f"if {watched} == before: break"]
    return ["while True:", *(f"    {line}" for line in again)]
