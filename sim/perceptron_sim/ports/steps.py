"""The steps of a test, such as a reset, a load or a sample, to carry out on a circuit's ports.

The drivers in Python, Verilog and VHDL all take the same steps.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import IntEnum

import numpy as np

from perceptron_model.design import Design
from perceptron_model.formats import Array, pack
from perceptron_model.samples import Samples

from .beats import beats

WAITING_STALLS = 128
"""From this many stalls on, `result_ready` also stays low until `result_valid` is high."""


class Action(IntEnum):
    """The things that one step of a test can do on a circuit's ports, such as load a weight."""

    # A step is (action, number, word). Each comment says what `number` and `word` then mean.
    RESET = 0  # after `number` idle clocks; `word` is the `Offer` that comes with it
    LOAD = 1  # `word` at address `number`
    READ = 2  # address `number`
    BEAT = 3  # `word`, with 2 * target + learn in `number`
    LAST_BEAT = 4  # the same, and a result is now due
    LOST_BEAT = 5  # the same, of a sample that a reset will cut off
    SET_STALLS = 6  # wait for all that is due; then stall `number` clocks in 256, on both sides
    LOST_READ = 7  # of address `number`, whose answer a reset will cut off
    HOLD_RESULT = 8  # wait for all else that is due; then take no result while `number` is 1


class Offer(IntEnum):
    """The sample or request that a test offers during a reset, to check that the circuit ignores
    it.

    From the highest down, the bits are `weight_write`, `weight_valid` and `sample_valid`.
    """

    NOTHING = 0b000
    BEAT = 0b001
    READ = 0b010
    LOAD = 0b110


Step = tuple[Action, int, int]
"""One step for a driver, as an action, a number and a word."""


def reset(idle_clocks: int = 0, offer: Offer = Offer.NOTHING) -> list[Step]:
    """Return the step that waits some clocks, and then resets the circuit."""
    return [(Action.RESET, idle_clocks, offer)]


def changed_from_reset(design: Design, weights: Array) -> tuple[list[int], list[int]]:
    """Return the addresses and values of the weights that differ from their reset values."""
    needed = np.flatnonzero(weights != np.array(design.weights_after_reset, dtype=np.int64))
    return np.array(design.addresses())[needed].tolist(), np.ravel(weights)[needed].tolist()


def loads(design: Design, addresses: Iterable[int], values: Iterable[int]) -> list[Step]:
    """Return the steps that load each value, a fixed-point integer, into the weight at
    its address.
    """
    words = (pack([value], design.weight_format.bits) for value in values)
    return [(Action.LOAD, address, word) for address, word in zip(addresses, words, strict=True)]


def reads(addresses: Iterable[int]) -> list[Step]:
    """Return the steps that read the weight at each address."""
    return [(Action.READ, address, 0) for address in addresses]


def sample(design: Design, inputs: list[int], target: int, learn: bool) -> list[Step]:
    """Return the steps that present one sample: a step for each transfer of its inputs."""
    flags = 2 * target + learn
    *early, last = beats(design, inputs)
    return [*((Action.BEAT, flags, word) for word in early), (Action.LAST_BEAT, flags, last)]


def each_sample(
    design: Design, samples: Samples, order: Array, learn: bool
) -> Iterator[list[Step]]:
    """Yield the steps that present each of the samples in `order`."""
    for x, target in zip(design.port_words(samples.x[order]), samples.targets[order], strict=True):
        yield sample(design, x.tolist(), int(target), learn)


def word_bits(design: Design) -> int:
    """Return how many bits wide the data in one step of a test must be.

    That data may be a sample's inputs, a weight, or the flags that are raised during a reset.
    """
    return max(design.beat_bits, design.weight_format.bits, max(Offer).bit_length())


def as_text(design: Design, steps: Iterable[Step]) -> str:
    """Write the steps as the HDL drivers read them: one to a line, with the word in hexadecimal."""
    line = f"%d %d %0{-(-word_bits(design) // 4)}x\n"
    return "".join(line % step for step in steps)
