"""The serial core: the weights circle in one shift register, a bit per clock."""

from __future__ import annotations

from myhdl import always, always_comb, block, concat

from perceptron_model.design import Design

from ..checks import check_ports, design_for
from ..decision import decision, sign_decides
from ..ports import ResultPort, SamplePort, WeightPort
from ..score_unit import input_lane
from ..step_shape import step_shape
from ..wires import Block, Wire, at_most, bit, copy, flag, like, named, signed
from .serial_datapath import Control, serial_datapath, word_clocks


def clocks_per_sample(design: Design) -> int:
    """A word time per weight to score and, after a mistake, another to correct."""
    return 2 * (design.inputs + 1) * (word_clocks(design) + 1) + 3


def clocks_per_sweep(design: Design) -> int:
    """At worst the ring turns once to reach the bias, and once to be read."""
    return 2 * (design.inputs + 1) * (word_clocks(design) + 2)


@block
def _window(
    clk: Wire, reset: Wire, start: Wire, ctl: Control, out: Wire, first: int, end: int
) -> Block:
    """High from clock `first` of a word time up to clock `end`."""
    before, last = first - 1, end - 1
    opens = bit() if first else start

    @always_comb
    def wait() -> None:
        opens.next = ctl.busy and ctl.clock == before

    @always(clk.posedge)
    def hold() -> None:
        if reset or (out and ctl.clock & last == last):
            out.next = False
        elif opens:
            out.next = True

    return (wait, hold) if first else hold


@block
def _short_score(score: Wire, nonzero: Wire, short: Wire) -> Block:
    """Two bits that are below, at or above zero as the score is.

    The datapath has noted any 1 among the score's bits, so this saves a wide test for zero.
    """
    sign = len(score) - 1

    @always_comb
    def shorten() -> None:
        short.next = concat(score[sign], nonzero).signed()

    return shorten


@block
def _timer(clk: Wire, reset: Wire, start: Wire, ctl: Control, design: Design) -> Block:
    """Runs a word time after each `start`."""
    shift, length = step_shape(design).shift, word_clocks(design)
    score_end, last = shift + design.score_format.bits, length - 1

    bits, toggles, resting = len(ctl.clock), like(ctl.clock), bit()

    @always_comb
    def ripple() -> None:
        # Plain gates: for so few bits, a carry chain would cost cells of its own.
        ones = True
        for place in range(bits):
            toggles.next[place] = ones
            ones = ones and ctl.clock[place] == 1

    @always(clk.posedge)
    def count() -> None:
        resting.next = reset or ctl.ending or (resting and not start)
        if resting:
            ctl.clock.next = 0
        else:
            ctl.clock.next = ctl.clock ^ toggles

    @always_comb
    def invert() -> None:
        ctl.busy.next = not resting  # stored this way round, it drives flip-flops' resets directly
        # Counting up from 0, the first value that has all of another's ones is that value.
        ctl.ending.next = not resting and ctl.clock & last == last

    shifting, summing, in_score = ctl.shifting, ctl.summing, ctl.in_score
    timing = clk, reset, start, ctl
    word = _window(*timing, shifting, shift, shift + design.weight_format.bits)
    total = _window(*timing, summing, shift, length) if shift else copy(ctl.busy, summing)
    if score_end < length:
        score = _window(*timing, in_score, shift, score_end)
    else:
        score = copy(summing, in_score)
    windows = named("word", word), named("sum", total), named("score", score)
    return *windows, ripple, count, invert


@block
def serial_core(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    design: Design,
) -> Block:
    """The smallest perceptron: bit-serial, with adders only and no memory but flip-flops.

    In a *word time*, about as many clocks as the score has bits, one weight passes through the
    datapath. A sample takes one for each of w1 ... wn and then w0, and a mistake as many again.

    Ports: those of `ports.py`; a beat is one input.
    Latency: see `clocks_per_sample`. A load or read waits until its weight is at the head of the
    ring, so those in address order take a word time each. A read is answered one clock after it is
    taken.
    Reset: one clock; the weights become zero.
    """
    design = design_for("serial", design)
    check_ports(sample, result, weight, design)
    count = design.inputs
    ctl, index, x = Control(design), like(weight.address), signed(design.operand_bits)
    learn, sticky, prediction, mistake = bit(), bit(), bit(), bit()
    idle, home, exists, found, decide, finish, start = (bit() for _ in range(7))

    load = bit() if design.no_bias else ctl.load

    @always_comb
    def protect_bias() -> None:
        ctl.load.next = load and not ctl.is_bias

    @always_comb
    def status() -> None:
        idle.next = not (ctl.busy or ctl.scoring or ctl.updating)
        home.next = index == 1
        ctl.is_bias.next = index == 0
        found.next = weight.address == index
        ctl.clear.next = reset or (result.valid and result.ready)
        ctl.rotate.next = ctl.updating and not ctl.busy

    @always_comb
    def admit() -> None:
        weight.ready.next = idle and (found or not exists)
        sample.ready.next = (idle and home and not (weight.valid or result.valid)) or (
            ctl.scoring and not (ctl.busy or home or ctl.is_bias)
        )
        load.next = idle and found and weight.valid and weight.write
        decide.next = ctl.scoring and home and not ctl.busy
        finish.next = ctl.rotate and home and result.corrected

    @always_comb
    def transfer() -> None:
        ctl.take.next = sample.valid and sample.ready

    @always_comb
    def launch() -> None:
        # When idle, the ring turns toward the weight that is asked for, or else toward w1.
        start.next = (
            ctl.take
            or (ctl.rotate and not finish)
            or (ctl.scoring and ctl.is_bias and not ctl.busy)
            or (idle and ((weight.valid and not weight.ready) or not (weight.valid or home)))
        )

    @always(clk.posedge)
    def advance() -> None:
        if reset:
            index.next = 1
        elif ctl.ending:
            if index == count:
                index.next = 0
            else:
                index.next = index + 1

    @always(clk.posedge)
    def sequence() -> None:
        weight.done.next = weight.valid and weight.ready and not (weight.write or reset)
        existed.next = exists
        if idle:
            ctl.target.next = sample.target
            learn.next = sample.learn
        if ctl.clear:
            ctl.scoring.next = False
            ctl.updating.next = False
            result.valid.next = False
            result.corrected.next = False
            result.overflow.next = False
        else:
            ctl.scoring.next = ctl.take or (ctl.scoring and not decide)
            ctl.updating.next = (decide and learn and mistake) or (ctl.updating and not finish)
            result.valid.next = result.valid or finish or (decide and not (learn and mistake))
            result.corrected.next = result.corrected or ctl.updating
            result.overflow.next = result.overflow or (ctl.rotate and sticky)

    head, existed = like(weight.value), bit()

    @always_comb
    def answer() -> None:
        if existed:
            weight.value.next = head
        else:
            weight.value.next = 0

    path = serial_datapath(clk, reset, ctl, x, weight.data, head, result.score, sticky, design)
    if sign_decides(design):
        judged = signed(2)
        shorten = [named("short", _short_score(result.score, sticky, judged))]
    else:
        judged, shorten = result.score, []
    return (
        *shorten,
        named("decision", decision(judged, ctl.target, prediction, mistake, design)),
        named("input", input_lane(sample.data, 0, x, design)),
        named("timer", _timer(clk, reset, start, ctl, design)),
        named("path", path),
        named("prediction", flag(clk, ctl.clear, decide, prediction, result.prediction)),
        named("bounds", at_most(weight.address, count, exists)),
        *(status, admit, transfer, launch, advance, sequence, answer),
        protect_bias if design.no_bias else [],
    )
