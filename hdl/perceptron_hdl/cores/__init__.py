"""Four cores with the same ports and the same answers, at four sizes and speeds.

To add a core, give it an entry in `KINDS`, and its name in `perceptron_model.design.Core`.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from perceptron_model.design import Core, Design

from ..wires import Block
from . import folded, pipelined, serial
from .folded import folded_core
from .parallel import parallel_core
from .pipelined import pipelined_core
from .serial import serial_core
from .serial_timer import word_clocks

__all__ = [
    "CORES",
    "KINDS",
    "clocks_per_sample",
    "folded_core",
    "parallel_core",
    "pipelined_core",
    "serial_core",
]


@dataclass(frozen=True)
class Kind:
    """What a core is and costs. Each function takes the design of one bare core."""

    block: Callable[..., Block]
    multipliers: Callable[[Design], int]
    """Inputs of 0 or 1 need only a gate for each."""
    clocks_per_sample: Callable[[Design], int]
    """The most clocks from one sample to the next, with no stalls and no replay."""
    clocks_per_sweep: Callable[[Design], int]
    """The most clocks that reading all weights in address order takes."""
    read_clocks: int
    """From the clock in which a read is taken to the one in which it is answered."""
    load_clocks: Callable[[Design], int]
    """From one load to that of the next weight."""
    result_clocks: Callable[[Design], int]
    """The most clocks from a sample's first beat to its result, with no replay."""
    replay_clocks: Callable[[Design], int] = lambda _: 0
    """What a correction costs the samples behind it, in a core that has already begun them."""
    beat_clocks: Callable[[Design], int] = lambda _: 1
    """From one beat of a sample to the next."""
    reset_clocks: Callable[[Design], int] = lambda _: 1
    """From a reset until the core is ready."""
    shows_weights: Callable[[Design], bool] = lambda _: False
    """Whether `weight.value` shows each weight as it meets its input, as a read would."""


KINDS: dict[Core, Kind] = {
    # The plainest. Weights are in flip-flops, and a sample is one beat.
    "parallel": Kind(
        block=parallel_core,
        multipliers=lambda design: design.inputs,
        clocks_per_sample=lambda _: 1,
        clocks_per_sweep=lambda design: design.inputs + 2,
        read_clocks=1,
        load_clocks=lambda _: 1,
        result_clocks=lambda _: 1,
    ),
    # The fastest: the parallel core in stages, for a quicker clock.
    "pipelined": Kind(
        block=pipelined_core,
        multipliers=lambda design: design.inputs,
        clocks_per_sample=lambda _: 1,
        clocks_per_sweep=lambda design: design.inputs + 2,
        read_clocks=1,
        load_clocks=lambda _: 1,
        result_clocks=pipelined.result_clocks,
        replay_clocks=pipelined.stage_count,
    ),
    # For many inputs. Weights are in block RAM, and a beat has an input for each lane.
    "folded": Kind(
        block=folded_core,
        multipliers=lambda design: design.lanes,
        clocks_per_sample=folded.clocks_per_sample,
        clocks_per_sweep=lambda design: design.inputs + 4,
        read_clocks=3,
        load_clocks=lambda _: 4,
        result_clocks=lambda design: folded.clocks_per_sample(design) - 1,
        reset_clocks=folded.clocks_per_sample,
        shows_weights=lambda design: design.lanes == 1,
    ),
    # The smallest. Weights are in one shift register, and a beat is one input.
    "serial": Kind(
        block=serial_core,
        multipliers=lambda _: 0,
        clocks_per_sample=serial.clocks_per_sample,
        clocks_per_sweep=serial.clocks_per_sweep,
        read_clocks=1,
        load_clocks=lambda design: word_clocks(design) + 2,
        result_clocks=lambda design: serial.clocks_per_sample(design) - 1,
        beat_clocks=lambda design: word_clocks(design) + 1,
    ),
}
CORES = {name: kind.block for name, kind in KINDS.items()}


def clocks_per_sample(design: Design) -> int:
    """That of the design's core, without the layers around it."""
    return KINDS[design.core].clocks_per_sample(design.unit)


def clocks_per_sweep(design: Design) -> int:
    """That of one of the design's response units."""
    return KINDS[design.core].clocks_per_sweep(design.unit)
