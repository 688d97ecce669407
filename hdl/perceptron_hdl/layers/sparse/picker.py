"""The picker, which turns a sample's inputs of 0 or 1 into the positions of those that are 1."""

from __future__ import annotations

from myhdl import always, always_comb, block

from perceptron_model.design import Design

from ...ports import SamplePort
from ...wires import Block, Wire, bit, constant, counter, like, module, named


class ActiveRows:
    """The signals that name the rows of weights a sample needs: one for each input that is 1, and
    then the bias.

    Ports:
        valid: A row is offered.
        ready: It is taken.
        row: An association unit, counted from 0.
        bias: The bias stands in for that row, and ends the sample.
        first: No beat of a sample has been taken yet.
        admits: A beat may be taken.
    """

    def __init__(self, design: Design) -> None:
        self.valid, self.ready, self.admits = bit(), bit(), bit()
        self.row, self.bias, self.first = counter(design.features), bit(), bit()


@module
def row_picker(
    clk: Wire, reset: Wire, sample: SamplePort, rows: ActiveRows, design: Design
) -> Block:
    """The picker takes a group of one-bit inputs (a beat), and gives out the position of each 1 in
    it, one per clock.

    Ports:
        sample.data: A bit for each association unit of the beat, 1 if it is on.
    Latency: a clock for each unit that is on, and one for a beat with none.
    """
    group = len(sample.data)
    last_start, step = design.features - group, group % design.features  # one beat takes no step
    waiting, less_one, others = (like(sample.data) for _ in range(3))
    start, next_start, lane = (like(rows.row) for _ in range(3))
    ended = bit()

    @always_comb
    def offer() -> None:
        rows.valid.next = waiting != 0 or ended
        rows.bias.next = waiting == 0
        rows.row.next = start + lane
        rows.first.next = next_start == 0 and not ended
        less_one.next = waiting - 1

    @always_comb
    def strike_lowest() -> None:
        # Taking 1 off flips the lowest 1 and the zeros below it, so the AND drops that 1.
        others.next = waiting & less_one

    @always_comb
    def admit() -> None:
        sample.ready.next = (
            rows.admits and not ended and (rows.bias or (others == 0 and rows.ready))
        )

    @always(clk.posedge)
    def hold() -> None:
        if reset:
            waiting.next = 0
            start.next = 0
            next_start.next = 0
            ended.next = False
        elif sample.valid and sample.ready:
            waiting.next = sample.data
            start.next = next_start
            if next_start == last_start:
                next_start.next = 0
                ended.next = True
            else:
                next_start.next = next_start + step
        elif rows.ready:
            waiting.next = others
            ended.next = ended and not rows.bias

    return offer, strike_lowest, admit, hold, named("lowest", _lowest_bit(waiting, lane))


@block
def _lowest_bit(word: Wire, place: Wire) -> Block:
    """A priority encoder finds the place of the lowest 1, or the top place if there is none."""
    top = len(word) - 1
    found = (place, *(like(place) for _ in range(top)))
    links = [named(f"from{n}", _unless_later(word, n, found[n + 1], found[n])) for n in range(top)]
    return *links, constant(found[top], top)


@block
def _unless_later(word: Wire, here: int, later: Wire, place: Wire) -> Block:
    """Each link of the priority encoder gives its own position if its bit is 1. Otherwise it passes
    on what the links for the higher bits found.
    """

    @always_comb
    def pick() -> None:
        if word[here]:
            place.next = here
        else:
            place.next = later

    return pick
