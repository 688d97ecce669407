"""Comparing two records of training, of which one serves as the answer key.

`diff`        is the entry point, and `marking` marks a table with it. `result` holds what it found.
`records`     gives a trace, a table and a capture the same form: a stream of observed steps.
`pairing`     sets each step beside the key's, for the scoreboard to compare.
`task`        is the run that the key solves, which `solving` finds.
`explaining`  holds the other record against that run, to say why they differ.
"""
