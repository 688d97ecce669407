"""Talking to the child process, `myhdl_child`, that simulates a student's MyHDL block.

`RemoteLearner` is for a block with this project's standard ports, and `MyHDLToolchain` for a block
with any others.
"""

from __future__ import annotations

import json
import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from perceptron_hdl.ports import Port
from perceptron_model.design import Design
from perceptron_model.errors import CircuitError
from perceptron_model.formats import Array, integer_type
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers, Learner
from perceptron_sim.engines.simulation import Command, Simulation

from ...judge.timeout import Timeout
from ...judge.user_rtl.sources import Parameter, Sources
from ...judge.user_rtl.toolchain import DrivenPort, FoundPort, Toolchain
from .reading import EntryPoint
from .running import child_command


class Wire(NamedTuple):
    """A description of the signal to make for one port of a MyHDL block.

    If `words` is not 0, the port is a list of so many signals. For a reset, `resets` is its active
    level.
    """

    direction: str
    bits: int
    signed: bool
    words: int = 0
    resets: int | None = None


class MyHDLToolchain(Toolchain):
    """Runs a MyHDL block in a child process, behind the same interface as an HDL simulator."""

    name, programs = "myhdl", ()

    def __init__(
        self,
        entry: EntryPoint,
        wires: dict[str, Wire],
        parameters: dict[str, Parameter],
        timeout: Timeout,
    ) -> None:
        sources = Sources(entry.path.name, (), "verilog", top=entry.name, parameters=parameters)
        super().__init__(sources, timeout)
        self._entry, self._wires = entry, wires

    def setup(self, vcd: bool) -> dict[str, Any]:
        """Return what the child process needs to make the block's signals and to instantiate it."""
        return {"wires": self._wires, "parameters": self.sources.literals(), "vcd": vcd}

    def build_pins(
        self,
        folder: Path,
        drives: Sequence[DrivenPort],
        clock: int,
        watched: Sequence[str],
        vcd: bool,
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


class RemoteLearner(Learner):
    """A stand-in for a student's MyHDL perceptron, which passes each call to the child process.

    The student's block has this project's standard ports, so the child drives it as it would our
    own circuit.
    """

    name = "myhdl"

    def __init__(self, design: Design, simulation: Simulation) -> None:
        super().__init__(design)
        self._simulation = simulation
        self.batch_size = max(1, 200 // (design.features * design.responses))

    def load(self, weights: Array) -> None:
        self._ask("load", weights)

    def read(self, *, sums: bool = False) -> Array:
        return np.array(self._ask("read", sums=sums), integer_type(self.design.value_bits))

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        seen = self._ask("present", samples, order, learn=learn)
        return Answers(
            np.array(seen["scores"], integer_type(self.design.score_format.bits)),
            np.array(seen["corrected"], bool),
            np.array(seen["overflow"], bool),
            np.array(seen["weights"], np.int64).reshape(-1, self.design.features + 1),
            np.array(seen["predictions"], np.int64),
        )

    def _ask(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        """Call a method of the perceptron in the child process, and return its result or raise.

        The reply is JSON, not a pickle: unpickling could run the student's code here, outside the
        sandbox.
        """
        (line,) = self._simulation.play(pickle.dumps((method, arguments, keywords)).hex())
        reply = json.loads(line)
        if "error" in reply:
            raise CircuitError(reply["error"])
        return reply["result"]
