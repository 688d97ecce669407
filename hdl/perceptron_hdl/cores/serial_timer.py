"""The serial core's timer, which counts the clocks in which one weight passes the datapath."""

from __future__ import annotations

from myhdl import always, always_comb, block

from perceptron_model.design import Design

from ..adders import step_shape
from ..wires import Block, Wire, bit, copy, counter, like, module, named


def word_clocks(design: Design) -> int:
    """Return the clocks that the serial core spends on one weight, which are called a *word time*.

    It handles a bit per clock. First come the low bits of rate * x that a weight has no room for.
    Then come the bits of a score or of a corrected weight, whichever is wider.
    """
    shape = step_shape(design)
    return shape.shift + max(design.score_format.bits, shape.total_bits)


class WordTime:
    """The signals that show how far one weight has come through the serial datapath.

    A weight passes a bit per clock. The clocks that it takes are called a *word time*.

    Ports:
        busy: A word time is under way.
        clock: Counts the word time's clocks from 0.
        ending: This is the word time's last clock.
        shifting: The weight's own bits are passing.
        summing: The low bits of rate * x, which are dropped, have passed.
        in_score: The score's bits are passing.
    """

    def __init__(self, design: Design) -> None:
        self.busy, self.clock, self.ending = bit(), counter(word_clocks(design) + 1), bit()
        self.shifting, self.summing, self.in_score = bit(), bit(), bit()


@module
def word_timer(clk: Wire, reset: Wire, start: Wire, word: WordTime, design: Design) -> Block:
    """A timer counts out a *word time*, in which one weight passes the datapath, low bit first.

    Ports:
        start: A word time begins with the next clock.
    """
    shift, length = step_shape(design).shift, word_clocks(design)
    score_end, last_clock = shift + design.score_format.bits, length - 1
    clock_bits, toggles, resting = len(word.clock), like(word.clock), bit()

    @always_comb
    def ripple() -> None:
        # Plain gates: for so few bits, a carry chain would cost cells of its own.
        ones = True
        for place in range(clock_bits):
            toggles.next[place] = ones
            ones = ones and word.clock[place]

    @always(clk.posedge)
    def count() -> None:
        # Stored this way round, it drives flip-flops' resets directly.
        resting.next = reset or word.ending or (resting and not start)
        if resting:
            word.clock.next = 0
        else:
            word.clock.next = word.clock ^ toggles

    @always_comb
    def status() -> None:
        word.busy.next = not resting
        # Counting up from 0, the first value that has all of another's ones is that value.
        word.ending.next = not resting and word.clock & last_clock == last_clock

    weight_end = shift + design.weight_format.bits
    shifting = _window(clk, reset, start, word, word.shifting, shift, weight_end)
    if shift:
        summing = _window(clk, reset, start, word, word.summing, shift, length)
    else:
        summing = copy(word.busy, word.summing)
    if score_end < length:
        in_score = _window(clk, reset, start, word, word.in_score, shift, score_end)
    else:
        in_score = copy(word.summing, word.in_score)
    windows = named("shifting", shifting), named("summing", summing), named("in_score", in_score)
    return ripple, count, status, windows


@block
def _window(
    clk: Wire, reset: Wire, start: Wire, word: WordTime, out: Wire, first: int, end: int
) -> Block:
    """A flip-flop is high for some of the clocks that the serial core spends on each weight.

    Counting those clocks from 0, `out` is high from clock `first` to clock `end` - 1.
    """
    opens_after, closes_after = first - 1, end - 1
    opens = bit() if first else start

    @always_comb
    def opening() -> None:
        opens.next = word.busy and word.clock == opens_after

    @always(clk.posedge)
    def window() -> None:
        if reset:
            out.next = False
        else:
            out.next = opens or (out and word.clock & closes_after != closes_after)

    return (opening, window) if first else window
