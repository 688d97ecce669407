"""What stands for `myhdl_child` in this process: a toolchain, and a learner."""

from __future__ import annotations

import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from perceptron_hdl.ports import Port
from perceptron_model.design import Design
from perceptron_model.errors import CircuitError
from perceptron_model.formats import Array
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers, Learner
from perceptron_sim.engines.simulation import Command, Simulation

from ...judge.timeout import Timeout
from ...judge.user_rtl.sources import Parameter, Sources
from ...judge.user_rtl.toolchain import Drive, FoundPort, Toolchain
from .reading import Entry
from .running import child_command


class Wire(NamedTuple):
    """A signal to make, or a list of so many `words`. `resets` is a reset's active level."""

    direction: str
    bits: int
    signed: bool
    words: int = 0
    resets: int | None = None


class MyHDL(Toolchain):
    """`myhdl_child` stands in for the bench of `pins.py`. Nothing is compiled."""

    name, programs = "myhdl", ()

    def __init__(
        self,
        entry: Entry,
        wires: dict[str, Wire],
        parameters: dict[str, Parameter],
        timeout: Timeout,
    ) -> None:
        sources = Sources(entry.path.name, (), "verilog", top=entry.name, parameters=parameters)
        super().__init__(sources, timeout)
        self._entry, self._wires = entry, wires

    def setup(self, vcd: bool) -> dict[str, Any]:
        return {"wires": self._wires, "parameters": self.sources.literals(), "vcd": vcd}

    def build_pins(
        self, folder: Path, drives: Sequence[Drive], clock: int, watched: Sequence[str], vcd: bool
    ) -> Command:
        driven = [(drive.port.name, drive.element, drive.low) for drive in drives]
        setup = self.setup(vcd) | {"drives": driven, "clock": clock, "watched": watched}
        return child_command(self._entry, setup, folder)

    def _elaborate(self, folder: Path) -> list[FoundPort]:
        return [
            FoundPort(name, wire.direction, wire.bits - 1, 0, range(wire.words) or None)
            for name, wire in self._wires.items()
        ]

    def instance(self, ports: Sequence[Port]) -> str:
        raise NotImplementedError("No bench in HDL can hold a MyHDL block.")

    def _compile(self, folder: Path, top: str, bench: str, vcd: bool) -> Command:
        raise NotImplementedError("No bench in HDL can hold a MyHDL block.")


class Remote(Learner):
    """A block with our ports, which the child drives as the `myhdl` engine drives our own."""

    name = "myhdl"

    def __init__(self, design: Design, simulation: Simulation) -> None:
        super().__init__(design)
        self._simulation = simulation
        self.batch_size = max(1, 200 // (design.features * design.responses))

    def load(self, weights: Array) -> None:
        self._ask("load", weights)

    def read(self, *, sums: bool = False) -> Array:
        weights: Array = self._ask("read", sums=sums)
        return weights

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        answers: Answers = self._ask("present", samples, order, learn=learn)
        return answers

    def _ask(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        (seen,) = self._simulation.play(pickle.dumps((method, arguments, keywords)).hex())
        answer = pickle.loads(bytes.fromhex(seen))
        if isinstance(answer, CircuitError):
            raise answer
        return answer
