"""The samples in flight in the pipelined core, and which of them must be scored again."""

from __future__ import annotations

from myhdl import always, always_comb, block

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
def replay_control(
    clk: Wire,
    reset: Wire,
    take: Wire,
    correct: Wire,
    replay: Wire,
    replaying: Wire,
    scored: Wire,
    empty: Wire,
    stages: int,
) -> Block:
    """Knows of each stage whether it holds a sample, and if so whether that met stale weights.

    A correction makes every sample in flight stale. When a stale sample leaves the last stage it
    enters stage 0, and is fresh again.

    Ports:
        take: A new sample enters stage 0 at this edge.
        correct: The weights are corrected at this edge.
        replay: Stage 0 takes what leaves the last stage.
        replaying: A new sample would overtake a stale one, and so must wait.
        scored: The last stage holds a sample whose score is right.
        empty: No stage holds a sample.
    """
    fresh, stale = unsigned(stages), unsigned(stages)  # a bit for each stage
    last = stages - 1

    @always(clk.posedge)
    def advance() -> None:
        if reset:
            fresh.next = 0
            stale.next = 0
        elif correct:
            # The sample in the last stage is just in time to meet the new weights.
            fresh.next = 0
            fresh.next[0] = fresh[last]
            stale.next = fresh << 1
        else:
            fresh.next = fresh << 1
            fresh.next[0] = take or stale[last]
            stale.next = stale << 1

    @always_comb
    def status() -> None:
        replay.next = correct or stale[last]
        replaying.next = correct or stale != 0
        scored.next = fresh[last] and not correct
        empty.next = fresh == 0 and stale == 0

    return advance, status


@module
def sample_stages(
    clk: Wire,
    sample: SamplePort,
    replay: Wire,
    first_data: Wire,
    last: Stage,
    stages: int,
    design: Design,
) -> Block:
    """A shift register of {stages} stages, in which each sample keeps pace with its score.

    Ports:
        replay: Stage 0 takes what leaves the last stage, and not what is offered.
        first_data: The inputs in stage 0.
    """
    chain = (*(Stage(design) for _ in range(stages - 1)), last)
    first = chain[0]
    first.data = first_data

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

    moves = [named(f"stage{n}", _move(clk, chain[n - 1], chain[n])) for n in range(1, stages)]
    return enter, *moves


@block
def _move(clk: Wire, before: Stage, stage: Stage) -> Block:
    @always(clk.posedge)
    def move() -> None:
        stage.data.next = before.data
        stage.target.next = before.target
        stage.learn.next = before.learn

    return move
