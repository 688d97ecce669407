"""The judge gives someone else's work a verdict: a design in HDL, a table or a waveform.

`designs/`    checks a whole perceptron against the bit-exact model, and holds `Verdict`.
`blocks/`     checks one block alone: a weight register, an update unit or a score unit.
`port_maps/`  drives a design whose ports are its own, as a TOML file describes them.
`user_rtl/`   finds a user's HDL files, and compiles them under Icarus, Verilator or GHDL.
`traces/`     reads tables and waveforms, and compares two of them.
`slips/`      lists the known mistakes, and finds those that explain wrong values.
`templates/`  holds the benches that go around a user's design.
`feedback`    words a verdict for the terminal.

Start at `designs.judging.judge` for HDL, and at `traces.diffing.diff` for tables and waveforms.
"""
