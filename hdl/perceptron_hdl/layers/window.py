"""The window layer, which computes a picture's features by sliding a few patterns across it.

It replaces `association.py` when the features (association units) are the same patterns at many
places. The picture then need not be stored whole, nor the wiring listed in a ROM.
"""

from __future__ import annotations

from myhdl import always, always_comb, block, concat

from perceptron_model.design import Design
from perceptron_model.formats import signed_bits

from ..ports import SamplePort, WeightPort
from ..wires import (
    Block,
    Wire,
    add,
    at_least,
    bit,
    discard,
    join,
    like,
    module,
    named,
    rom,
    signed,
    tree,
    unsigned,
    wrapping_counter,
)
from .association import Picture, picture_gate


def completions(design: Design) -> list[int] | None:
    """Return, for each position of the sliding window, the pixel (from 0) whose arrival completes
    it.

    Return None if the design cannot use a window. It can only if every group of association units
    (fixed features) is wired like the first, but shifted along the picture.
    """
    shifts = design.plugboard and design.plugboard.shifts(design.units_at_once)
    if not shifts or design.units_at_once == 1:
        return None
    return [design.inputs - 1 - shifts[-1] + shift for shift in shifts]


@module
def window_layer(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    weight: WeightPort,
    out: SamplePort,
    out_weight: WeightPort,
    design: Design,
) -> Block:
    """The window layer turns a picture into features, by sliding a few fixed patterns across it.

    The pixels (photocells) move through a shift register, the *window*. Each time that it holds a
    whole patch of the picture, every pattern is tested on that patch at once.

    Ports:
        sample.data: 1 if the photocell is lit.
        out.valid: The answers for one place on the retina are offered.
        out.ready: They are taken.
        out.data: A bit for each pattern, 1 if its votes reach the threshold.
        out_weight.valid: The core is asked for a load or a read.
        out_weight.ready: The core takes the request.
    Latency: a clock per photocell, and two more. Reset: one clock.
    """
    board, ends = design.plugboard, completions(design)
    assert board and ends
    patterns, last_cell = board.units[: design.units_at_once], board.cells - 1
    newest = ends[0] + 1  # the cell in bit 0 of the window, when the first group answers
    older = max(1, newest - min(abs(cell) for unit in patterns for cell in unit))
    window, picture, is_whole = unsigned(older + 1), Picture(board.cells), unsigned(1)
    answers, word = tuple(bit() for _ in patterns), like(out.data)
    move, taken = bit(), bit()

    @always_comb
    def status() -> None:
        move.next = out.ready or not out.valid
        picture.midway.next = picture.photocell != 0 and (out.ready or not out.valid)
        picture.between.next = picture.photocell == 0 and not (taken or out.valid)

    @always(clk.posedge)
    def slide() -> None:
        if picture.take:
            window.next = concat(window[older:], sample.data)
        if move:
            out.data.next = word

    @always(clk.posedge)
    def offer() -> None:
        if reset:
            taken.next = False
            out.valid.next = False
        elif move:
            taken.next = picture.take
            out.valid.next = taken and is_whole != 0

    blocks = [
        named(f"pattern{n}", _pattern(window, newest, unit, board.threshold, answers[n]))
        for n, unit in enumerate(patterns)
    ]
    whole = [int(cell in ends) for cell in range(board.cells)]
    blocks += [
        named("", picture_gate(clk, sample, weight, out, out_weight, picture)),
        named("cells", wrapping_counter(clk, reset, picture.take, picture.photocell, last_cell)),
        named("whole", rom(clk, picture.take, picture.photocell, is_whole, whole)),
        named("answers", join(answers, word)),
        named("oldest", discard(window)),
    ]
    return status, slide, offer, blocks


@block
def _pattern(window: Wire, newest: int, unit: tuple[int, ...], threshold: int, on: Wire) -> Block:
    """One feature is computed from a patch of the picture. Each lit pixel that it is wired to adds
    1 or -1, and the feature is on if the sum reaches the threshold.
    """
    votes = tuple(signed(signed_bits(-len(unit), len(unit))) for _ in unit)
    total = like(votes[0])
    counted = [
        named(f"vote{n}", _vote(window, newest - abs(cell), 1 if cell > 0 else -1, votes[n]))
        for n, cell in enumerate(unit)
    ]
    return *counted, named("sum", tree(add, votes, total)), at_least(total, threshold, on)


@block
def _vote(window: Wire, place: int, sign: int, vote: Wire) -> Block:
    """One pixel's term in a feature's sum is `sign` if the pixel is lit, and 0 if it is dark."""

    @always_comb
    def count() -> None:
        if window[place]:
            vote.next = sign
        else:
            vote.next = 0

    return count
