"""Where the results of a pipeline wait to be taken, so that the pipeline never has to stall."""

from __future__ import annotations

from collections.abc import Sequence

from myhdl import always, always_comb, block

from ..checks import is_signed
from ..conversion.memories import ram
from ..wires import Block, Wire, bit, counter, field, module, named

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
    newest: Wire,
    valid: Wire,
    ready: Wire,
    oldest: Wire,
    latency: int,
) -> Block:
    """First in, first out. A result's place is reserved as its sample is taken.

    Ports:
        take: A sample is taken, whose result will come.
        room: There is a place for one more.
        store: A result comes.
        newest: That result.
        valid: A result is offered.
        ready: It is taken.
        oldest: That result.
    Latency: two clocks. Reset: one clock; the queue becomes empty.
    """
    depth = queue_depth(latency)
    reserved, head, tail = counter(depth + 1), counter(depth), counter(depth)
    fetch, deliver = bit(), bit()

    @always_comb
    def status() -> None:
        room.next = reserved != depth
        deliver.next = valid and ready
        fetch.next = head != tail and (ready or not valid)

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

    return (
        status,
        named("places", up_down_counter(clk, reset, take, deliver, reserved)),
        advance,
        named("memory", ram(clk, store, tail, newest, fetch, head, oldest, depth)),
    )


@module
def up_down_counter(clk: Wire, reset: Wire, up: Wire, down: Wire, count: Wire) -> Block:
    """Counts from zero, where a reset leaves it.

    Ports:
        up: Add 1 at this edge.
        down: Take 1 off.
        count: The count.
    """

    @always(clk.posedge)
    def step() -> None:
        if reset:
            count.next = 0
        elif up and not down:
            count.next = count + 1
        elif down and not up:
            count.next = count - 1

    return step


@block
def split(word: Wire, parts: Sequence[Wire]) -> Block:
    """The parts of the oldest result lie side by side, the first in the low bits."""
    blocks, low = [], 0
    for n in range(len(parts)):
        bits = len(parts[n])
        blocks.append(named(f"part{n}", field(word, low, bits, parts[n], is_signed(parts[n]))))
        low += bits
    return blocks
