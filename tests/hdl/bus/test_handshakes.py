"""Proves each bus's handshake rules for all time, on the exported Verilog.

Every input is free, and `reset` too, so this covers any misuse and a reset at any clock. So is
every output of the machine, so nothing that a core does can hang the bus.
"""

import re
from pathlib import Path

import pytest

from circuits import planted
from perceptron_hdl.bus.packets import Packets
from perceptron_hdl.bus.registers import RegisterMap
from perceptron_hdl.bus.top import bus_module
from perceptron_machine.exports.contents import bus_source
from perceptron_model.design import Design
from perceptron_sim.formal.solver import Claim, settle
from perceptron_sim.sources import machine_source

pytestmark = [pytest.mark.needs("yosys"), pytest.mark.slow]

FOUR_DOTS = Design(2, "Q3.0", "Q8.0", 1)
FOLDED = Design(5, "Q3.0", "Q36.0", 1, core="folded", lanes=2)
RULES = "".join(path.read_text() for path in sorted(Path(__file__).parent.glob("*_rules.v")))
AXI_LITE = "awvalid awready wvalid wready bvalid bready arvalid arready rvalid rready bresp rresp"


def rules_of(registers):
    """Return Verilog instances of the bus's rules, which drive `registers_kept` and
    `stream_kept`.
    """
    if registers.bus == "wishbone":
        rules = "wishbone_rules rules (clk, reset, wb_cyc, wb_stb, wb_ack, registers_kept);"
    else:
        signals = ", ".join(f"s_axil_{name}" for name in [*AXI_LITE.split(), "rdata"])
        rules = f"axi_lite_rules rules (clk, reset, {signals}, registers_kept);"
    if not registers.streams:
        return f"{rules} assign stream_kept = 1;"
    bits = 9 * Packets(registers).result_length + 1
    signals = "m_axis_tvalid, m_axis_tready, {m_axis_tdata, m_axis_tkeep, m_axis_tlast}"
    return f"{rules} channel_rules #({bits}) results (clk, reset, {signals}, stream_kept);"


def verdict(design, bus, fault=None):
    registers, top = RegisterMap(design, bus), bus_module("perceptron", bus)
    (text,) = bus_source(registers).values()
    text = planted(text, *fault) if fault else text
    ports = re.findall(
        r"(?m)^ +(input|output) +\w+ +(\[\S+\])? *(\w+)", text.split(f"module {top} ")[1]
    )
    properties = f"""
        module properties ({", ".join(" ".join(port) for port in ports)});
            {top} circuit ({", ".join(name for *_, name in ports)});
            reg f_started;
            always @(posedge clk) f_started <= 1;
            wire registers_kept, stream_kept;
            {rules_of(registers)}
            wire claim_rules = !f_started || (registers_kept && stream_kept);
        endmodule
    """
    machine = re.search(
        r"(?ms)^module perceptron \(.*?^\);", machine_source(design)["perceptron.v"]
    )
    verilog = f"{text}{machine[0]} endmodule\n{RULES}{properties}"
    claim = Claim("rules", "The handshake rules hold", verilog, 2, unbounded=True, search=8)
    return settle(claim, timeout=120).verdict


def exhaustive(*values):
    return pytest.param(*values, marks=pytest.mark.exhaustive)


@pytest.mark.parametrize(
    ("design", "bus"),
    [
        *((FOUR_DOTS, bus) for bus in ("wishbone", "axi-lite", "axi-stream")),
        *(exhaustive(FOLDED, bus) for bus in ("wishbone", "axi-lite", "axi-stream")),
    ],
)
def test_the_rules_are_proven(design, bus):
    assert verdict(design, bus) == "proved"


@pytest.mark.parametrize(
    ("bus", "right", "wrong"),
    [
        ("wishbone", "wb_ack = wb_cyc && wb_stb && made", "wb_ack = made"),
        ("axi-lite", "s_axil_bvalid <= !s_axil_bready", "s_axil_bvalid <= 0"),
        ("axi-stream", r"if \(m_axis_tready\)", "if (1)"),
        exhaustive("wishbone", " && !made && !reset", " && !made"),
        exhaustive("wishbone", "made <= wb_cyc", "made <= wb_sel != 0 && wb_cyc"),
        exhaustive("axi-lite", "s_axil_awvalid && s_axil_wvalid", "s_axil_awvalid"),
        exhaustive("axi-lite", "s_axil_arvalid && !s_axil_rvalid", "s_axil_arvalid"),
        exhaustive("axi-stream", r"(u_sender \(\s+\S+\s+\.reset)\(reset", r"\1(restart"),
    ],
)
def test_a_planted_fault_is_caught(bus, right, wrong):
    assert verdict(FOUR_DOTS, bus, (right, wrong)) == "false"
