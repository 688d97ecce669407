"""Where the results of a pipeline wait to be taken, so that the pipeline never has to stall."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from myhdl import always, always_comb

from ..checks import is_signed
from ..conversion.ram import ram
from ..wires import Block, Wire, bit, counter, field, join, module, named, unsigned

QUEUE_CLOCKS = 2
"""One stores a result, and one fetches it."""


def queue_depth(latency: int) -> int:
    """The power of two that is above the number of samples in flight at full speed."""
    return 1 << latency.bit_length()


@module
def result_queue(
    clk: Wire,
    reset: Wire,
    take: Wire,
    room: Wire,
    store: Wire,
    inputs: Sequence[Wire],
    valid: Wire,
    ready: Wire,
    outputs: Sequence[Wire],
    latency: int,
) -> Block:
    """First in, first out. A result's place is reserved as its sample is taken.

    Ports:
        take: A sample is taken, whose result will come.
        room: There is a place for one more.
        store: A result comes.
        inputs: A part of that result.
        valid: The oldest result is offered.
        ready: It is taken.
        outputs: A part of the oldest result.
    Latency: two clocks. Reset: one clock; the queue becomes empty.
    """
    depth = queue_depth(latency)
    widths = [len(part) for part in inputs]
    newest, oldest = unsigned(sum(widths)), unsigned(sum(widths))
    reserved, head, tail = counter(depth + 1), counter(depth), counter(depth)
    fetch, deliver = bit(), bit()

    @always_comb
    def status() -> None:
        room.next = reserved != depth
        deliver.next = valid and ready
        fetch.next = head != tail and (ready or not valid)

    @always(clk.posedge)
    def reserve() -> None:
        if reset:
            reserved.next = 0
        elif take and not deliver:
            reserved.next = reserved + 1
        elif deliver and not take:
            reserved.next = reserved - 1

    @always(clk.posedge)
    def advance() -> None:
        if reset:
            head.next = 0
            tail.next = 0
            valid.next = False
        else:
            if store:
                tail.next = tail + 1
            if fetch:
                head.next = head + 1
            valid.next = fetch or (valid and not ready)

    parts = [
        named(f"part{n}", field(oldest, low, widths[n], outputs[n], is_signed(outputs[n])))
        for n, low in enumerate(accumulate(widths[:-1], initial=0))
    ]
    return (
        named("pack", join(inputs, newest)),
        named("memory", ram(clk, store, tail, newest, fetch, head, oldest, depth)),
        *parts,
        *(status, reserve, advance),
    )
