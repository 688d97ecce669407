"""Co-simulation, which runs a circuit beside both models.

`scoreboard` checks it against the bit-exact model, where any difference is a defect. `compare`
finds its first difference from floating point, `explain` gives the cause, and `remedy` seeks
wider formats.
"""
