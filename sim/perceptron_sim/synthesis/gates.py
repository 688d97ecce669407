"""The netlist simulator: plain gates in two states, so that a netlist needs only Yosys to run.

Yosys lowers the netlist, with its own models of the iCE40 cells, to gates, flip-flops and memories
on one clock. So what each cell does is still Yosys's word, and only the stepping is ours.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

import numba
import numpy as np

from perceptron_model.errors import ToolError
from perceptron_model.formats import Array

from .. import tools
from .yosys import ice40_cells, product

LOWERING = (
    "read_verilog -sv -defer netlist.v cells.v; hierarchy -top perceptron; "
    "proc -norom; flatten; opt -nodffe -nosdff; memory_collect; opt -fast -nodffe -nosdff; "
    "techmap; opt -fast -mux_bool -nodffe -nosdff; write_json gates.json"
)
TABLES = {"$_NOT_": 0x55, "$_AND_": 0x88, "$_OR_": 0xEE, "$_XOR_": 0x66, "$_XNOR_": 0x99}
TABLES |= {"$_MUX_": 0xCA}
"""Truth tables over the inputs A, B and S, where A is the low bit of the index."""
READ = -1
POWER_OFF = re.compile(r"always @\(negedge POWEROFF\) begin.*?end\n|, posedge off(?=\))", re.DOTALL)
"""A single-port RAM's model forgets every word when it is switched off, which ours never are.
With those parts, Yosys would spend minutes on making it a quarter of a million flip-flops."""


class Gates:
    """Module `perceptron` of an iCE40 netlist, running. Its ports hold unsigned words."""

    def __init__(self, netlist: str) -> None:
        self._module = module = _lowered(netlist)
        self._ports = {name: _nets(port["bits"]) for name, port in module["ports"].items()}
        self._nets, gates, flops, reads, writes, lists, store = _Circuit(module).arrays()
        self._logic, self._registers = (gates, reads, lists, store), (flops, writes, lists, store)
        self._inputs: dict[str, int] = {}
        self._settled = False

    def __setitem__(self, port: str, word: int) -> None:
        if self._inputs.get(port) != word:
            self._inputs[port], self._settled = word, False
            nets = self._ports[port]
            for n, net in enumerate(nets):
                self._nets[net] = word >> n & 1

    def __getitem__(self, port: str) -> int:
        return self._value(self._ports[port])

    def settle(self) -> None:
        self._nets[self._ports["clk"][0]] = 0
        self._propagate()

    def clock(self) -> None:
        self._propagate()
        _clock(self._nets, *self._registers)
        self._nets[self._ports["clk"][0]], self._settled = 1, False

    def probes(self) -> dict[str, tuple[int, Callable[[], int]]]:
        """The netlist's own wires, without those inside its cells."""
        return {
            name: (len(wire["bits"]), partial(self._value, _nets(wire["bits"])))
            for name, wire in self._module["netnames"].items()
            if not wire["hide_name"] and "hdlname" not in wire["attributes"]
        }

    def _propagate(self) -> None:
        if not self._settled:
            _settle(self._nets, *self._logic)
            self._settled = True

    def _value(self, nets: list[int]) -> int:
        self._propagate()
        if len(nets) == 1:  # the handshake's wires, which are read at every clock
            return int(self._nets[nets[0]])
        return int.from_bytes(np.packbits(self._nets[nets], bitorder="little").tobytes(), "little")


def _lowered(netlist: str) -> Any:
    """Yosys's description of module `perceptron` as gates."""
    files = {"netlist.v": netlist, "cells.v": POWER_OFF.sub("", ice40_cells())}

    def make(entry: Path) -> None:
        with tools.scratch() as folder:
            for name, text in files.items():
                (folder / name).write_text(text, encoding="utf-8")
            printed = tools.run("yosys", ["-q", "-p", LOWERING], folder).stdout
            (entry / "gates.json").write_bytes(product(folder / "gates.json", "Yosys", printed))

    entry = tools.cached("gates", [tools.identity("yosys"), LOWERING, netlist], make)
    return json.loads((entry / "gates.json").read_bytes())["modules"]["perceptron"]


def _nets(bits: Sequence[int | str]) -> list[int]:
    """Yosys numbers nets from 2, which leaves 0 and 1 for the constants. Unknown is 0."""
    return [bit if isinstance(bit, int) else int(bit == "1") for bit in bits]


