"""Makes the self-checking testbench that comes with an exported circuit.

Its *vectors* are the steps to play on the ports, with the answers that the software model expects.
`corners` chooses values that are hard for a circuit. The vector classes turn those and the training
data into steps, and `files` writes it all out.
"""
