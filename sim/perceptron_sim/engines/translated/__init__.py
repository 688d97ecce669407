"""A fast simulator for MyHDL circuits, which translates their processes to plain Python.

MyHDL's simulator spends its time on making `intbv` objects and on waking processes, many of them
several times a clock. Here each process becomes a few lines on a list of integers, and runs once a
clock, after those that feed it. Nothing here knows of perceptrons.

Tests check that it agrees with MyHDL's own simulator, on every signal in every clock.
"""
