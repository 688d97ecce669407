"""How samples and answers lie on the circuit's ports. A beat is one transfer of inputs."""

from __future__ import annotations

from collections.abc import Iterable

from perceptron_hdl.cores import clocks_per_sweep
from perceptron_hdl.machine import clocks_per_sample
from perceptron_model.design import Design
from perceptron_model.formats import to_signed


def pack(values: Iterable[int], bits: int) -> int:
    """Values side by side in one word, the first in the low bits."""
    return sum(int(value) % (1 << bits) << n * bits for n, value in enumerate(values))


def unpack(word: int, count: int, bits: int) -> list[int]:
    """The signed values that `pack` put side by side."""
    return [to_signed(word >> n * bits, bits) for n in range(count)]


def beats(design: Design, inputs: list[int]) -> list[int]:
    """One sample's raw inputs, as the words of `sample_data`."""
    lanes, bits = design.beat_inputs, design.input_format.bits
    return [pack(inputs[first : first + lanes], bits) for first in range(0, len(inputs), lanes)]


def timeout_clocks(design: Design) -> int:
    """How many clocks a driver waits for any one transfer before it calls the circuit hung."""
    loading = 6 * design.responses * clocks_per_sweep(design) if design.reset_weights else 0
    return min(2**31 - 1, 10_000 + 4 * clocks_per_sample(design) + loading)
