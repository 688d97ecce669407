"""The predictor, a circuit that only predicts. Its weights are the design's `reset_weights`.

It has the learning circuit's sample and result ports, with the same beats and widths, but for
those about learning. The handshakes keep the contract of `..ports`.
"""

from .machine import predictor_latencies, predictor_ports, top
from .scorers import weight_rows

__all__ = ["predictor_latencies", "predictor_ports", "top", "weight_rows"]
