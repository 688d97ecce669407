"""Judging a user's own design of a whole perceptron, and the verdict that it gets.

`comparing`   is what `compare --rtl` calls.
`judging`     takes a `submission` in HDL from its files to a `verdict`.
`checks`      runs the checks on any design under test (`dut`), whatever its language.
`scoreboard`  compares each answer with the bit-exact model's, and records a `history`.
`stalls`      tests the handshakes of a design that has this project's standard ports.
"""
