"""Drives a circuit's ports from outside.

`beats` packs inputs into the ports' words, `steps` lists what a test can do on the ports, and
`driver` carries such steps out.
"""
