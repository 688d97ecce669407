"""Port maps: TOML files that say what each port of a design, or each signal of a capture, is for.

`port_map` reads one. `reading` turns the signals that it names into samples and results, for a
design that we drive and for one that we watch alike. `wiring` connects a design to our testbench.
"""
