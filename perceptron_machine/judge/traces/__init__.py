"""Reading traces back, and comparing two of them.

`text` and `table` read a trace of ours, `bare` a table that a user's program printed, and `waves` a
VCD. `diffing` compares any two, `by_samples` if both name their samples and else `by_changes`.

`hand` adds to `bare` what people write, and `sheets` reads workbooks and DataFrames. Where a table
differs, `turns` lays it beside its `task`, `steps` follows it through, and `naming` names the slip.
"""
