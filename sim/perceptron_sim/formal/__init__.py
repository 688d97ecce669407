"""Formal proofs that the exported Verilog meets a specification that is written separately.

`claims` says what is proved and how. `hierarchy` connects the specification to ports inside the
Verilog. `solver` gives one claim to a SAT solver, which searches all inputs for one that breaks it.
"""
