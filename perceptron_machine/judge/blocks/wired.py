"""Connecting one block of a user's HDL to a testbench.

Its ports have the usual names, or those that the user gives in a TOML file, the port map.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError
from perceptron_model.files import PathLike
from perceptron_sim.engines.simulation import ENDED

from ..ports.port_map import PortMap
from ..ports.reading import PortReader
from ..ports.wiring import InputPins, Wiring, offering_a_map
from ..user_rtl.pins import PinBench, PinStep
from ..user_rtl.toolchain import Toolchain
from . import Answering
from .block import Answer, BlockSpec, Case, PortRole

BIAS_PORT = "weight0"
"""Our own score unit has this input even without a bias. It is then held at 0."""
REGISTER_NEEDS = {
    "load": "data",
    "data": "load",
    "address": "load",
    "correct": "updated",
    "updated": "correct",
}
ARITHMETIC_NEEDS = {"clocks": "clock", "reset": "clock"}
"""In the port map of each kind of block, each of these keys needs the key that it maps to."""


class WiredBlock:
    """One block of a user's HDL, such as a weight register, connected to a testbench.

    `given` is the user's port map, which lists any ports that do not have the usual names. The
    attribute `block` describes the ports that were found, and `notes` holds warnings about them.
    """

    def __init__(
        self, kind: type[BlockSpec], design: Design, toolchain: Toolchain, given: PortMap | None
    ) -> None:
        task = kind(design)
        keys = {"clock": ""} if kind.is_clocked else {}
        keys |= {role.key: role.about for role in (*task.inputs, *task.outputs)}
        self.notes: tuple[str, ...] = ()
        with offering_a_map(toolchain, keys):
            self._wiring = Wiring(toolchain, _completed(task, toolchain, given))
            self._map = self._wiring.map
            self._wire(task, toolchain)

    def _wire(self, task: BlockSpec, toolchain: Toolchain) -> None:
        """Connect the block's inputs and outputs to the testbench, and note any that it lacks."""
        given, design, wiring = self._map, task.design, self._wiring
        absent = {role.key for role in (*task.inputs, *task.outputs) if role.key not in given}
        self._clock, self._reset = wiring.pin("clock"), InputPins()
        if not task.is_clocked:
            self._reset = wiring.pin("reset")
        self._inputs: list[tuple[InputPins, Sequence[int] | None]] = []
        for role in task.inputs:
            if role.key == "target":
                values = given.get("target_values", (0, 1))
                self._inputs.append((wiring.pin("target", values), values))
            elif role.key in absent:
                self._inputs.append((InputPins(), None))
            else:  # an input needs room for the bias's 1 only if it is to be given one
                form = design.input_format if role.key in ("x", "inputs") else role.form
                pins = wiring.pins(role.key, len(role.names), form)
                self._inputs += [(pin, None) for pin in pins]
                if role.key == "x" and form.one >= 2 ** (pins[0].bits - form.signed):
                    absent.add("one")
        self._ports = PortReader(given, design, (role.key for role in task.outputs))
        wiring.check_all_driven()
        parameters = {name.upper(): value for name, value in toolchain.sources.parameters.items()}
        index = str(parameters.get("INDEX", 0)) if task.is_clocked else "0"
        if not index.isdigit() or int(index) > design.features:
            raise given.error(f"INDEX must be from 0 to {design.features}.")
        self.block = type(task)(design, frozenset(absent), int(index))

    @contextmanager
    def running(self, vcd: PathLike | None) -> Iterator[Answering]:
        """Start the simulator, and give a function that runs test cases in it."""
        with self._wiring.open(self._clock, self._ports.signals, vcd) as bench:
            yield partial(self._answer, bench)

    def _answer(self, bench: PinBench, cases: Sequence[Case]) -> list[Answer]:
        """Apply each test case to the block's inputs, and return what its outputs show."""
        rest = self._wiring.constants | self._clock.put(0)
        words = [rest | self._reset.put(0)] * len(cases)
        for (pin, values), column in zip(self._inputs, zip(*cases, strict=True), strict=True):
            # Values recur in many cases, so the pins for each are worked out only once.
            put = {value: pin.put(values[value] if values else value) for value in set(column)}
            words = [word | put[value] for word, value in zip(words, column, strict=True)]
        if not self._clock.bits:
            looks = bench.run(PinStep(word, 0, True) for word in words)
        else:
            clocks = self._map.get("clocks", 1)
            steps = [PinStep(rest | self._reset.put(1), 2)] if self._reset.bits else []
            for word in words:
                steps += PinStep(word, clocks), PinStep(word, 0, True)
            looks = bench.run(steps)
        if len(looks) != len(cases):
            raise CircuitError(f"{ENDED}.")
        columns = [self._column(role, looks) for role in self.block.outputs]
        return list(zip(*columns, strict=True))

    def _column(self, role: PortRole, looks: list[list[str]]) -> list[Any]:
        """Return the value of one output in each of the testbench's printouts, or Nones."""
        if role.key not in self._map:
            return [None] * len(looks)
        # A score that is too narrow is not refused here, so that it can be named as a slip.
        if role.key != "score":
            self.notes = (
                self._wiring.check_width(
                    role.key, self._ports.values(role.key, looks[0]), role.form
                )
                or self.notes
            )
        return [self._ports.words(role.key, look, role.form)[0] for look in looks]


def _completed(task: BlockSpec, toolchain: Toolchain, given: PortMap | None) -> PortMap:
    """Return the user's map of port names, with the usual name added for each port it omits."""
    sources, ports = toolchain.sources, toolchain.ports
    entries = dict(given.entries) if given else {}
    done = PortMap(given.source if given else sources.name)
    if task.is_clocked:
        entries.setdefault("clock", "clk")
    for role in (*task.inputs, *task.outputs):
        missing = [name for name in role.names if name not in ports]
        if role.key in entries or (missing and given and role.optional):
            continue
        if missing:
            raise done.error(f"{sources.top} has no port {missing[0]}, which a {task.name} needs.")
        entries[role.key] = list(role.names) if role.key in ("weights", "inputs") else role.names[0]

    named = str(list(entries.values()))
    tied = {BIAS_PORT: 0} if BIAS_PORT in ports and BIAS_PORT not in named else {}
    entries["constants"] = tied | entries.get("constants", {})
    done = done.with_entries(**entries)
    done.check_keys(task.keys, REGISTER_NEEDS if task.is_clocked else ARITHMETIC_NEEDS)
    if task.is_clocked and "load" not in done and "correct" not in done:
        raise done.error("a register needs load and data, or correct and updated.")
    return done
