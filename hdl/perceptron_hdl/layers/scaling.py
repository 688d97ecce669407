"""The scaling layer, which turns raw readings into inputs with subtractors and shifts.

           ┌──────────┐    ┌───────┐    ┌───────┐    ┌──────┐
reading ──▶│ subtract ├───▶│ shift ├───▶│ round ├───▶│ clip ├──▶ input
           └────▲─────┘    └───▲───┘    └───────┘    └──────┘
             offset            k
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from myhdl import always_comb, block

from perceptron_model.design import Design
from perceptron_model.formats import BIPOLAR, Format, pack, signed_bits

from ..ports import SamplePort
from ..wires import (
    Block,
    Wire,
    add,
    at_least,
    bit,
    constant,
    copy,
    counter,
    field,
    join,
    like,
    module,
    named,
    register,
    rom,
    signed,
    split,
    unsigned,
)


def difference_bits(design: Design) -> int:
    """Return the width of a signed word that holds any reading, offset, or difference."""
    form = design.port_format
    largest = max(map(abs, design.raw_offsets))
    return signed_bits(form.low - largest, form.high + largest)


def right_shifts(design: Design) -> list[int]:
    """Return by how many bits each reading, less its offset, moves right to become a raw input.

    That is its k, plus the fraction bits that a reading has more than an input. It may be negative.
    """
    assert design.scaling
    if design.input_format == BIPOLAR:  # only the sign counts
        return [0] * design.inputs
    spare = design.port_format.fraction_bits - design.input_format.fraction_bits
    shifts = (int(math.log2(divisor)) + spare for divisor in design.scaling.divisors)
    # Any further to the left, all but 0 is clipped. Any further to the right, all rounds to 0.
    least, most = -design.input_format.bits, difference_bits(design)
    return [min(max(shift, least), most) for shift in shifts]


@module
def scaling_layer(
    clk: Wire, reset: Wire, sample: SamplePort, inputs: Wire, design: Design
) -> Block:
    """The scaling layer turns readings into inputs, with a scaler for each lane of a beat.

    Each column has its own offset and shift. They are constants if a sample is one beat. Otherwise
    a lane meets several columns in turn, and a ROM holds them.

    Ports:
        sample.data: The beat's readings ({design.port_format}), the first in the low bits.
        inputs: The inputs that they become ({design.input_format}).
    Latency: none; from readings to inputs it is combinational. Reset: back to the first beat.
    """
    # Each column shifts left by its own amount, and then all shift right by the same. So the bits
    # that are rounded off are always in the same place.
    shifts, form = right_shifts(design), design.port_format
    right = max(2, *shifts)
    columns = [(offset, right - s) for offset, s in zip(design.raw_offsets, shifts, strict=True)]
    most_left, bits = right - min(shifts), difference_bits(design)

    lanes = range(design.beat_inputs)
    readings, offsets = tuple(signed(bits) for _ in lanes), tuple(signed(bits) for _ in lanes)
    lefts = tuple(counter(most_left + 1) for _ in lanes)
    xs = tuple(unsigned(design.input_format.bits) for _ in lanes)
    if design.beats == 1:
        blocks = [constant(offsets[n], columns[n][0]) for n in lanes]
        blocks += [constant(lefts[n], columns[n][1]) for n in lanes]
    else:
        blocks = [named("columns", _column_rom(clk, reset, sample, offsets, lefts, columns))]
    for n in lanes:
        reading = field(sample.data, n * form.bits, form.bits, readings[n], form.signed)
        scaling = scaler(readings[n], offsets[n], lefts[n], xs[n], most_left, right, design)
        blocks += [named(f"reading{n}", reading), named(f"lane{n}", scaling)]
    return blocks, named("inputs", join(xs, inputs))


@block
def _column_rom(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    offsets: Sequence[Wire],
    lefts: Sequence[Wire],
    columns: Sequence[tuple[int, int]],
) -> Block:
    """A ROM gives each lane the offset and the left shift for the beat that is on offer. It fetches
    them one beat ahead, so that no beat has to wait.
    """
    lanes, offset_bits, left_bits = len(offsets), len(offsets[0]), len(lefts[0])
    words = []
    for first in range(0, len(columns), lanes):
        beat_offsets, beat_lefts = zip(*columns[first : first + lanes], strict=True)
        words.append(
            pack(beat_offsets, offset_bits) | pack(beat_lefts, left_bits) << lanes * offset_bits
        )
    last_beat, word = len(words) - 1, unsigned(lanes * (offset_bits + left_bits))
    beat, next_beat, fetch = counter(len(words)), counter(len(words)), bit()

    @always_comb
    def look_ahead() -> None:
        fetch.next = reset or (sample.valid and sample.ready)
        if reset or beat == last_beat:
            next_beat.next = 0
        else:
            next_beat.next = beat + 1

    return (
        look_ahead,
        named("beat", register(clk, next_beat, beat, fetch)),
        named("rom", rom(clk, fetch, next_beat, word, words)),
        named("parts", split(word, (*offsets, *lefts))),
    )


@module
def scaler(
    reading: Wire, offset: Wire, left: Wire, x: Wire, most_left: int, right: int, design: Design
) -> Block:
    """A scaler works out one input: x = (reading - offset) * 2**left / 2**{right}, in raw words.

    Ports:
        reading: A reading ({design.port_format}), as a signed word.
        offset: Its column's mean.
        left: Its column's shift.
        x: The input ({design.input_format}), rounded and clipped.
    Latency: none; it is combinational. Reset: none.
    """
    difference = like(reading)
    moved = signed(max(len(reading) + most_left, right + len(x) + 1))
    wide, rounded = like(moved), signed(len(moved) - right + 1)

    @always_comb
    def subtract() -> None:
        difference.next = reading - offset

    @always_comb
    def shift() -> None:
        moved.next = wide << left

    @always_comb
    def sign() -> None:
        # A bipolar input is +1 for a reading above the offset.
        x.next[0] = moved > 0

    blocks = subtract, copy(difference, wide), shift
    if design.input_format == BIPOLAR:
        return blocks, sign
    return (
        blocks,
        named("round", _round(moved, right, rounded)),
        named("clip", _clip(rounded, x, design.input_format)),
    )


@block
def _round(value: Wire, dropped: int, rounded: Wire) -> Block:
    """The low bits are dropped, and the rest is rounded to the nearest, with ties to even."""
    whole, carry, half = like(rounded), like(rounded), dropped - 1

    @always_comb
    def round_up() -> None:
        # More than a half goes up. Exactly a half goes up only from an odd number.
        if value[half] and (value[half:] != 0 or whole[0]):
            carry.next = 1
        else:
            carry.next = 0

    kept = field(value, dropped, len(value) - dropped, whole, is_signed=True)
    return kept, round_up, add(whole, carry, rounded)


@block
def _clip(value: Wire, x: Wire, form: Format) -> Block:
    """A value outside the input format stops at the end of its range."""
    width, lowest, highest, too_high, high_enough = len(x), like(x), like(x), bit(), bit()

    @always_comb
    def choose() -> None:
        if too_high:
            x.next = highest
        elif high_enough:
            x.next = value[width:]
        else:
            x.next = lowest

    return (
        constant(lowest, form.low % 2**width),
        constant(highest, form.high),
        named("above", at_least(value, form.high + 1, too_high)),
        named("below", at_least(value, form.low, high_enough)),
        choose,
    )
