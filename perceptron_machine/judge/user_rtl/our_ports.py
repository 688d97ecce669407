"""Running a user's design that has the standard ports, in the testbench of our own circuit."""

from __future__ import annotations

from pathlib import Path

from perceptron_hdl.ports import port_list
from perceptron_model.design import Design
from perceptron_model.files import PathLike
from perceptron_sim.engines.file_bench import FileBench
from perceptron_sim.engines.simulation import Command
from perceptron_sim.templates import render
from perceptron_sim.testbench.files import SUFFIXES

from .toolchain import Toolchain


class UserBench(FileBench):
    """Simulates a user's design that has the standard ports, in place of our own circuit."""

    def __init__(self, design: Design, toolchain: Toolchain, vcd: PathLike | None = None) -> None:
        self.name, self._toolchain = toolchain.name, toolchain
        super().__init__(design, vcd, toolchain.timeout)
        self.batch_size = max(1, self.batch_size // 20)

    def _build(self, folder: Path) -> Command:
        toolchain, vcd = self._toolchain, self._vcd is not None
        file = f"bench.{SUFFIXES[toolchain.language]}"
        instance = toolchain.instance(port_list(self.design))
        bench = render(file, self.design, instance=instance, vcd=vcd, registers=False)
        return toolchain.build(folder, "perceptron_bench", {file: bench}, vcd=vcd)
