"""The circuit as a peripheral, with one register map behind Wishbone or AXI.

`registers` and `packets` describe the map and the packets, and `top` puts the rest together.
"""
