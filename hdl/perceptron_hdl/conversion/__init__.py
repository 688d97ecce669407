"""Converts MyHDL to Verilog and VHDL, and works around the faults of MyHDL's own converter.

Circuits are built from these modules: `signals` makes signals, `safe_forms` and `memories` have
blocks that convert correctly, `marks` adds hints for synthesis, and `modules` keeps a block as a
module of its own.

An export starts at `convert`. `analysis` finds what each module holds, with the help of
`interface`, `names` and `processes`. Then `writer`, with `verilog` or `vhdl`, writes its text.

No other folder of this package uses MyHDL's private names.
"""
