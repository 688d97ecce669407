"""The queue in which a pipeline's results wait to be taken, so that it never has to stall."""

from __future__ import annotations

from typing import Any

from myhdl import always, always_comb

from ..wires import Block, Wire, bit, counter, module, named, ram

QUEUE_CLOCKS = 2
"""A result spends two clocks in the queue: one to be stored, and one to be fetched."""


def queue_depth(latency: int) -> int:
    """Return the result queue's size: the smallest power of two above `latency`.

    `latency` is the clocks from a sample to its result, and so the most samples under way at once.
    """
    return 1 << latency.bit_length()


@module
def result_queue(
    clk: Wire,
    reset: Wire,
    take: Wire,
    room: Wire,
    store: Wire,
    newest: Wire,
    result: Any,
    oldest: Wire,
    latency: int,
) -> Block:
    """A first-in, first-out queue that reserves a result's place when its sample is taken.

    It uses only the handshake of `result`.

    Ports:
        take: A sample is taken, whose result will come.
        room: There is a place for one more.
        store: A result comes.
        newest: The result that comes.
        result.valid: A result is offered.
        result.ready: It is taken.
        oldest: The result that is offered.
    Latency: two clocks. Reset: one clock; the queue becomes empty.
    """
    depth = queue_depth(latency)
    reserved, head, tail = counter(depth + 1), counter(depth), counter(depth)
    fetch, deliver = bit(), bit()

    @always_comb
    def status() -> None:
        room.next = reserved != depth
        deliver.next = result.valid and result.ready
        fetch.next = head != tail and (result.ready or not result.valid)

    @always(clk.posedge)
    def advance() -> None:
        if reset:
            head.next = 0
            tail.next = 0
            result.valid.next = False
        else:
            if store:
                tail.next = tail + 1
            if fetch:
                head.next = head + 1
            result.valid.next = fetch or (result.valid and not result.ready)

    return (
        status,
        named("places", up_down_counter(clk, reset, take, deliver, reserved)),
        advance,
        named("memory", ram(clk, store, tail, newest, fetch, head, oldest, depth)),
    )


@module
def up_down_counter(clk: Wire, reset: Wire, up: Wire, down: Wire, count: Wire) -> Block:
    """A counter that goes up and down, from zero after a reset.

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
