"""Puts a circuit on a real FPGA board.

`catalog` knows the boards, and `fitting` chooses what goes on a board's chip. `flow` runs the open
FPGA tools, for `building`. `flashing` programs the board, and `project` writes the
files with which users run the tools themselves. `wording` describes the results.
"""
