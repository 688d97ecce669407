"""Measures each core's clocks for a sample, its area and its clock rate."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import perceptron_machine as pm
from perceptron_hdl.ports import port_list
from perceptron_machine.learning.planning.settings import make_design

from .measuring import FORMATS, Row


def clocks_at_the_ports(design: pm.Design) -> float:
    """Count the clocks from one result to the next, in a simulation that never stalls."""
    from perceptron_sim import tools
    from perceptron_sim.sources import machine_source
    from perceptron_sim.templates import render

    levels = {"weight_valid": 0, "sample_data": "-1"}
    inputs = [port.name for port in port_list(design) if port.is_input]
    bench = f"""`timescale 1ns/1ps
        module count; {render("dut.v", design)}
        integer results = 0, clocks = 0;
        initial begin
            #1 {" ".join(f"{name} = {levels.get(name, 1)};" for name in inputs)}
            while (results < 11) begin
                #1 clk = 0; #1 clk = 1; #1 reset = 0;
                if (results) clocks = clocks + 1;
                if (result_valid) begin results = results + 1; sample_target = !sample_target; end
            end
            $display("%0d", clocks);
        end endmodule"""
    with tools.scratch() as folder:
        files = machine_source(design) | {"count.v": bench}
        for name, text in files.items():
            (folder / name).write_text(text)
        tools.run("iverilog", ["-o", "count", *files], folder)
        return int(tools.run("vvp", ["count"], folder).stdout) / 10


def measure(data: Path) -> Iterator[Row]:
    design = make_design(4, FORMATS)
    yield "parallel, 4 inputs: clocks a sample", clocks_at_the_ports(design), "<=", 1
    yield "  ECP5, MHz", pm.estimate(design, "ulx3s-25f").fmax_mhz, ">=", 55
    design = make_design(784, FORMATS)
    yield "folded, 784 inputs: clocks a sample", clocks_at_the_ports(design), "<=", 800
    yield "  with 8 lanes", clocks_at_the_ports(replace(design, lanes=8)), "<=", 115
    yield "  ECP5, MHz", pm.estimate(design, "ulx3s-25f").fmax_mhz, ">=", 110
    serial = make_design(2, {"input_format": "Q4.0", "weight_format": "Q8.0", "core": "serial"})
    for small, limits in ((design, (400, 6, 1)), (serial, (120, 0, 0))):
        if small is serial:
            yield "serial, 2 inputs: clocks a sample", clocks_at_the_ports(serial), "", None
        fit = pm.estimate(small, "icebreaker")
        used = fit.logic_cells, fit.brams, fit.dsps
        for name, figure, limit in zip(("cells", "RAMs", "DSPs"), used, limits, strict=True):
            yield f"  UP5K, {name}", figure, "<=", limit
    fast = pm.estimate(replace(make_design(4, FORMATS), margin=100), "ulx3s-25f")
    yield "with a margin of 100: parallel, ECP5, MHz", fast.fmax_mhz, "", None
    for small in (design, serial):
        cells = pm.estimate(replace(small, margin=100), "icebreaker").logic_cells
        yield f"  {small.core}, UP5K, cells", cells, "", None
