"""Converts MyHDL to Verilog and VHDL, with every workaround that this takes.

No other folder of this package uses MyHDL's private names.

For the circuits: `signals`, `safe_forms`, `memories`, `marks` and `modules`.
For an export: `convert` runs the whole. `analysis` finds what each module holds, with the help
of `interface`, `names` and `processes`. Then `writer`, with `verilog` or `vhdl`, writes it.
"""
