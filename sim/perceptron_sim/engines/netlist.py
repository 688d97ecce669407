"""The `netlist` engine: what Yosys makes of our Verilog for iCE40, DSPs included."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext

from ..sources import machine_source
from ..synthesis.gates import Gates
from ..synthesis.yosys import synthesize
from .python_bench import PythonBench


class NetlistEngine(PythonBench):
    name = "netlist"

    def _simulate(self) -> AbstractContextManager[Gates]:
        spram = self.design.memory == "single-port"
        folder = synthesize(machine_source(self.design), "perceptron", "ice40", spram=spram)
        return nullcontext(Gates((folder / "netlist.v").read_text(encoding="utf-8")))
