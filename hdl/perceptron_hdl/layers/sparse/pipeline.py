"""The sparse layer's RAMs, and the pipeline that fetches, changes and stores a weight per clock."""

from __future__ import annotations

from collections.abc import Sequence

from myhdl import always, always_comb, block

from perceptron_model.design import Design

from ...adders import times_constant
from ...conversion.memories import ram, single_port_ram
from ...update_unit import update_unit
from ...wires import (
    Block,
    Wire,
    add,
    bit,
    constant,
    copy,
    counter,
    delayed,
    discard,
    field,
    like,
    module,
    named,
    signed,
)

SCORE_STAGES, READ_STAGES, WRITE_STAGES = 2, 3, 4
"""In these stages an access adds to a score, answers a read, and stores its weight."""


class WeightAccess:
    """The signals that say what to do with one weight. They enter the pipeline at the next edge.

    Ports:
        score: Add it to its class's score. With a RAM for each class, all classes do that at once.
        correct: Correct it.
        load: Replace it with `data`.
        read: Answer a read with it.
        unit: The number of its class.
        row: Its input (association unit), counted from 0.
        bias: It is the bias, and belongs to no row.
        blank: It counts as 0, because it does not exist or has yet to be zeroed.
        data: The value of a load, and else 0.
        of_sum: A read is of its sum.
    """

    def __init__(self, design: Design) -> None:
        self.score, self.correct, self.load, self.read = (bit() for _ in range(4))
        self.unit, self.row = counter(design.responses), counter(design.features)
        self.of_sum = bit()
        self.bias, self.blank, self.data = bit(), bit(), signed(design.weight_format.bits)


class AccessStages:
    """The signals of the weights that are passing through the sparse layer's pipeline. A digit in a
    name is its pipeline stage.

    Stage 1 addresses the RAM, 2 has its word, 3 makes the correction, and 4 stores the weight.

    Ports:
        fetch1: A word is fetched.
        unit1, unit2, unit4: The number of the weight's class.
        row1, row4: The number of the weight's input (association unit).
        bias2, bias4: The weight is the bias.
        score2: The weight is added to a score.
        read3: A read is answered.
        weight3: The weight as it was ({design.weight_format}).
        write4: A weight is stored.
        weight4: The weight as it will be; 0 in a read.
        overflow4: Its correction overflowed.
        scoring: A weight has yet to reach its score.
        writing: A weight has yet to reach its RAM.
        storing: A weight, or the offset of its sum, has yet to reach its RAM.
    """

    def __init__(self, design: Design) -> None:
        self.unit1, self.unit2, self.unit4 = (counter(design.responses) for _ in range(3))
        self.row1, self.row4 = (counter(design.features) for _ in range(2))
        self.fetch1, self.bias2, self.score2, self.read3 = (bit() for _ in range(4))
        self.weight3, self.weight4 = (signed(design.weight_format.bits) for _ in range(2))
        self.bias4, self.write4, self.overflow4 = bit(), bit(), bit()
        self.scoring, self.writing, self.storing = bit(), bit(), bit()


