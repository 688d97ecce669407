"""Packs a sample into the words on a circuit's port, and unpacks results.

A sample's inputs are sent in one or more transfers, called *beats*.
"""

from __future__ import annotations

from perceptron_hdl.cores import clocks_per_sweep
from perceptron_hdl.machine import clocks_per_sample
from perceptron_model.design import Design
from perceptron_model.formats import pack, to_signed


def unpack(word: int, count: int, bits: int) -> list[int]:
    """Split a word into the signed values that `pack` put side by side."""
    return [to_signed(word >> n * bits, bits) for n in range(count)]


def beats(design: Design, inputs: list[int]) -> list[int]:
    """Pack one sample, as `Design.port_words` gives it, into a word of `sample_data` per beat."""
    lanes, bits = design.beat_inputs, design.port_format.bits
    return [pack(inputs[first : first + lanes], bits) for first in range(0, len(inputs), lanes)]


def timeout_clocks(design: Design) -> int:
    """Return how many clocks a driver waits for one transfer, before it calls the circuit hung."""
    loading = 6 * design.responses * clocks_per_sweep(design) if design.reset_weights else 0
    return min(2**31 - 1, 10_000 + 4 * clocks_per_sample(design) + loading)
