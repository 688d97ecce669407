"""The `cxxrtl` engine: the exported Verilog, compiled with programs that pip can install."""

from __future__ import annotations

from pathlib import Path

from perceptron_model.design import Design
from perceptron_model.errors import ToolError, warn

from ..sources import machine_source
from ..templates import render
from ..tools import cxxrtl
from .compiled_bench import CompiledBench


class CxxrtlEngine(CompiledBench):
    name = "cxxrtl"

    @staticmethod
    def build(design: Design, vcd: bool) -> Path:
        if obstacle := cxxrtl.why_unusable():
            raise ToolError(obstacle)
        if waits := cxxrtl.slow_first_uses(needs_cxx_library=vcd):
            warn(
                " ".join(
                    ["The first use of the cxxrtl engine is slow.", *waits, "That is done once."]
                )
            )
        model = cxxrtl.write_model(machine_source(design), "perceptron", signals=vcd)
        one_pass = cxxrtl.settles_in_one_pass(model)
        cpp = render("bench.cpp", design, simulator="cxxrtl", vcd=vcd, one_pass=one_pass)
        return cxxrtl.build_library(model, cpp, needs_cxx_library=vcd)
