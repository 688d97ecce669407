"""The Mark I's retina and association units: the fixed layer ahead of the learning one."""

from __future__ import annotations

from myhdl import always, always_comb, block

from perceptron_model.design import Design
from perceptron_model.formats import signed_bits
from perceptron_model.mark1.plugboard import Plugboard

from ..conversion.marks import no_rw_check
from ..ports import SamplePort, WeightPort
from ..wires import Block, Wire, add, bit, counter, like, named, rom, signed, tree, unsigned


def clocks_per_unit(design: Design) -> int:
    assert design.plugboard
    return -(-design.plugboard.connections // design.taps)


def _wiring(board: Plugboard, tap: int, taps: int) -> list[int]:
    """One tap's ROM: a cell from 0, and above it a bit that inhibits. Cell `cells` is no cell."""
    words = []
    for unit in board.units:
        for place in range(tap, -(-board.connections // taps) * taps, taps):
            cell = unit[place] if place < len(unit) else board.cells + 1
            words.append((cell < 0) << board.cells.bit_length() | abs(cell) - 1)
    return words


@block
def _tap(
    clk: Wire,
    sample: SamplePort,
    cell: Wire,
    move: Wire,
    step: Wire,
    vote: Wire,
    words: list[int],
    cells: int,
) -> Block:
    """Follows a connection per clock, through its own copy of the retina, to a vote of ±1 or 0."""
    cell_bits = len(cell)
    retina = [unsigned(1) for _ in range(cells + 1)]
    connection, light = unsigned(cell_bits + 1), unsigned(1)
    wired, inhibits = bit(), bit()

    @always(clk.posedge)
    def look() -> None:
        if sample.valid and sample.ready:
            retina[cell].next = sample.data
        if move:
            light.next = retina[connection[cell_bits:]]
            wired.next = connection[cell_bits:] != cells
            inhibits.next = connection[cell_bits]

    @always_comb
    def count() -> None:
        vote.next = 0
        if wired and light != 0:
            if inhibits:
                vote.next = -1
            else:
                vote.next = 1

    return (
        named("plugboard", rom(clk, move, step, connection, words)),
        no_rw_check(retina),
        look,
        count,
    )


@block
def association_layer(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    weight: WeightPort,
    out: SamplePort,
    out_weight: WeightPort,
    design: Design,
) -> Block:
    """Takes a picture, a photocell per beat, and passes on an association unit per beat.

    Ports: `sample` and `out` are sample streams of one bit. Weight requests pass from `weight` to
    `out_weight` only between pictures; the two bundles share their other signals.
    Latency: a clock per photocell, then `clocks_per_unit` per association unit, and three more.
    Reset: one clock. The wiring is in ROM.
    """
    board = design.plugboard
    assert board
    cells, turns = board.cells, clocks_per_unit(design)
    steps, start = len(board.units) * turns, -board.threshold
    tally_bits = signed_bits(0, 2 * turns * design.taps + 1)

    cell, step, turn = counter(cells + 1), counter(steps), counter(turns)
    running, between, move = bit(), bit(), bit()
    valid1, valid2, last1, last2 = bit(), bit(), bit(), bit()
    votes = tuple(signed(tally_bits) for _ in range(design.taps))
    vote = signed(tally_bits)
    tally = like(vote)

    @always_comb
    def status() -> None:
        move.next = out.ready or not out.valid
        between.next = cell == 0 and not (running or valid1 or valid2 or out.valid)

    @always_comb
    def admit() -> None:
        sample.ready.next = cell != 0 or (between and out.ready and not weight.valid)
        out_weight.valid.next = between and weight.valid
        weight.ready.next = between and out_weight.ready

    @always(clk.posedge)
    def sequence() -> None:
        if between:
            out.target.next = sample.target
            out.learn.next = sample.learn
        if sample.valid and sample.ready:
            if cell == cells - 1:
                cell.next = 0
                running.next = True
            else:
                cell.next = cell + 1
        if move:
            valid1.next = running
            valid2.next = valid1
            last1.next = turn == turns - 1
            last2.next = last1
            out.valid.next = valid2 and last2
            if running:
                if turn == turns - 1:
                    turn.next = 0
                else:
                    turn.next = turn + 1
                if step == steps - 1:
                    step.next = 0
                    running.next = False
                else:
                    step.next = step + 1
            if valid2 and not last2:
                tally.next = tally + vote
            else:
                tally.next = start
            if valid2 and tally + vote >= 0:
                out.data.next = 1
            else:
                out.data.next = 0
        if reset:
            cell.next = 0
            step.next = 0
            turn.next = 0
            running.next = False
            valid1.next = False
            valid2.next = False
            out.valid.next = False

    taps = [
        named(
            f"tap{n}",
            _tap(clk, sample, cell, move, step, votes[n], _wiring(board, n, design.taps), cells),
        )
        for n in range(design.taps)
    ]
    return *taps, named("votes", tree(add, votes, vote)), status, admit, sequence
