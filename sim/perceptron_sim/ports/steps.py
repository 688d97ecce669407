"""Steps: what a driver is told to do on the ports, alike in Python, Verilog and VHDL."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum

import numpy as np

from perceptron_model.design import Design
from perceptron_model.formats import Array

from .beats import beats, pack

WAITING_STALLS = 128
"""From this many stalls on, `result_ready` also stays low until `result_valid` is high."""


class Action(IntEnum):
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
    """What a driver offers in the clock of a reset. The circuit must take no notice of it."""

    NOTHING = 0
    BEAT = 1
    READ = 2
    LOAD = 3


Step = tuple[Action, int, int]
"""An action, a number and a word."""


def reset(idle_clocks: int = 0, offer: Offer = Offer.NOTHING) -> list[Step]:
    return [(Action.RESET, idle_clocks, offer)]


def changed_from_reset(design: Design, weights: Array) -> tuple[list[int], list[int]]:
    """The addresses and values of the weights that a reset does not leave right."""
    needed = np.flatnonzero(weights != np.array(design.reset_weights or 0, dtype=np.int64))
    return np.array(design.addresses())[needed].tolist(), np.ravel(weights)[needed].tolist()


def loads(design: Design, addresses: Iterable[int], values: Iterable[int]) -> list[Step]:
    words = (pack([value], design.weight_format.bits) for value in values)
    return [(Action.LOAD, address, word) for address, word in zip(addresses, words, strict=True)]


def reads(addresses: Iterable[int]) -> list[Step]:
    return [(Action.READ, address, 0) for address in addresses]


def sample(design: Design, inputs: list[int], target: int, learn: bool) -> list[Step]:
    flags = 2 * target + learn
    *early, last = beats(design, inputs)
    return [*((Action.BEAT, flags, word) for word in early), (Action.LAST_BEAT, flags, last)]


def word_bits(design: Design) -> int:
    """The width of a step's word, which is a beat or a weight."""
    return max(design.beat_bits, design.weight_format.bits)


def as_text(design: Design, steps: Iterable[Step]) -> str:
    """A line for each step, as the HDL drivers read them. The word is in hexadecimal."""
    line = f"%d %d %0{-(-word_bits(design) // 4)}x\n"
    return "".join(line % step for step in steps)
