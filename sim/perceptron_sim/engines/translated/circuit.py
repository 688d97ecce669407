"""All processes of a circuit, joined into one function that settles it and one that clocks it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any

from myhdl._always import _Always
from myhdl._always_comb import _AlwaysComb
from myhdl._instance import _Instantiator
from myhdl._util import _flatten

from perceptron_hdl.wires import Block, Wire
from perceptron_model.formats import to_signed

from .expressions import Signals, Untranslatable, literal
from .processes import Process, out_of_range


class TranslatedCircuit:
    """The ports of a circuit with one clock, `clk`. `values` has a slot for each of `signals`."""

    def __init__(self, ports: dict[str, Wire], top: Block) -> None:
        self.ports, self.top = ports, top
        self.signals = signals = Signals()
        constants, logic, registers = _processes(top, ports["clk"], signals)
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
            self._settle()
            self._is_settled = True
        return self.values[slot] & (1 << bits) - 1

    def peek(self, wires: Iterable[Wire]) -> tuple[int, ...]:
        """The present values of some signals, which may be inside the circuit."""
        if not self._is_settled:
            self._settle()
            self._is_settled = True
        return tuple(self.values[self.signals.slot(wire)] for wire in wires)

    def settle(self) -> None:
        for slot, word in self._inputs.items():
            self.values[slot] = word
        self._inputs.clear()
        self._settle()
        self._is_settled = True

    def clock(self) -> None:
        self._clock()
        self._is_settled = False

    def _function(self, lines: Iterable[str]) -> Callable[[], None]:
        scope: dict[str, Any] = {"values": self.values, "out_of_range": out_of_range}
        scope |= self.signals.tables
        exec("\n    ".join(["def run(values=values):", "pass", *lines]), scope)
        function: Callable[[], None] = scope["run"]
        return function


def _number(wire: Wire) -> int:
    return int(literal(wire.val).code.strip("()"))


def _processes(
    top: Block, clk: Wire, signals: Signals
) -> tuple[list[Process], list[Process], list[Process]]:
    """Those that drive constants, the combinational ones, and the clocked ones."""
    constants, logic, registers = [], [], []
    for each in _instances(top):
        if type(each) is _Instantiator:
            constants.append(Process(each.genfunc, signals, clocked=False))
        elif type(each) is _AlwaysComb:
            logic.append(Process(each.func, signals, clocked=False))
        elif type(each) is _Always and [*map(id, each.senslist)] == [id(clk.posedge)]:
            registers.append(Process(each.func, signals, clocked=True))
        else:
            raise Untranslatable(f"the process {each.name}")
    if any(process.reads for process in constants):
        raise Untranslatable("a generator that reads signals")
    return constants, logic, registers


def _instances(block: Block) -> Iterator[Any]:
    for sub in _flatten(block.subs):
        yield from _instances(sub) if hasattr(sub, "subs") else [sub]


def _lines(processes: Iterable[Process]) -> list[str]:
    return [line for process in processes for line in process.lines]


def _settling(logic: list[Process]) -> list[str]:
    """Each process after those that feed it.

    Two processes can feed each other, through different signals. Then all run again until the
    signals that were read too early stay as they are.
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
