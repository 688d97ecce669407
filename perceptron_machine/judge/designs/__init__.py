"""Judging a user's own design: the checks of a whole perceptron, and the verdict that they give.

`judging.judge` is the entry point for HDL. The checks themselves know nothing of HDL:
`checks.examine` takes any design under test, which is a `Dut`.
"""
