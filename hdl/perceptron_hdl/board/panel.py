"""The front panel, with which a person teaches the perceptron by switches and two buttons."""

from __future__ import annotations

from myhdl import always, always_comb, block

from perceptron_model.design import Design

from ..ports import ResultPort, SamplePort
from ..trainer import Counters
from ..wires import Block, Wire, bit, constant, counter, like, module, named, unsigned
from .link.uart import synchroniser

DEBOUNCE_SECONDS = 0.008
"""A contact counts once it has been steady for this long. So a press of 10 ms always counts."""
NEITHER, POSITIVE, NEGATIVE, BOTH = range(4)
"""The values of `Panel.buttons`, which say which buttons are down."""


class Panel:
    """The switches, buttons and lamps of a front panel. All are active high.

    Ports:
        switches: The inputs, the first in the low bits.
        buttons: Bit 0 teaches the inputs as positive, and bit 1 as negative.
        answer: The inputs' class is the positive one.
        corrected: The last lesson was a correction.
    """

    def __init__(self, design: Design) -> None:
        self.switches, self.buttons = unsigned(design.sample_bits), unsigned(2)
        self.answer, self.corrected = bit(), bit()


@module
def debouncer(
    clk: Wire, reset: Wire, pins: Wire, levels: Wire, steady: Wire, clock_hz: int
) -> Block:
    """A debouncer synchronises the pins of some contacts, and says when they have stopped bouncing.

    Ports:
        pins: May change at any time.
        levels: The same, three clocks later.
        steady: None of the levels has changed for 8 ms.
    """
    last = round(clock_hz * DEBOUNCE_SECONDS)
    latest, held = like(pins), counter(last + 1)

    @always(clk.posedge)
    def follow() -> None:
        levels.next = latest
        if reset or latest != levels:
            held.next = 0
        elif not steady:
            held.next = held + 1

    @always_comb
    def tell() -> None:
        steady.next = held == last

    return named("pins", synchroniser(clk, pins, latest)), follow, tell


@block
def teach_buttons(
    clk: Wire, reset: Wire, pins: Wire, taken: Wire, lesson: Wire, target: Wire, clock_hz: int
) -> Block:
    """A press of one button alone raises `lesson` until it is taken. `target` is its class."""
    levels, down, steady = like(pins), like(pins), bit()

    @always(clk.posedge)
    def notice() -> None:
        if taken:
            lesson.next = False
        if steady:
            down.next = levels
            # When two buttons are let go, one of them is alone for a moment. That is no press.
            if levels != down and down != BOTH and (levels == POSITIVE or levels == NEGATIVE):
                lesson.next = True
                target.next = levels == POSITIVE
        if reset:
            down.next = NEITHER
            lesson.next = False
            target.next = False

    return named("", debouncer(clk, reset, pins, levels, steady, clock_hz)), notice


@module
def front_panel(
    clk: Wire,
    reset: Wire,
    panel: Panel,
    go: Wire,
    busy: Wire,
    sample: SamplePort,
    result: ResultPort,
    design: Design,
    learns: bool,
    clock_hz: int,
) -> Block:
    """The front panel presents its switches to the perceptron again and again, and shows the class.

    After a press of a button, one of those samples is a lesson. A panel that only predicts has no
    buttons, and follows its inputs at once, as they need not be switches.

    Ports:
        go: Start a sample, unless `busy`.
        busy: High from a sample's start until its result is shown.
    """
    beat_bits, last_beat = design.beat_bits, design.beats - 1
    switches, unsent, beat = like(panel.switches), like(panel.switches), counter(design.beats)
    steady, start, lesson, target = bit(), bit(), bit(), bit()

    @always_comb
    def offer() -> None:
        start.next = go and steady and not busy
        result.ready.next = busy
        sample.data.next = unsent[beat_bits:]

    @always(clk.posedge)
    def present() -> None:
        if start:
            busy.next = True
            sample.valid.next = True
            sample.learn.next = lesson
            sample.target.next = target
            unsent.next = switches
            beat.next = 0
        elif sample.valid:
            if sample.ready:
                sample.valid.next = beat != last_beat
                unsent.next = unsent >> beat_bits
                beat.next = beat + 1
        elif busy and result.valid:
            busy.next = False
            panel.answer.next = result.prediction
            if learns and sample.learn:
                panel.corrected.next = result.corrected
        if reset:
            busy.next = False
            sample.valid.next = False
            panel.answer.next = False
            panel.corrected.next = False

    if not learns:
        inputs = named("inputs", synchroniser(clk, panel.switches, switches))
        return inputs, constant(steady, 1), constant(lesson, 0), constant(target, 0), offer, present
    return (
        named("switches", debouncer(clk, reset, panel.switches, switches, steady, clock_hz)),
        named("buttons", teach_buttons(clk, reset, panel.buttons, start, lesson, target, clock_hz)),
        offer,
        present,
    )


@block
def lesson_counters(
    clk: Wire, reset: Wire, sample: SamplePort, result: ResultPort, counters: Counters
) -> Block:
    """Two counters keep the number of lessons and of corrections, for a host to ask for."""

    @always(clk.posedge)
    def count() -> None:
        if reset:
            counters.passes.next = 0
            counters.corrections.next = 0
        elif result.valid and result.ready and sample.learn:
            counters.passes.next = counters.passes + 1
            if result.corrected:
                counters.corrections.next = counters.corrections + 1

    return count, constant(counters.converged, False)
