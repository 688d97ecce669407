"""The check of a synthesized netlist passes a right one, and refuses a wrong or silent one."""

import pytest

from circuits import planted
from perceptron_machine import CircuitError, Design
from perceptron_sim.sources import machine_source
from perceptron_sim.synthesis.netlist_check import check_netlist
from perceptron_sim.synthesis.yosys import synthesize

pytestmark = [pytest.mark.slow, pytest.mark.needs("yosys")]


def test_a_netlist_with_ram_and_dsp_passes_until_a_fault_is_planted():
    design = Design(40, "Q12.0", "Q16.0", 1, core="folded")
    assert design.score_format.bits == 33
    netlist = (synthesize(machine_source(design), "perceptron", "ice40") / "netlist.v").read_text()
    assert "SB_RAM40_4K" in netlist
    check_netlist(design, netlist)
    with pytest.raises(CircuitError, match="miscompiled"):
        check_netlist(design, planted(netlist, r"\.A_SIGNED\([^)]*1\)", ".A_SIGNED(0)"))


def test_a_netlist_that_never_answers_is_miscompiled_too():
    design = Design(2, "Q4.0", "Q8.0", 1)
    name, text = next(iter(machine_source(design).items()))
    silent = planted(text, r"result_valid <= 1'b1", "result_valid <= 1'b0")
    netlist = (synthesize({name: silent}, "perceptron", "ice40") / "netlist.v").read_text()
    with pytest.raises(CircuitError, match=r"result_valid stayed low.*miscompiled"):
        check_netlist(design, netlist)
