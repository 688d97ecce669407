"""Proofs about the exported Verilog, against properties written apart from the MyHDL.

`claims` says what is proved and how, `hierarchy` finds the ports that the properties attach to, and
`solver` puts one claim to Yosys's SAT solver.
"""
