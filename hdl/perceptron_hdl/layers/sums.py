"""The averaging layer's RAM of sums, and the counters that add every weight to its sum."""

from __future__ import annotations

from myhdl import always, always_comb

from perceptron_model.design import Design

from ..wires import (
    Block,
    Wire,
    bit,
    both,
    copy,
    either,
    like,
    module,
    named,
    ram,
    register,
    unsigned,
    wrapping_counter,
)


class Sweep:
    """The signals of a *sweep*: a pass over the weights, w1 ... wn and then w0, that adds each to
    its running sum.

    Ports:
        running: A sweep is under way.
        clearing: The sweep follows a reset, and zeroes the sums.
        asking: The sweep has more weights to ask the core for.
        asked: The weight that the sweep asks for.
        awaited: The weight that arrives next.
        adding: A weight arrived in the last clock, and its sum is written in this one.
        added: The weight whose sum is written.
    """

    def __init__(self, design: Design) -> None:
        self.running, self.clearing = bit(), bit()
        self.asking, self.asked = bit(), unsigned(design.index_bits)
        self.awaited = unsigned(design.index_bits)
        self.adding, self.added = bit(), unsigned(design.index_bits)


@module
def sweep_counter(
    clk: Wire,
    reset: Wire,
    start: Wire,
    by_reading: Wire,
    core_ready: Wire,
    arrives: Wire,
    sweep: Sweep,
    design: Design,
) -> Block:
    """Three counters track a sweep, the pass that adds every weight to its sum. They hold which
    weight is being asked for, which arrives next, and which is being added.

    Ports:
        start: A sweep begins.
        by_reading: It must ask for the weights, as no sample brings them past.
        core_ready: The core takes a read.
        arrives: The core shows the weight that is awaited.
    """
    begins, asks, last = bit(), bit(), design.features

    @always(clk.posedge)
    def run() -> None:
        sweep.adding.next = arrives and not reset
        sweep.added.next = sweep.awaited
        if begins:
            sweep.running.next = True
            sweep.clearing.next = reset
        elif sweep.adding and sweep.added == 0:
            sweep.running.next = False
            sweep.clearing.next = False
        if begins:
            sweep.asking.next = reset or by_reading
        elif asks:
            sweep.asking.next = sweep.asked != 0

    return (
        either(reset, start, begins),
        both(sweep.asking, core_ready, asks),
        named("asked", wrapping_counter(clk, begins, asks, sweep.asked, last, first=1)),
        named("awaited", wrapping_counter(clk, begins, arrives, sweep.awaited, last, first=1)),
        run,
    )


@module
def sum_memory(
    clk: Wire, sweep: Sweep, weight: Wire, read: Wire, index: Wire, total: Wire, design: Design
) -> Block:
    """A block RAM holds a sum for each weight, and an adder adds each weight that arrives.

    Ports:
        weight: The weight that arrives in a sweep ({design.weight_format}).
        read: Outside a sweep, fetches a sum.
        index: Which one.
        total: The sum that was last fetched, with a weight's fraction bits.
    """
    fetch, fetch_at = bit(), like(index)
    arrived, addend, new_total = like(weight), like(total), like(total)

    @always_comb
    def address() -> None:
        fetch.next = sweep.running or read
        fetch_at.next = sweep.awaited if sweep.running else index

    @always_comb
    def add() -> None:
        if sweep.clearing:
            new_total.next = 0
        else:
            new_total.next = total + addend

    depth = design.features + 1
    sums = ram(clk, sweep.adding, sweep.added, new_total, fetch, fetch_at, total, depth)
    return address, register(clk, weight, arrived), copy(arrived, addend), add, named("ram", sums)
