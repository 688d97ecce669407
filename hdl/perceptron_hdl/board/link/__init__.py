"""The serial link, which lets a computer (the host) drive the perceptron over two pins.

docs/protocol.md describes the bytes that cross it.
"""

from __future__ import annotations

from perceptron_model.design import Design

from ... import protocol
from ...ports import ResultPort, SamplePort, WeightPort
from ...trainer import Counters
from ...wires import Block, Wire, bit, module, named
from .commands import Arbitration, commands
from .frames import inbox, outbox, packer
from .uart import LinkStream, receiver, synchroniser, transmitter

__all__ = ["Arbitration", "link"]


@module
def link(
    clk: Wire,
    reset: Wire,
    rx: Wire,
    tx: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    control: Arbitration,
    counters: Counters,
    design: Design,
    greeting: protocol.Greeting,
    divisor: int,
) -> Block:
    """The serial link takes a host's requests from `rx`, carries them out, and replies on `tx`.

    Data passes the receiver, inbox, commands, packer, outbox and transmitter, in that order.

    A bit on the line lasts `divisor` clocks.

    Ports:
        rx: The serial line from the host.
        tx: The serial line to the host.
    """
    slots, room = greeting.slots, greeting.room
    arrived, heard, said, packed, framed = (
        LinkStream(8),
        LinkStream(1),
        LinkStream(1),
        LinkStream(8),
        LinkStream(8),
    )
    line, finished = bit(), bit()
    server = commands(
        clk,
        reset,
        heard,
        said,
        finished,
        sample,
        result,
        weight,
        control,
        counters,
        design,
        greeting,
    )
    return (
        named("pin", synchroniser(clk, rx, line)),
        named("receiver", receiver(clk, reset, line, arrived, divisor)),
        named("inbox", inbox(clk, reset, arrived, heard, finished, slots, room)),
        named("commands", server),
        named("packer", packer(clk, reset, said, finished, packed)),
        named("outbox", outbox(clk, reset, packed, framed)),
        named("transmitter", transmitter(clk, reset, framed, tx, divisor)),
    )
