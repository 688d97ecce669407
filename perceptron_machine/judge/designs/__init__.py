"""Judging a user's own design of a whole perceptron, which we drive in a simulator.

`comparing`  is what `compare --rtl` calls.
`judging`    takes a `submission` in HDL from its files to a verdict.
`checks`     gives the data and the corner cases to any design under test (`dut`).
`directed`   finds samples that lead into those corners, where the weights cannot be loaded.
`mapped`     drives a design through a port map, and `stalls` tests one that has our ports.
"""
