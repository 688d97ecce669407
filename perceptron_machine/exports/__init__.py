"""Makes an export: a folder with a circuit's HDL, its testbench, a README and a driver in C.

Start at `contents.export_files`. `header` writes the comment on top of each file, `firmware` the C,
and `meaning` the README's table of inputs.
"""
