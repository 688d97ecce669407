"""The layers: circuits that wrap a perceptron core to add something, such as more classes.

A wrapped core still has the same sample, result and weight ports.
"""
