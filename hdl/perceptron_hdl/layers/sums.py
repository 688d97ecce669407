"""The averaging layer's sums, and the sweep that adds every weight to its own."""

from __future__ import annotations

from myhdl import always, always_comb

from perceptron_model.design import Design

from ..conversion.memories import ram
from ..wires import Block, Wire, bit, copy, like, module, named, unsigned


class Sweep:
    """One pass over w1 ... wn and then w0.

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
    """Counts a sweep's weights as they are asked for, as they arrive and as they are added.

    Ports:
        start: A sweep begins.
        by_reading: It must ask for the weights, as no sample brings them past.
        core_ready: The core takes a read.
        arrives: The core shows the weight that is awaited.
    """
    last_index = design.features

    @always(clk.posedge)
    def ask() -> None:
        if reset or start:
            sweep.asking.next = reset or by_reading
            sweep.asked.next = 1
        elif sweep.asking and core_ready:
            sweep.asking.next = sweep.asked != 0
            if sweep.asked == last_index:
                sweep.asked.next = 0
            else:
                sweep.asked.next = sweep.asked + 1

    @always(clk.posedge)
    def receive() -> None:
        sweep.adding.next = arrives and not reset
        sweep.added.next = sweep.awaited
        if reset or start:
            sweep.awaited.next = 1
        elif arrives:
            if sweep.awaited == last_index:
                sweep.awaited.next = 0
            else:
                sweep.awaited.next = sweep.awaited + 1

    @always(clk.posedge)
    def run() -> None:
        if reset or start:
            sweep.running.next = True
            sweep.clearing.next = reset
        elif sweep.adding and sweep.added == 0:
            sweep.running.next = False
            sweep.clearing.next = False

    return ask, receive, run


@module
def sum_memory(
    clk: Wire, sweep: Sweep, weight: Wire, read: Wire, index: Wire, total: Wire, design: Design
) -> Block:
    """A sum for each weight, in block RAM.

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

    @always(clk.posedge)
    def hold() -> None:
        arrived.next = weight

    @always_comb
    def add() -> None:
        if sweep.clearing:
            new_total.next = 0
        else:
            new_total.next = total + addend

    sums = ram(
        clk, sweep.adding, sweep.added, new_total, fetch, fetch_at, total, design.features + 1
    )
    return address, hold, named("widen", copy(arrived, addend)), add, named("ram", sums)
