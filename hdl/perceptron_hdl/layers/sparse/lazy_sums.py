"""The sparse layer's running sum of each weight, from which `--keep average` gets the averages.

The sums are lazy: work is done only when a weight changes or is read, and not for every sample.
"""

from __future__ import annotations

from myhdl import always, always_comb

from perceptron_model.design import SUM_EXTRA_BITS, Design

from ...conversion.marks import keep
from ...ports import ResultPort, WeightPort
from ...wires import (
    Block,
    Wire,
    bit,
    copy,
    counter,
    delayed,
    field,
    history,
    like,
    module,
    named,
    ram,
    signed,
    unsigned,
)
from .pipeline import AccessStages, WeightAccess, flat_place

SUM_STAGES = 8
"""In this stage an access answers a read of a sum, or stores the sum's offset."""


@module
def lazy_sums(
    clk: Wire,
    reset: Wire,
    access: WeightAccess,
    stages: AccessStages,
    learn: Wire,
    result: ResultPort,
    weight: WeightPort,
    design: Design,
) -> Block:
    """This block keeps each weight's sum over all training samples, without adding after each one.

    It stores an offset for each weight, such that sum = offset + count * weight, where count is the
    number of samples so far. When a weight changes, adding count * (old - new) to its offset keeps
    that true.

    Reads use the same circuit, offset + count * (old - new), with new = 0. That gives the sum. With
    a count of 1 and no offset, it gives the weight. A digit in a name is a pipeline stage.

    Ports:
        learn: The sample under way is to be learned.
    """
    rows, bias_row = design.features + 1, design.features
    count, factor5 = signed(SUM_EXTRA_BITS + 2), signed(SUM_EXTRA_BITS + 2)
    old4, change5 = like(stages.weight3), signed(design.weight_format.bits + 1)
    old, new = like(change5), like(change5)
    product6, product7, offset7, total8 = (signed(len(count) + len(change5)) for _ in range(4))
    depth, row4 = design.responses * rows, counter(rows)
    place4, place6, place8 = counter(depth), counter(depth), counter(depth)
    offered, summing, summing4, summing6, summing7 = (bit() for _ in range(5))
    reads, writes, write8 = unsigned(5), unsigned(4), bit()  # a bit for each of the later stages

    @always(clk.posedge)
    def count_samples() -> None:
        offered.next = result.valid
        if reset:
            count.next = 0
        elif result.valid and not offered and learn:
            count.next = count + 1

    @always_comb
    def status() -> None:
        summing.next = not access.blank and (
            access.correct or access.load or (access.read and access.of_sum)
        )
        stages.storing.next = stages.writing or writes != 0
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

    blocks = [
        named("reads", history(clk, reset, stages.read3, reads)),
        named("writes", history(clk, reset, stages.write4, writes)),
        named("old", copy(old4, old)),
        named("new", copy(stages.weight4, new)),
        named("place", flat_place(stages.unit4, row4, rows, place4)),
        named("place4", delayed(clk, place4, place6, 2)),
        named("place6", delayed(clk, place6, place8, 2)),
        named("summing0", delayed(clk, summing, summing4, 4)),
        named("summing4", delayed(clk, summing4, summing6, 2)),
        named("summing6", delayed(clk, summing6, summing7, 1)),
        named("offsets", ram(clk, write8, place8, total8, summing6, place6, offset7, depth)),
        named("value", field(total8, 0, design.value_bits, weight.value, is_signed=True)),
    ]
    return count_samples, status, locate, multiply, keep(product6), keep(product7), blocks
