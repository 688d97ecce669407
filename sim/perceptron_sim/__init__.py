"""Running our circuits and checking them.

`engines` runs a circuit, `cosim` compares it with the models, and `testbench` and `formal` make its
tests and its proofs. `board` simulates a whole board, `synthesis` calls Yosys, and `tools` starts
every outside program.
"""
