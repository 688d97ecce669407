"""Co-simulation, which runs a circuit beside the software models and compares their answers.

`scoreboard` checks the circuit against the bit-exact model, which uses the same fixed-point
arithmetic, so any difference is a defect. `compare` finds where it first differs from floating
point. `explain` gives the cause of that, and `remedy` seeks wider number formats that avoid it.
"""
