"""The serial link: from two pins to the machine's ports. docs/protocol.md is its contract."""

from __future__ import annotations

from perceptron_model import protocol
from perceptron_model.design import Design

from ...ports import ResultPort, SamplePort, WeightPort
from ...trainer import Counters
from ...wires import Block, Wire, bit, module, named
from .commands import Control, commands
from .frames import inbox, outbox, packer
from .uart import Stream, receiver, synchroniser, transmitter

__all__ = ["Control", "link"]


@module
def link(
    clk: Wire,
    reset: Wire,
    rx: Wire,
    tx: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    control: Control,
    counters: Counters,
    design: Design,
    divisor: int,
) -> Block:
    """The serial link: rx, receiver, inbox, commands, packer, outbox, transmitter, tx.

    A bit on the line lasts `divisor` clocks.

    Ports:
        rx: The serial line from the host.
        tx: The serial line to the host.
    """
    slots, room = protocol.slots_for(design)
    greeting = bytes(protocol.Greeting.of(design))
    arrived, heard, said, packed, framed = Stream(8), Stream(1), Stream(1), Stream(8), Stream(8)
    line, finished = bit(), bit()
    machine = sample, result, weight, control, counters
    return (
        named("pin", synchroniser(clk, rx, line)),
        named("receiver", receiver(clk, reset, line, arrived, divisor)),
        named("inbox", inbox(clk, reset, arrived, heard, finished, slots, room)),
        named("commands", commands(clk, reset, heard, said, finished, *machine, design, greeting)),
        named("packer", packer(clk, reset, said, finished, packed)),
        named("outbox", outbox(clk, reset, packed, framed)),
        named("transmitter", transmitter(clk, reset, framed, tx, divisor)),
    )
