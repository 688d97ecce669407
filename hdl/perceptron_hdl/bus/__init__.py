"""The perceptron as a processor's peripheral, on one of the standard buses Wishbone and AXI.

`registers` describes the registers that software sees, and `packets` the packets of AXI4-Stream.
`top` joins the circuits of the other modules.
"""
