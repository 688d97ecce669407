"""The four cores. A core is a circuit that stores one perceptron's weights, scores and learns.

All have the same ports and give the same answers, but they differ in size and speed.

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

__all__ = ["folded_core", "parallel_core", "pipelined_core", "serial_core"]


@dataclass(frozen=True)
class Kind:
    """A description of one kind of perceptron core: the block that builds it, and its timing.

    Most timings are functions that take a `Design` and return a number of clocks.
    """

    # The design is that of a single core, with no layers. The defaults describe the parallel core.
    block: Callable[..., Block]
    clocks_per_sample: Callable[[Design], int] = lambda _: 1
    """The most clocks from one sample to the next, with no stalls and no replay."""
    clocks_per_sweep: Callable[[Design], int] = lambda design: design.inputs + 2
    """The most clocks that reading all weights in address order takes."""
    read_clocks: int = 1
    """The clocks from taking a read of a weight to answering it."""
    load_clocks: Callable[[Design], int] = lambda _: 1
    """The clocks from the load of one weight to the load of the next."""
    result_clocks: Callable[[Design], int] = lambda _: 1
    """The most clocks from a sample's first beat to its result, with no replay."""
    replay_clocks: Callable[[Design], int] = lambda _: 0
    """The clocks that a correction costs the later samples which the core has already begun."""
    beat_clocks: Callable[[Design], int] = lambda _: 1
    """The clocks from one beat of a sample to the next."""
    reset_clocks: Callable[[Design], int] = lambda _: 1
    """The clocks from a reset until the core is ready."""
    shows_weights: Callable[[Design], bool] = lambda _: False
    """Whether the core shows each weight on `weight.value` as it multiplies it."""


KINDS: dict[Core, Kind] = {
    # The plainest. Weights are in flip-flops, and a sample is one beat.
    "parallel": Kind(block=parallel_core),
    # The fastest: the parallel core in stages, for a quicker clock.
    "pipelined": Kind(
        block=pipelined_core,
        result_clocks=pipelined.result_clocks,
        replay_clocks=pipelined.stage_count,
    ),
    # For many inputs. Weights are in block RAM, and a beat has an input for each lane.
    "folded": Kind(
        block=folded_core,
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
        clocks_per_sample=serial.clocks_per_sample,
        clocks_per_sweep=serial.clocks_per_sweep,
        load_clocks=lambda design: word_clocks(design) + 2,
        result_clocks=lambda design: serial.clocks_per_sample(design) - 1,
        beat_clocks=lambda design: word_clocks(design) + 1,
    ),
}
CORES = {name: kind.block for name, kind in KINDS.items()}


def clocks_per_sample(design: Design) -> int:
    """Return the most clocks that the design's core takes for a sample, without its layers."""
    return KINDS[design.core].clocks_per_sample(design.unit)


def clocks_per_sweep(design: Design) -> int:
    """Return the most clocks that it takes to read all the weights of one core."""
    return KINDS[design.core].clocks_per_sweep(design.unit)
