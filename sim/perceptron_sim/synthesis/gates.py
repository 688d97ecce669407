"""A small simulator of logic gates, which runs a synthesized circuit (a netlist).

The netlist is made of the cells of an iCE40 FPGA. The synthesis tool Yosys first rewrites those,
from its own models of them, as plain gates, flip-flops and memories on one clock. This module only
evaluates the result. A wire is 0 or 1, and never unknown.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from graphlib import TopologicalSorter
from typing import Any

import numba
import numpy as np

from perceptron_model.errors import ToolError
from perceptron_model.formats import Array

from .yosys import ice40_cells, run_yosys

LOWERING = (
    "read_verilog -sv -defer netlist.v cells.v; hierarchy -top perceptron; "
    "proc -norom; flatten; opt -nodffe -nosdff; memory_collect; opt -fast -nodffe -nosdff; "
    "techmap; opt -fast -mux_bool -nodffe -nosdff; zinit -all; write_json gates.json"
)
TABLES = {"$_NOT_": 0x55, "$_AND_": 0x88, "$_OR_": 0xEE, "$_XOR_": 0x66, "$_XNOR_": 0x99}
TABLES |= {"$_MUX_": 0xCA}
"""The truth table of each gate, over its inputs A, B and S, with A as the index's low bit."""
READ = -1
"""This stands in place of a truth table, to mark a step that reads a memory."""
GateStep = tuple[int, int, int, int, int]
POWER_OFF = re.compile(r"always @\(negedge POWEROFF\) begin.*?end\n|, posedge off(?=\))", re.DOTALL)
"""The parts of a single-port RAM's model that make it forget when it is switched off.

Ours never are. With those parts, Yosys would spend minutes on making the RAM a quarter of a million
flip-flops.
"""


class Gates:
    """A gate-by-gate simulation of a synthesized perceptron, whose ports are set and read by name.

    `netlist` is Verilog for an iCE40 FPGA, with the top module `perceptron`. A port that it lacks,
    as a predictor lacks those for learning, reads as 0.
    """

    def __init__(self, netlist: str) -> None:
        files = {"netlist.v": netlist, "cells.v": POWER_OFF.sub("", ice40_cells())}
        lowered = run_yosys("gates", files, LOWERING, ["gates.json"]) / "gates.json"
        self._module = module = json.loads(lowered.read_bytes())["modules"]["perceptron"]
        self._ports = {name: _nets(port["bits"]) for name, port in module["ports"].items()}
        gates, flops, reads, writes, lists, store = _GateTables(module).arrays()
        named = [net for wire in module["netnames"].values() for net in _nets(wire["bits"])]
        self._nets = np.zeros(max(named) + 1, np.uint8)  # `zinit` made every flip-flop start at 0
        self._nets[1] = 1
        self._logic, self._registers = (gates, reads, lists, store), (flops, writes, lists, store)
        self._inputs: dict[str, int] = {}
        self._settled = False

    def __setitem__(self, port: str, word: int) -> None:
        if self._inputs.get(port) != word:
            self._inputs[port], self._settled = word, False
            for n, net in enumerate(self._ports.get(port, [])):
                self._nets[net] = word >> n & 1

    def __getitem__(self, port: str) -> int:
        return self._value(self._ports.get(port, []))

    def settle(self) -> None:
        self._nets[self._ports["clk"][0]] = 0
        self._propagate()

    def clock(self) -> None:
        self._propagate()
        _clock(self._nets, *self._registers)
        self._nets[self._ports["clk"][0]], self._settled = 1, False

    def probes(self) -> dict[str, tuple[int, Callable[[], int]]]:
        """Return the netlist's own wires for a waveform, without those inside its cells."""
        return {
            name: (len(wire["bits"]), partial(self._value, _nets(wire["bits"])))
            for name, wire in self._module["netnames"].items()
            if not wire["hide_name"] and "hdlname" not in wire["attributes"]
        }

    def _propagate(self) -> None:
        """Work out the logic, if an input or a flip-flop has changed since the last time."""
        if not self._settled:
            _settle(self._nets, *self._logic)
            self._settled = True

    def _value(self, nets: list[int]) -> int:
        """Return the unsigned word that these nets hold, with the first as the lowest bit."""
        self._propagate()
        if len(nets) == 1:  # the handshake's wires, which are read at every clock
            return int(self._nets[nets[0]])
        return int.from_bytes(np.packbits(self._nets[nets], bitorder="little").tobytes(), "little")


