"""The fixed first layer of Rosenblatt's Mark I perceptron, which turns a picture into features.

The *retina* stores the picture, a *photocell* for each pixel. Each *association unit* is wired to a
few photocells, which vote for or against it when lit. The unit is on if the votes reach a
threshold. The layer that learns takes these units as its inputs.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import product

from myhdl import always, always_comb, block, modbv

from perceptron_model.design import Design
from perceptron_model.formats import signed_bits
from perceptron_model.mark1.plugboard import Plugboard

from ..ports import SamplePort, WeightPort
from ..wires import (
    Block,
    Wire,
    add,
    bit,
    both,
    constant,
    counter,
    field,
    join,
    like,
    module,
    named,
    ram,
    rom,
    signed,
    split,
    tree,
    unsigned,
    wrapping_counter,
)


def clocks_per_unit(design: Design) -> int:
    """Return the clocks that one association unit (a fixed feature) takes to read all of its
    pixels.
    """
    assert design.plugboard
    return math.ceil(design.plugboard.connections / design.taps)


def _wiring(board: Plugboard, group: int, taps: int) -> list[int]:
    """Return the words of the ROM that says which pixels each association unit is wired to.

    One word is read per clock. It has `taps` connections for each of `group` units, side by side. A
    connection is a pixel's number, from 0, and above it a bit that is 1 if the pixel votes against
    the unit. The number after the last pixel means no connection.
    """
    cell_bits, words = board.cells.bit_length(), []
    for first in range(0, len(board.units), group):
        for turn in range(0, board.connections, taps):
            word = 0
            for n, (lane, tap) in enumerate(product(range(group), range(taps))):
                unit = board.units[first + lane]  # its cells count from 1, negative if they inhibit
                cell = unit[turn + tap] if turn + tap < len(unit) else board.cells + 1
                connection = (int(cell < 0) << cell_bits) | (abs(cell) - 1)
                word |= connection << (n * (cell_bits + 1))
            words.append(word)
    return words


class Picture:
    """The signals that show how much of a picture has arrived, pixel by pixel.

    Ports:
        take: A pixel of the picture is taken.
        photocell: Which pixel it is.
        midway: The picture has begun, and its next pixel can be taken.
        between: No picture is under way.
    """

    def __init__(self, photocells: int) -> None:
        self.take, self.photocell = bit(), counter(photocells)
        self.midway, self.between = bit(), bit()


@module
def retina_tap(
    clk: Wire,
    picture: Picture,
    pixel: Wire,
    move: Wire,
    connection: Wire,
    vote: Wire,
    design: Design,
) -> Block:
    """A tap looks up one pixel on each clock, in its own copy of the picture. A lit pixel gives a
    vote for or against the association unit (a fixed feature) that is wired to it.

    Ports:
        pixel: 1 if the pixel that is taken is lit.
        move: The pipeline moves on.
        connection: A photocell, or {design.inputs} for none, and above it a bit that inhibits.
        vote: A clock later: 1 or -1 if that photocell is lit, and else 0.
    """
    cell_bits, no_cell = len(picture.photocell), design.inputs
    source, light, if_lit = like(picture.photocell), unsigned(1), like(vote)

    @always(clk.posedge)
    def follow() -> None:
        if move:
            if source == no_cell:
                if_lit.next = 0
            elif connection[cell_bits]:
                if_lit.next = -1
            else:
                if_lit.next = 1

    @always_comb
    def count() -> None:
        vote.next = if_lit if light != 0 else 0

    retina = ram(clk, picture.take, picture.photocell, pixel, move, source, light, no_cell + 1)
    return field(connection, 0, cell_bits, source), named("retina", retina), follow, count


@block
def picture_gate(
    clk: Wire,
    sample: SamplePort,
    weight: WeightPort,
    out: SamplePort,
    out_weight: WeightPort,
    picture: Picture,
) -> Block:
    """A gate makes loads and reads of weights wait while a picture is being processed. Once it is
    done, a waiting load or read goes before the next picture.
    """

    @always_comb
    def admit() -> None:
        # A picture starts only when the core is ready, so it never blocks a weight request.
        sample.ready.next = picture.midway or (picture.between and out.ready and not weight.valid)
        out_weight.valid.next = picture.between and weight.valid
        weight.ready.next = picture.between and out_weight.ready

    @always(clk.posedge)
    def first_beat() -> None:
        if picture.between:
            out.target.next = sample.target
            out.learn.next = sample.learn

    return admit, both(sample.valid, sample.ready, picture.take), first_beat


@module
def association_layer(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    weight: WeightPort,
    out: SamplePort,
    out_weight: WeightPort,
    design: Design,
) -> Block:
    """The association layer turns a picture into features of 0 or 1, for the core to learn from.

    Each feature comes from an *association unit*, which is wired to a few pixels (photocells). The
    picture comes in a pixel at a time, and the features go out a group at a time. Loads and reads
    of weights pass only between pictures. Only their handshake goes through this layer.

    Ports:
        sample.data: 1 if the photocell is lit.
        out.valid: A group's answers are offered to the core.
        out.ready: The core takes them.
        out.data: A bit for each unit of the group, 1 if its votes reach the threshold.
        out_weight.valid: The core is asked for a load or a read.
        out_weight.ready: The core takes the request.
    Latency: a clock per photocell, then for each group a clock per connection of a tap.
    Reset: one clock. The wiring is in ROM.
    """
    board = design.plugboard
    assert board
    turns, group = clocks_per_unit(design), len(out.data)
    steps, taps = len(board.units) // group * turns, min(design.taps, board.connections)
    last_cell, last_turn, last_step = board.cells - 1, turns - 1, steps - 1

    # `step` counts the clocks of all units, and `turn` those of one group.
    picture, step, turn = Picture(board.cells + 1), counter(steps), counter(turns)
    running, move, follow, advance = bit(), bit(), bit(), bit()
    valid1, valid2, last1, last2 = bit(), bit(), bit(), bit()
    answers = tuple(bit() for _ in range(group))

    @always_comb
    def status() -> None:
        move.next = out.ready or not out.valid
        # While no unit is under way, the taps rest, which saves power and a simulator's time.
        follow.next = (out.ready or not out.valid) and (running or valid1 or valid2)
        picture.midway.next = picture.photocell != 0
        picture.between.next = not (
            picture.photocell != 0 or running or valid1 or valid2 or out.valid
        )

    @always(clk.posedge)
    def run() -> None:
        if reset or (advance and step == last_step):
            running.next = False
        elif picture.take and picture.photocell == last_cell:
            running.next = True

    @always(clk.posedge)
    def stages() -> None:
        # Stage 1 has a connection, and stage 2 its vote.
        if reset:
            valid1.next = False
            valid2.next = False
            out.valid.next = False
        elif move:
            valid1.next = running
            valid2.next = valid1
            out.valid.next = valid2 and last2
            last1.next = turn == last_turn
            last2.next = last1

    # A word of the ROM has a connection for each tap of each unit in the group.
    links = tuple(unsigned(len(picture.photocell) + 1) for _ in range(group * taps))
    connections = unsigned(sum(map(len, links)))
    blocks = [
        named("", picture_gate(clk, sample, weight, out, out_weight, picture)),
        both(running, move, advance),
        named("cells", wrapping_counter(clk, reset, picture.take, picture.photocell, last_cell)),
        named("steps", wrapping_counter(clk, reset, advance, step, last_step)),
        named("turns", wrapping_counter(clk, reset, advance, turn, last_turn)),
        named("plugboard", rom(clk, follow, step, connections, _wiring(board, group, taps))),
        named("links", split(connections, links)),
    ]
    for lane in range(group):
        votes = tuple(signed(signed_bits(0, 2 * turns * taps + 1)) for _ in range(taps))
        for n in range(taps):
            number = lane * taps + n
            tap = retina_tap(clk, picture, sample.data, follow, links[number], votes[n], design)
            blocks.append(named(f"tap{number}", tap))
        counting = _count_votes(clk, follow, valid2, last2, votes, board.threshold, answers[lane])
        blocks.append(named(f"unit{lane}", counting))
    return status, run, stages, blocks, named("answers", join(answers, out.data))


@block
def _count_votes(
    clk: Wire, move: Wire, valid: Wire, last: Wire, votes: Sequence[Wire], threshold: int, on: Wire
) -> Block:
    """A counter adds up the votes of an association unit's pixels. It starts at minus the
    threshold, so the unit is on if the total is not negative.
    """
    vote, tally, empty_tally = (like(votes[0]) for _ in range(3))
    low, high = vote.min, vote.max

    @always(clk.posedge)
    def count() -> None:
        total = modbv(0, min=low, max=high)
        if move:
            total[:] = tally + vote
            if valid and not last:
                tally.next = total
            else:
                tally.next = empty_tally
            on.next = valid and total >= 0

    return named("votes", tree(add, votes, vote)), constant(empty_tally, -threshold), count
