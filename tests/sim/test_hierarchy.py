"""The proofs find an export's modules and ports, however the Verilog is written."""

import pytest

from circuits import planted
from perceptron_machine import Design, InputError
from perceptron_sim.formal.hierarchy import Export
from perceptron_sim.sources import machine_source

DESIGN = Design(2, "Q4.0", "Q8.0", 1)
PART = """// A comment with a é, and with the words module other (input c); endmodule
module my_part #(parameter BITS = 2) (input signed [BITS - 1:0] a, b, output y);
    assign y = a < b;
endmodule
"""


@pytest.fixture
def export():
    source = machine_source(DESIGN)["perceptron.v"]
    instance = "my_part #(.BITS(5)) u_part (5'd0, 5'd1, );"
    return Export(PART + planted(source, r"endmodule\s*$", f"{instance}\nendmodule"), DESIGN)


def test_a_port_has_the_width_that_its_parameters_give(export):
    wire = export.top.one("part")["b"]
    assert export.wires == {wire: "signed [4:0]"}


def test_an_emptied_module_keeps_its_ports_and_loses_its_logic(export):
    export.top.one("part").emptied()
    verilog = export.verilog("module properties();\nendmodule")
    assert "input signed [4:0] b, output [0:0] y); endmodule" in verilog
    assert "a < b" not in verilog


@pytest.mark.parametrize("source", ["", "not Verilog", PART, "module m (input sample_valid"])
def test_other_text_is_refused(source):
    with pytest.raises(InputError, match="The Verilog has"):
        Export(source, DESIGN)