class _Circuit:
    """A memory port is (first bit, words, width, address bits, where its nets are in `lists`)."""

    def __init__(self, module: dict[str, Any]) -> None:
        self.named = list(module["netnames"].values())
        self.steps: list[tuple[int, int, int, int, int]] = []
        self.uses: list[list[int]] = []
        self.drivers: dict[int, int] = {}
        self.flops: list[tuple[int, int]] = []
        self.reads: list[tuple[int, ...]] = []
        self.writes: list[tuple[int, ...]] = []
        self.lists: list[int] = []
        self.store: list[bool] = []
        for cell in module["cells"].values():
            kind = cell["type"]
            pins = {name: _nets(bits) for name, bits in cell["connections"].items()}
            if kind in TABLES:
                a, b, s = (pins.get(name, [0])[0] for name in "ABS")
                self._add((TABLES[kind], pins["Y"][0], a, b, s), [a, b, s], pins["Y"])
            elif kind == "$_DFF_P_":
                self.flops.append((pins["Q"][0], pins["D"][0]))
            elif kind == "$mem_v2":
                self._memory(cell["parameters"], pins)
            elif kind != "$scopeinfo":
                raise ToolError(f"Cannot simulate the netlist: Yosys left a {kind} cell in it.")

    def _add(self, step: tuple[int, int, int, int, int], uses: list[int], out: list[int]) -> None:
        self.drivers |= dict.fromkeys(out, len(self.steps))
        self.steps.append(step)
        self.uses.append(uses)

    def _memory(self, parameters: dict[str, str], pins: dict[str, list[int]]) -> None:
        words, width, bits = (int(parameters[name], 2) for name in ("SIZE", "WIDTH", "ABITS"))
        first = len(self.store)
        self.store += [digit == "1" for digit in reversed(parameters["INIT"].zfill(words * width))]

        def parts(name: str, each: int) -> list[list[int]]:
            return [pins[name][at : at + each] for at in range(0, len(pins[name]), each)]

        def port(*nets: list[int]) -> tuple[int, ...]:
            start = len(self.lists)
            self.lists += [net for part in nets for net in part]
            return first, words, width, bits, start

        for address, data in zip(parts("RD_ADDR", bits), parts("RD_DATA", width), strict=True):
            self._add((READ, len(self.reads), 0, 0, 0), address, data)
            self.reads.append(port(address, data))
        written = parts("WR_ADDR", bits), parts("WR_DATA", width), parts("WR_EN", width)
        self.writes += [port(*nets) for nets in zip(*written, strict=True)]

    def arrays(self) -> list[Array]:
        """The nets' first values, and the tables that `_settle` and `_clock` take."""
        graph = {
            number: {self.drivers[net] for net in uses if net in self.drivers}
            for number, uses in enumerate(self.uses)
        }
        steps = [self.steps[number] for number in TopologicalSorter(graph).static_order()]
        known = [*self.drivers, *(net for wire in self.named for net in _nets(wire["bits"]))]
        nets = np.zeros(max(known) + 1, np.uint8)
        for wire in self.named:
            for net, digit in zip(
                _nets(wire["bits"]), wire["attributes"].get("init", "")[::-1], strict=False
            ):
                nets[net] |= digit == "1"
        nets[:2] = 0, 1
        tables = (steps, 5), (self.flops, 2), (self.reads, 5), (self.writes, 5)
        rows = (np.array(table, np.int32).reshape(-1, width) for table, width in tables)
        return [nets, *rows, np.array(self.lists, np.int32), np.array(self.store, np.uint8)]


@numba.njit(cache=True)
def _word(port: Array, nets: Array, lists: Array) -> int:
    """Where in the store the addressed word begins."""
    first, words, width, bits, start = port
    address = 0
    for n in range(bits):
        address |= int(nets[lists[start + n]]) << n
    return int(first + min(address, words - 1) * width)


@numba.njit(cache=True)
def _settle(nets: Array, steps: Array, reads: Array, lists: Array, store: Array) -> None:
    """Work out each gate and memory read once. They are sorted so that their inputs come first."""
    for n in range(len(steps)):
        table, out = steps[n, 0], steps[n, 1]
        if table == READ:
            at, data = _word(reads[out], nets, lists), reads[out, 4] + reads[out, 3]
            for k in range(reads[out, 2]):
                nets[lists[data + k]] = store[at + k]
        else:
            index = nets[steps[n, 2]] + 2 * nets[steps[n, 3]] + 4 * nets[steps[n, 4]]
            nets[out] = table >> index & 1


@numba.njit(cache=True)
def _clock(nets: Array, flops: Array, writes: Array, lists: Array, store: Array) -> None:
    """A rising edge: memories are written, and all flip-flops change at once."""
    for port in writes:
        at, data, width = _word(port, nets, lists), port[4] + port[3], port[2]
        for k in range(width):
            if nets[lists[data + width + k]]:
                store[at + k] = nets[lists[data + k]]
    caught = np.empty(len(flops), np.uint8)
    for n in range(len(flops)):
        caught[n] = nets[flops[n, 1]]
    for n in range(len(flops)):
        nets[flops[n, 0]] = caught[n]
