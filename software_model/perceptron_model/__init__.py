"""The perceptron in software, in floating point and in the circuit's exact fixed point.

Read `floating.py` and `fixed.py` first. The rest describes samples, number formats and a circuit's
design, runs the training, and records its corrections.
"""
