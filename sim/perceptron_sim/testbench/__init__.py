"""The self-checking testbench of an export, and the values that it tries."""