@module
def sparse_pipeline(
    clk: Wire,
    reset: Wire,
    access: WeightAccess,
    word2: Wire,
    positive: Wire,
    stages: AccessStages,
    design: Design,
) -> Block:
    """A pipeline carries each fetched weight along with what to do with it: score, correct, load or
    read. One update unit corrects the weights of all classes.

    Ports:
        word2: The weight that was fetched ({design.weight_format}).
        positive: The sample is of the class that is being corrected.
    """
    score1, read1, read2, write1, write2, write3 = (bit() for _ in range(6))
    blank2, correct3, overflow3, corrects = bit(), bit(), bit(), bit()
    has_bias = not design.no_bias
    data3, updated3, one = like(word2), like(word2), signed(design.operand_bits)

    @always_comb
    def status() -> None:
        corrects.next = access.correct and (has_bias or not access.bias)
        stages.fetch1.next = score1 or read1 or write1
        stages.scoring.next = score1 or stages.score2
        stages.writing.next = write1 or write2 or write3 or stages.write4

    @always(clk.posedge)
    def reasons() -> None:
        score1.next = not reset and access.score
        stages.score2.next = not reset and score1
        read1.next = not reset and access.read
        read2.next = not reset and read1
        stages.read3.next = not reset and read2
        write1.next = not reset and (access.load or access.correct)
        write2.next = not reset and write1
        write3.next = not reset and write2
        stages.write4.next = not reset and write3

    @always(clk.posedge)
    def weights() -> None:
        if blank2:
            stages.weight3.next = 0
        else:
            stages.weight3.next = word2
        stages.weight4.next = updated3 if correct3 else data3
        stages.overflow4.next = correct3 and overflow3

    update = update_unit(stages.weight3, one, positive, updated3, overflow3, design.unit)
    delays = (
        named("unit0", delayed(clk, access.unit, stages.unit1, 1)),
        named("unit1", delayed(clk, stages.unit1, stages.unit2, 1)),
        named("unit2", delayed(clk, stages.unit2, stages.unit4, 2)),
        named("row0", delayed(clk, access.row, stages.row1, 1)),
        named("row1", delayed(clk, stages.row1, stages.row4, 3)),
        named("bias0", delayed(clk, access.bias, stages.bias2, 2)),
        named("bias2", delayed(clk, stages.bias2, stages.bias4, 2)),
        named("blank", delayed(clk, access.blank, blank2, 2)),
        named("correct", delayed(clk, corrects, correct3, 3)),
        named("data", delayed(clk, access.data, data3, 3)),
    )
    return constant(one, 1), status, reasons, weights, named("update", update), delays


@module
def block_rams(clk: Wire, stages: AccessStages, words: Sequence[Wire], design: Design) -> Block:
    """Each class has a RAM of its own, so that all classes score at once.

    Ports:
        words: A class's weight in the row that was fetched ({design.weight_format}).
    """
    return [
        named(f"class{k}", _class_ram(clk, stages, words[k], k, design)) for k in range(len(words))
    ]


@block
def _class_ram(clk: Wire, stages: AccessStages, word: Wire, number: int, design: Design) -> Block:
    """A RAM holds the weights of one class, apart from its bias."""
    write = bit()

    @always_comb
    def decode() -> None:
        write.next = stages.write4 and stages.unit4 == number and not stages.bias4

    depth = design.features
    words = ram(clk, write, stages.row4, stages.weight4, stages.fetch1, stages.row1, word, depth)
    return decode, named("ram", words)


@module
def shared_ram(clk: Wire, stages: AccessStages, word: Wire, design: Design) -> Block:
    """All classes share one RAM with a single port, each class's weights after those of the last.

    Ports:
        word: The weight that was fetched ({design.weight_format}).
    """
    depth, write = design.responses * design.features, bit()
    place1, place4, place = (counter(depth) for _ in range(3))

    @always_comb
    def share() -> None:
        write.next = stages.write4 and not stages.bias4
        place.next = place4 if stages.write4 else place1

    return (
        named("place", flat_place(stages.unit1, stages.row1, design.features, place1)),
        named("place1", delayed(clk, place1, place4, 3)),
        share,
        named("ram", single_port_ram(clk, write, place, stages.weight4, word, depth)),
    )


@block
def flat_place(unit: Wire, row: Wire, rows: int, place: Wire) -> Block:
    """Shifts and adders find a weight's address in the RAM of all classes: class * rows + row."""
    bits = len(unit) + rows.bit_length() + 2
    wide_unit, start, wide_row, total = (signed(bits) for _ in range(4))
    return (
        named("unit", copy(unit, wide_unit)),
        named("row", copy(row, wide_row)),
        named("start", times_constant(wide_unit, rows, start)),
        named("sum", add(start, wide_row, total)),
        named("low_bits", field(total, 0, len(place), place)),
        named("high_bits", discard(total)),
    )
