"""The serial core: the weights circle in one shift register, a bit per clock."""

from __future__ import annotations

from myhdl import always, always_comb, block

from perceptron_model.design import Design

from ..checks import check_ports, design_for
from ..ports import ResultPort, SamplePort, WeightPort
from ..score_unit import input_lane
from ..update_unit import step_shape
from ..wires import Block, Wire, at_most, bit, copy, flag, like, named, signed
from .serial_datapath import Lap, lap_clocks, serial_datapath


def clocks_per_sample(design: Design) -> int:
    """A lap per weight to score and, after a mistake, another to correct."""
    return 2 * (design.inputs + 1) * (lap_clocks(design) + 1) + 3


@block
def _window(
    clk: Wire, reset: Wire, start: Wire, lap: Lap, out: Wire, first: int, end: int
) -> Block:
    """High from clock `first` of a lap up to clock `end`."""
    at_once, opening, last = first == 0, max(first - 1, 0), end - 1

    @always(clk.posedge)
    def hold() -> None:
        if reset or (out and lap.clock & last == last):
            out.next = False
        elif (at_once and start) or (not at_once and lap.busy and lap.clock == opening):
            out.next = True

    return hold


@block
def _timer(clk: Wire, reset: Wire, start: Wire, lap: Lap, design: Design) -> Block:
    """Runs a lap after each `start`."""
    shift, length = step_shape(design)[1], lap_clocks(design)
    score_end, last = shift + design.score_format.bits, length - 1

    bits, toggles, resting = len(lap.clock), like(lap.clock), bit()

    @always_comb
    def ripple() -> None:
        # Plain gates: for so few bits, a carry chain would cost cells of its own.
        ones = True
        for place in range(bits):
            toggles.next[place] = ones
            ones = ones and lap.clock[place] == 1

    @always(clk.posedge)
    def count() -> None:
        resting.next = reset or lap.ending or (resting and not start)
        if resting:
            lap.clock.next = 0
        else:
            lap.clock.next = lap.clock ^ toggles

    @always_comb
    def invert() -> None:
        lap.busy.next = not resting  # stored this way round, it drives flip-flops' resets directly
        # Counting up from 0, the first value that has all of another's ones is that value.
        lap.ending.next = not resting and lap.clock & last == last

    shifting, summing, in_score = lap.shifting, lap.summing, lap.in_score
    timing = clk, reset, start, lap
    word = _window(*timing, shifting, shift, shift + design.weight_format.bits)
    total = _window(*timing, summing, shift, length) if shift else copy(lap.busy, summing)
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

    In a lap, about as many clocks as the score has bits, one weight passes through the datapath. A
    sample takes a lap for each of w1 ... wn and then w0, and a mistake takes a second such round.

    Ports: those of `ports.py`; a beat is one input.
    Latency: see `clocks_per_sample`. A load or read waits until its weight is at the head of the
    ring, so those in address order take a lap each. A read is answered one clock after it is taken.
    Reset: one clock; the weights become zero.
    """
    design = design_for("serial", design)
    check_ports(sample, result, weight, design)
    count = design.inputs
    sign, zero_is_positive = len(result.score) - 1, design.tie == "positive"
    lap, index, x = Lap(design), like(weight.address), signed(design.operand_bits)
    learn, seen, positive, mistake = bit(), bit(), bit(), bit()
    idle, home, exists, found, decide, finish, start = (bit() for _ in range(7))

    @always_comb
    def status() -> None:
        idle.next = not (lap.busy or lap.scoring or lap.updating or result.valid)
        home.next = index == 1
        lap.is_bias.next = index == 0
        found.next = weight.address == index
        lap.clear.next = reset or (result.valid and result.ready)
        lap.turn.next = lap.updating and not lap.busy
        positive.next = not result.score[sign] and (zero_is_positive or seen)

    @always_comb
    def admit() -> None:
        weight.ready.next = idle and (found or not exists)
        sample.ready.next = (idle and home and not weight.valid) or (
            lap.scoring and not (lap.busy or home or lap.is_bias)
        )
        lap.load.next = idle and found and weight.valid and weight.write
        decide.next = lap.scoring and home and not lap.busy
        finish.next = lap.turn and home and result.corrected
        mistake.next = (lap.target and not positive) or not (lap.target or result.score[sign])

    @always_comb
    def transfer() -> None:
        lap.take.next = sample.valid and sample.ready

    @always_comb
    def launch() -> None:
        # When idle, the ring turns toward the weight that is asked for, or else toward w1.
        start.next = (
            lap.take
            or (lap.turn and not finish)
            or (lap.scoring and lap.is_bias and not lap.busy)
            or (idle and ((weight.valid and not weight.ready) or not (weight.valid or home)))
        )

    @always(clk.posedge)
    def advance() -> None:
        if reset:
            index.next = 1
        elif lap.ending:
            if index == count:
                index.next = 0
            else:
                index.next = index + 1

    @always(clk.posedge)
    def rounds() -> None:
        weight.done.next = weight.valid and weight.ready and not (weight.write or reset)
        if idle:
            lap.target.next = sample.target
            learn.next = sample.learn
        if lap.clear:
            lap.scoring.next = False
            lap.updating.next = False
            result.valid.next = False
            result.corrected.next = False
            result.overflow.next = False
        else:
            lap.scoring.next = lap.take or (lap.scoring and not decide)
            lap.updating.next = (decide and learn and mistake) or (lap.updating and not finish)
            result.valid.next = result.valid or finish or (decide and not (learn and mistake))
            result.corrected.next = result.corrected or lap.updating
            result.overflow.next = result.overflow or (lap.turn and seen)

    path = serial_datapath(
        clk, reset, lap, x, weight.data, weight.value, result.score, seen, design
    )
    return (
        named("input", input_lane(sample.data, 0, x, design)),
        named("timer", _timer(clk, reset, start, lap, design)),
        named("path", path),
        named("prediction", flag(clk, lap.clear, decide, positive, result.prediction)),
        named("bounds", at_most(weight.address, count, exists)),
        *(status, admit, transfer, launch, advance, rounds),
    )
