"""The Mark I's retina and association units: the fixed layer ahead of the learning one."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from myhdl import always, always_comb, block, modbv

from perceptron_model.design import Design
from perceptron_model.formats import signed_bits
from perceptron_model.mark1.plugboard import Plugboard

from ..conversion.memories import ram
from ..ports import SamplePort, WeightPort
from ..wires import (
    Block,
    Wire,
    add,
    bit,
    constant,
    counter,
    field,
    join,
    like,
    module,
    named,
    rom,
    signed,
    tree,
    unsigned,
)


def clocks_per_unit(design: Design) -> int:
    assert design.plugboard
    return -(-design.plugboard.connections // design.taps)


def _wiring(board: Plugboard, group: int, taps: int) -> list[int]:
    """The ROM: for each clock, a connection for each tap of each unit in the group, side by side.

    A connection is a cell from 0, and above it a bit that inhibits. Cell `cells` is no cell.
    """
    cell_bits, words = board.cells.bit_length(), []
    for first, turn in product(
        range(0, len(board.units), group), range(0, board.connections, taps)
    ):
        word = 0
        for n, (lane, tap) in enumerate(product(range(group), range(taps))):
            unit = board.units[first + lane]
            cell = unit[turn + tap] if turn + tap < len(unit) else board.cells + 1
            word |= ((cell < 0) << cell_bits | abs(cell) - 1) << n * (cell_bits + 1)
        words.append(word)
    return words


@module
def retina_tap(
    clk: Wire,
    take: Wire,
    photocell: Wire,
    pixel: Wire,
    move: Wire,
    connection: Wire,
    vote: Wire,
    design: Design,
) -> Block:
    """Follows a connection per clock, through its own copy of the retina, to a vote.

    Ports:
        take: A pixel of the picture is stored.
        photocell: Which pixel it is.
        pixel: 1 if it is lit.
        move: The pipeline moves on.
        connection: A photocell, or {design.inputs} for none, and above it a bit that inhibits.
        vote: A clock later: 1 or -1 if that photocell is lit, and else 0.
    """
    cell_bits, no_cell = len(photocell), design.inputs
    source, light = like(photocell), unsigned(1)
    if_lit = like(vote)

    @always_comb
    def address() -> None:
        source.next = connection[cell_bits:]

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

    retina = ram(clk, take, photocell, pixel, move, source, light, design.inputs + 1)
    return address, named("retina", retina), follow, count


@block
def picture_gate(
    clk: Wire,
    sample: SamplePort,
    weight: WeightPort,
    out: SamplePort,
    out_weight: WeightPort,
    between: Wire,
    midway: Wire,
    take: Wire,
) -> Block:
    """Weight requests pass only between pictures, and a picture starts only if none is waiting."""

    @always_comb
    def admit() -> None:
        # A picture starts only when the core is ready, so it never blocks a weight request.
        sample.ready.next = midway or (between and out.ready and not weight.valid)
        out_weight.valid.next = between and weight.valid
        weight.ready.next = between and out_weight.ready

    @always_comb
    def transfer() -> None:
        take.next = sample.valid and sample.ready

    @always(clk.posedge)
    def first_beat() -> None:
        if between:
            out.target.next = sample.target
            out.learn.next = sample.learn

    return admit, transfer, first_beat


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
    """Takes a picture, a photocell per beat, and passes on association units, a group per beat.

    Weight requests pass only between pictures, and their other signals go past this layer.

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
    cells, turns, group = board.cells, clocks_per_unit(design), len(out.data)
    steps = len(board.units) // group * turns
    last_cell, last_turn, last_step = cells - 1, turns - 1, steps - 1
    taps = min(design.taps, board.connections)

    photocell, step, turn = counter(cells + 1), counter(steps), counter(turns)
    running, between, midway, take, move, follow = (bit() for _ in range(6))
    valid1, valid2, last1, last2 = bit(), bit(), bit(), bit()
    answers = tuple(bit() for _ in range(group))

    @always_comb
    def status() -> None:
        move.next = out.ready or not out.valid
        # While no unit is under way, the taps rest, which saves power and a simulator's time.
        follow.next = (out.ready or not out.valid) and (running or valid1 or valid2)
        midway.next = photocell != 0
        between.next = photocell == 0 and not (running or valid1 or valid2 or out.valid)

    @always(clk.posedge)
    def count_up() -> None:
        if reset:
            photocell.next = 0
            step.next = 0
            turn.next = 0
            running.next = False
        elif take:
            if photocell == last_cell:
                photocell.next = 0
                running.next = True
            else:
                photocell.next = photocell + 1
        elif running and move:
            # `step` counts the connections of all units, and `turn` those of one group.
            if turn == last_turn:
                turn.next = 0
            else:
                turn.next = turn + 1
            if step == last_step:
                step.next = 0
                running.next = False
            else:
                step.next = step + 1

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

    bits, counters = len(photocell) + 1, []
    connections = unsigned(group * taps * bits)
    for lane in range(group):
        name = f"lane{lane}_" * (group > 1)
        votes = tuple(signed(signed_bits(0, 2 * turns * taps + 1)) for _ in range(taps))
        for n in range(taps):
            place = connections, (lane * taps + n) * bits
            tap = _wired_tap(clk, take, photocell, sample.data, follow, *place, votes[n], design)
            counters.append(named(f"{name}tap{n}", tap))
        counting = _count_votes(clk, follow, valid2, last2, votes, board.threshold, answers[lane])
        counters.append(named(f"{name}count", counting))
    return (
        named("", picture_gate(clk, sample, weight, out, out_weight, between, midway, take)),
        *(status, count_up, stages),
        named("plugboard", rom(clk, follow, step, connections, _wiring(board, group, taps))),
        *counters,
        named("answers", join(answers, out.data)),
    )


@block
def _wired_tap(
    clk: Wire,
    take: Wire,
    photocell: Wire,
    pixel: Wire,
    move: Wire,
    connections: Wire,
    low: int,
    vote: Wire,
    design: Design,
) -> Block:
    """A tap that follows its own part of the ROM's word."""
    connection = unsigned(len(photocell) + 1)
    tap = retina_tap(clk, take, photocell, pixel, move, connection, vote, design)
    return named("wire", field(connections, low, len(connection), connection)), named("cell", tap)


@block
def _count_votes(
    clk: Wire, move: Wire, valid: Wire, last: Wire, votes: Sequence[Wire], threshold: int, on: Wire
) -> Block:
    """A tally starts at minus the threshold, so its sign gives the unit's answer."""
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
