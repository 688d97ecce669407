"""The serial core's control, which decides when the weights shift round, and for what purpose."""

from __future__ import annotations

from myhdl import always, always_comb

from perceptron_model.design import Design

from ..ports import ResultPort, SamplePort, WeightPort
from ..wires import Block, Wire, at_most, bit, module, named, unsigned, wrapping_counter
from .serial_timer import WordTime


class SerialControl:
    """The signals with which the serial core's sequencer steers its datapath.

    The weights circle in a shift register, the *ring*. Each takes one *word time* to pass its head.

    Ports:
        index: Which weight is at the head of the ring. At rest that is w1.
        is_bias: The bias is at the head of the ring.
        start: A word time begins with the next clock.
        take: An input is taken.
        scoring: The weights are passing to be multiplied by their inputs.
        decide: The score is complete.
        updating: The weights are passing to be corrected.
        rotate: The clock between two word times of a correction.
        load: The weight at the head of the ring is replaced.
        clear: The result is taken, or dropped by a reset.
        learn: The sample under way is to be learned.
        target: The class of the sample under way.
    """

    def __init__(self, design: Design) -> None:
        self.index, self.is_bias, self.start = unsigned(design.index_bits), bit(), bit()
        self.take, self.scoring, self.decide = bit(), bit(), bit()
        self.updating, self.rotate, self.load, self.clear = bit(), bit(), bit(), bit()
        self.learn, self.target = bit(), bit()


@module
def serial_sequencer(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    word: WordTime,
    mistake: Wire,
    overflow: Wire,
    exists: Wire,
    control: SerialControl,
    design: Design,
) -> Block:
    """The sequencer sends the weights round their shift register, the ring: once to score a sample,
    and after a mistake once more to correct them.

    Ports:
        mistake: The score calls for a correction.
        overflow: The weight that has just been corrected did not fit.
        exists: The address is that of a weight.
    """
    idle, at_w1, found, finish, overflow_rises = (bit() for _ in range(5))
    load = bit() if design.no_bias else control.load

    @always_comb
    def status() -> None:
        idle.next = not (word.busy or control.scoring or control.updating)
        at_w1.next = control.index == 1
        control.is_bias.next = control.index == 0
        found.next = weight.address == control.index
        control.clear.next = reset or (result.valid and result.ready)
        control.rotate.next = control.updating and not word.busy

    @always_comb
    def admit() -> None:
        weight.ready.next = idle and (found or not exists)
        # A weight request goes ahead of a first input, but waits for the rest of a sample.
        sample.ready.next = (idle and at_w1 and not (weight.valid or result.valid)) or (
            control.scoring and not (word.busy or at_w1 or control.is_bias)
        )
        control.decide.next = control.scoring and at_w1 and not word.busy
        finish.next = control.rotate and at_w1 and result.corrected
        overflow_rises.next = control.rotate and overflow and not result.overflow

    @always_comb
    def protect_bias() -> None:
        control.load.next = load and not control.is_bias

    @always_comb
    def transfer() -> None:
        control.take.next = sample.valid and sample.ready
        load.next = weight.valid and weight.ready and weight.write and exists

    @always_comb
    def launch() -> None:
        # When idle, the ring turns toward the weight that is asked for, or else toward w1.
        control.start.next = (
            control.take
            or (control.rotate and not finish)
            or (control.scoring and control.is_bias and not word.busy)
            or (idle and ((weight.valid and exists and not found) or not (weight.valid or at_w1)))
        )

    @always(clk.posedge)
    def step() -> None:
        weight.done.next = weight.valid and weight.ready and not (weight.write or reset)
        if idle:
            control.target.next = sample.target
            control.learn.next = sample.learn
        if control.clear:
            control.scoring.next = False
            control.updating.next = False
            result.valid.next = False
        else:
            control.scoring.next = control.take or (control.scoring and not control.decide)
            control.updating.next = (control.decide and control.learn and mistake) or (
                control.updating and not finish
            )
            result.valid.next = (
                result.valid or finish or (control.decide and not (control.learn and mistake))
            )

    @always(clk.posedge)
    def flags() -> None:
        # Each flag rises once. Written like this, neither takes a cell for an enable.
        result.corrected.next = not control.clear and (result.corrected or control.updating)
        if control.clear:
            result.overflow.next = False
        else:
            result.overflow.next = result.overflow != overflow_rises

    head_index = wrapping_counter(clk, reset, word.ending, control.index, design.inputs, first=1)
    bounds = at_most(weight.address, design.inputs, exists)
    blocks = [named("index", head_index), named("address", bounds)]
    if design.no_bias:
        blocks.append(protect_bias)
    return blocks, status, admit, transfer, launch, step, flags
