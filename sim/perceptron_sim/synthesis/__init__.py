"""From Verilog to a netlist, its simulator, and the check that it still computes the same."""
