import pytest

from circuits import planted
from perceptron_machine import CircuitError
from perceptron_machine.planning.jobs import plan_design
from perceptron_sim.sources import machine_source
from perceptron_sim.synthesis.netlist_check import check_netlist
from perceptron_sim.synthesis.yosys import synthesize

pytestmark = [pytest.mark.slow, pytest.mark.needs("yosys")]


def test_a_netlist_with_ram_and_dsp_passes_until_a_fault_is_planted():
    design = plan_design(None, 40, input_format="Q12.0", weight_format="Q16.0")
    assert design.score_format.bits == 33
    netlist = (synthesize(machine_source(design), "perceptron", "ice40") / "netlist.v").read_text()
    assert "SB_RAM40_4K" in netlist
    check_netlist(design, netlist)
    with pytest.raises(CircuitError, match="miscompiled"):
        check_netlist(design, planted(netlist, r"\.A_SIGNED\([^)]*1\)", ".A_SIGNED(0)"))
