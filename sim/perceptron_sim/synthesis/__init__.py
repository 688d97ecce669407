"""What Yosys makes of our Verilog: a netlist, which can be simulated and checked, or C++."""