def _nets(bits: Sequence[int | str]) -> list[int]:
    """Return the number of the wire (net) that carries each bit. A constant bit gets net 0 or 1."""
    return [bit if isinstance(bit, int) else int(bit == "1") for bit in bits]


class _GateTables:
    """A circuit's gates, flip-flops and memories, as tables of numbers for fast simulation."""

    # Wires (nets) go by number. `store` holds the bits of all memories, and `lists` the nets of
    # their ports. A step of the logic is a gate, as (truth table, output, A, B, S), or a memory
    # read, as (READ, its port). A memory port is (first bit in `store`, words, width, address bits,
    # first net in `lists`).
    def __init__(self, module: dict[str, Any]) -> None:
        # Each step with the nets that it uses, and each net with the step that drives it.
        self.uses: dict[GateStep, list[int]] = {}
        self.drivers: dict[int, GateStep] = {}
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
                step = TABLES[kind], pins["Y"][0], a, b, s
                self.uses[step], self.drivers[pins["Y"][0]] = [a, b, s], step
            elif kind == "$_DFF_P_":
                self.flops.append((pins["Q"][0], pins["D"][0]))
            elif kind == "$mem_v2":
                self._memory(cell["parameters"], pins)
            elif kind != "$scopeinfo":
                raise ToolError(f"Cannot simulate the netlist: Yosys left a {kind} cell in it.")

    def _memory(self, parameters: dict[str, str], pins: dict[str, list[int]]) -> None:
        """Add a memory's first contents, and its read and write ports."""
        words, width, bits = (int(parameters[name], 2) for name in ("SIZE", "WIDTH", "ABITS"))
        first = len(self.store)
        self.store += [digit == "1" for digit in reversed(parameters["INIT"].zfill(words * width))]

        def parts(name: str, each: int) -> list[list[int]]:
            """Split the wires of the memory's pin `name` into a group of `each` for every port."""
            return [pins[name][at : at + each] for at in range(0, len(pins[name]), each)]

        def port(*nets: list[int]) -> tuple[int, ...]:
            """Record the wires of one memory port, and return the numbers that describe it."""
            start = len(self.lists)
            self.lists += [net for part in nets for net in part]
            return first, words, width, bits, start

        for address, data in zip(parts("RD_ADDR", bits), parts("RD_DATA", width), strict=True):
            step = READ, len(self.reads), 0, 0, 0
            self.uses[step] = address
            self.drivers |= dict.fromkeys(data, step)
            self.reads.append(port(address, data))
        written = parts("WR_ADDR", bits), parts("WR_DATA", width), parts("WR_EN", width)
        self.writes += [port(*nets) for nets in zip(*written, strict=True)]

    def arrays(self) -> list[Array]:
        """Return the tables as NumPy arrays, with each gate sorted after those that feed it."""
        feeders = {
            step: [self.drivers[net] for net in nets if net in self.drivers]
            for step, nets in self.uses.items()
        }
        steps = list(TopologicalSorter(feeders).static_order())
        tables = (steps, 5), (self.flops, 2), (self.reads, 5), (self.writes, 5)
        rows = (np.array(table, np.int32).reshape(-1, width) for table, width in tables)
        return [*rows, np.array(self.lists, np.int32), np.array(self.store, np.uint8)]


@numba.njit(cache=True)
def _word(port: Array, nets: Array, lists: Array) -> int:
    """Return where the word that a memory port addresses starts, in the array of all
    memory bits.
    """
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
    """Carry out a rising edge: write the memories, and change all flip-flops at once."""
    for port in writes:
        at, data, width = _word(port, nets, lists), port[4] + port[3], port[2]
        for k in range(width):
            if nets[lists[data + width + k]]:
                store[at + k] = nets[lists[data + k]]
    nets[flops[:, 0]] = nets[flops[:, 1]]
