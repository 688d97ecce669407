"""The predictor, a circuit with fixed weights that classifies samples and cannot learn.

Its weights are the design's `reset_weights`. Its sample and result ports work like the learning
circuit's in `..ports`, but lack the signals that only learning needs.
"""

from .machine import predictor_latencies, top

__all__ = ["predictor_latencies", "top"]
