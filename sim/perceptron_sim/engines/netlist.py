"""The `netlist` engine, which simulates the circuit as the gates that synthesis makes of it.

It has a module of its own, as its simulator is slow to import.
"""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext

from ..sources import machine_source
from ..synthesis.gates import Gates
from ..synthesis.yosys import synthesize
from .python_bench import PythonBench


class NetlistEngine(PythonBench):
    """The engine that synthesizes the exported Verilog for an iCE40 FPGA, and simulates
    the gates.
    """

    name = "netlist"

    def _simulate(self) -> AbstractContextManager[Gates]:
        spram = self.design.memory == "single-port"
        folder = synthesize(machine_source(self.design), "perceptron", "ice40", spram=spram)
        return nullcontext(Gates((folder / "netlist.v").read_text(encoding="utf-8")))
