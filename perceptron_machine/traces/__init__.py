"""Reading traces back, and comparing two of them.

`text` and `table` read a trace of ours, `bare` a table that a user's program printed, and `waves` a
VCD. `diffing` compares any two, `by_samples` if both name their samples and else `by_changes`.
"""
