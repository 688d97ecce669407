"""The parts of Rosenblatt's Mark I perceptron that do not learn, and pictures to show it.

Its *retina* is a grid of pixels, the *photocells*. Each *association unit* is wired to a few of
them, and outputs 0 or 1. The perceptron learns from those outputs.
"""
