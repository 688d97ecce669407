"""The samples in flight in the pipelined core, and which of them must be scored again."""

from __future__ import annotations

from myhdl import always, block

from perceptron_model.design import Design

from ..ports import SamplePort
from ..wires import Block, Wire, bit, module, named, unsigned


class Stage:
    """A sample on its way.

    Ports:
        data: Its inputs, the first in the low bits.
        target: Its class; 1 is the positive one.
        learn: It is to be learned.
    """

    def __init__(self, design: Design) -> None:
        self.data, self.target, self.learn = unsigned(design.beat_bits), bit(), bit()


@module
def stage_tracker(
    clk: Wire, reset: Wire, take: Wire, correct: Wire, fresh: Wire, stale: Wire
) -> Block:
    """Knows of each stage whether it holds a sample, and if so whether its score will be right.

    A correction makes the samples in flight stale. When a stale sample leaves the last stage it
    enters stage 0, and is fresh again.

    Ports:
        take: A new sample enters stage 0 at this edge.
        correct: The weights are corrected at this edge.
        fresh: A bit for each stage whose sample is scored with the present weights.
        stale: A bit for each stage whose sample met older ones.
    """
    final = len(fresh) - 1

    @always(clk.posedge)
    def advance() -> None:
        if reset:
            fresh.next = 0
            stale.next = 0
        elif correct:
            stale.next = fresh << 1
            # The sample in the last stage is just in time to meet the new weights.
            fresh.next = 0
            fresh.next[0] = fresh[final]
        else:
            stale.next = stale << 1
            fresh.next = fresh << 1
            fresh.next[0] = take or stale[final]

    return advance


@block
def sample_stages(
    clk: Wire,
    sample: SamplePort,
    replay: Wire,
    first: Stage,
    last: Stage,
    count: int,
    design: Design,
) -> Block:
    """The stages are a shift register, in which each sample keeps pace with its score."""
    stages = (first, *(Stage(design) for _ in range(count - 2)), last)

    @always(clk.posedge)
    def enter() -> None:
        if replay:
            first.data.next = last.data
            first.target.next = last.target
            first.learn.next = last.learn
        else:
            first.data.next = sample.data
            first.target.next = sample.target and sample.learn  # so that an X stays out
            first.learn.next = sample.learn

    moves = [named(f"stage{n}", next_stage(clk, stages[n - 1], stages[n])) for n in range(1, count)]
    return enter, *moves


@module
def next_stage(clk: Wire, earlier: Stage, later: Stage) -> Block:
    """Moves a sample on by one stage, on every clock."""

    @always(clk.posedge)
    def move() -> None:
        later.data.next = earlier.data
        later.target.next = earlier.target
        later.learn.next = earlier.learn

    return move
