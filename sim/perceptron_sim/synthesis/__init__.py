"""From Verilog to a netlist, and the check that it still computes the same."""
