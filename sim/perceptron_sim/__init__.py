"""Runs the perceptron circuits in simulators or on a board, and checks them.

`engines` runs a circuit, and `cosim` compares it with the software models. `testbench` makes its
tests, and `formal` its proofs. `board` simulates a whole FPGA board, `synthesis` turns Verilog into
gates, and `tools` starts every outside program.
"""
