"""The self-checking testbench of an export, and its vectors.

`corners` chooses values that are hard for a circuit. The vector classes turn those, and the data,
into steps for the ports with the bit-exact model's answers. `files` writes it all out.
"""
