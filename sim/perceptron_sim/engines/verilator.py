"""The `verilator` engine: the exported Verilog, compiled by Verilator once for each design."""

from __future__ import annotations

from pathlib import Path

from perceptron_model.design import Design

from ..sources import machine_source
from ..templates import render
from ..tools.verilator import build_library
from .compiled_bench import CompiledBench


class VerilatorEngine(CompiledBench):
    name = "verilator"

    @staticmethod
    def build(design: Design, vcd: bool) -> Path:
        cpp = render("bench.cpp", design, simulator="verilator", vcd=vcd)
        sources = machine_source(design) | {"bench_top.v": render("bench_top.v", design)}
        return build_library(sources, "bench_top", cpp, ("--trace",) * vcd)
