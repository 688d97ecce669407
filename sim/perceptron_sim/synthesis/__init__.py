"""Runs the synthesis tool Yosys on our Verilog, to get gates (a netlist) or C++ to simulate."""
