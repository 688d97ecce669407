"""The perceptron's circuits, in MyHDL that converts to Verilog and VHDL.

Start with the four blocks: `weight_register`, `score_unit`, `decision` and `update_unit`. Then
read `cores/parallel.py`, which wires them into a perceptron.
"""
