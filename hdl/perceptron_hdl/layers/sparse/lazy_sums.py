"""The sums for `--keep average`, kept up without a visit to the weights that do not change."""

from __future__ import annotations

from myhdl import always, always_comb, concat

from perceptron_model.design import SUM_EXTRA_BITS, Design

from ...conversion.marks import keep
from ...conversion.memories import ram
from ...ports import ResultPort, WeightPort
from ...wires import (
    Block,
    Wire,
    bit,
    copy,
    counter,
    delayed,
    field,
    like,
    module,
    named,
    signed,
    unsigned,
)
from .pipeline import Access, Stages, flat_place

SUM_STAGES = 8
"""The stage in which an access answers a read, or stores its offset."""


@module
def lazy_sums(
    clk: Wire,
    reset: Wire,
    access: Access,
    stages: Stages,
    learn: Wire,
    result: ResultPort,
    weight: WeightPort,
    writing: Wire,
    design: Design,
) -> Block:
    """A weight's sum is offset + count * weight, where `count` is the samples learned so far.

    So only the offset is stored, and a change of weight adds count * (old - new) to it. A read of
    the sum is the same with a new weight of 0, and a read of the weight also has a count of 1 and
    no offset. One multiplier serves all three. A digit is a pipeline stage.

    Ports:
        learn: The sample under way is to be learned.
        writing: A weight or an offset has yet to reach its RAM.
    """
    rows, bias_row = design.features + 1, design.features
    count, factor5 = signed(SUM_EXTRA_BITS + 2), signed(SUM_EXTRA_BITS + 2)
    old4, change5 = like(stages.weight3), signed(design.weight_format.bits + 1)
    old, new = like(change5), like(change5)
    product6, product7, offset7, total8 = (signed(len(count) + len(change5)) for _ in range(4))
    row4, (place4, place6, place8) = (
        counter(rows),
        (counter(design.responses * rows) for _ in "468"),
    )
    offered, summing, summing4, summing6, summing7 = (bit() for _ in range(5))
    reads, writes, write8 = unsigned(5), unsigned(4), bit()  # a bit for each of the later stages

    @always(clk.posedge)
    def count_samples() -> None:
        offered.next = result.valid
        if reset:
            count.next = 0
        elif result.valid and not offered and learn:
            count.next = count + 1

    @always(clk.posedge)
    def reasons() -> None:
        if reset:
            reads.next = 0
            writes.next = 0
        else:
            reads.next = concat(reads[4:], stages.read3)
            writes.next = concat(writes[3:], stages.write4)

    @always_comb
    def status() -> None:
        summing.next = not access.blank and (
            access.correct or access.load or (access.read and access.of_sum)
        )
        writing.next = stages.writing or writes != 0
        write8.next = writes[3]
        weight.done.next = reads[4]

    @always_comb
    def locate() -> None:
        if stages.bias4:
            row4.next = bias_row
        else:
            row4.next = stages.row4 * 1

    @always(clk.posedge)
    def multiply() -> None:
        old4.next = stages.weight3
        change5.next = old - new
        if summing4:
            factor5.next = count
        else:
            factor5.next = 1
        product6.next = change5 * factor5
        product7.next = product6
        if summing7:
            total8.next = offset7 + product7
        else:
            total8.next = product7

    depth = design.responses * rows
    return (
        *(count_samples, reasons, status, locate, multiply, keep(product6), keep(product7)),
        *(named("old", copy(old4, old)), named("new", copy(stages.weight4, new))),
        named("place", flat_place(stages.unit4, row4, rows, place4)),
        named("place4", delayed(clk, place4, place6, 2)),
        named("place6", delayed(clk, place6, place8, 2)),
        named("summing0", delayed(clk, summing, summing4, 4)),
        named("summing4", delayed(clk, summing4, summing6, 2)),
        named("summing6", delayed(clk, summing6, summing7, 1)),
        named("offsets", ram(clk, write8, place8, total8, summing6, place6, offset7, depth)),
        named("value", field(total8, 0, design.value_bits, weight.value, is_signed=True)),
    )
