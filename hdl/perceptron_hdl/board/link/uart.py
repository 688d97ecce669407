"""A UART with eight data bits, no parity and one stop bit."""

from __future__ import annotations

from myhdl import always, always_comb, concat

from ...wires import Block, Wire, bit, counter, like, module, unsigned


class LinkStream:
    """The signals of a stream of bytes or single bits, with a handshake of `valid` and `ready`.

    Each block that uses `last` says what it means there.

    Ports:
        valid: The data is offered.
        ready: The data is taken.
        data: A byte, or a single bit.
    """

    def __init__(self, bits: int) -> None:
        self.valid, self.ready, self.last = bit(), bit(), bit()
        self.data = unsigned(bits) if bits > 1 else bit()


@module
def synchroniser(clk: Wire, pin: Wire, out: Wire) -> Block:
    """Two flip-flops synchronise an asynchronous pin to the clock. `out` follows two clocks later.

    Ports:
        pin: May change at any time.
        out: Changes only at the clock's edge.
    """
    caught = like(pin)

    @always(clk.posedge)
    def settle() -> None:
        caught.next = pin
        out.next = caught

    return settle


@module
def receiver(clk: Wire, reset: Wire, line: Wire, out: LinkStream, divisor: int) -> Block:
    """A UART's receiver samples each bit of the line at its middle. A bit lasts `divisor` clocks.

    A byte with no stop bit is dropped.

    Ports:
        line: The serial line, high when idle.
        out.valid: A byte has come. It is high for one clock, and does not wait.
    """
    timer, count, busy = counter(divisor), counter(10), bit()
    half, whole = divisor // 2 - 1, divisor - 1

    @always(clk.posedge)
    def listen() -> None:
        out.valid.next = False
        if reset:
            busy.next = False
        elif not busy:
            busy.next = not line
            timer.next = half
            count.next = 0
        elif timer != 0:
            timer.next = timer - 1
        else:
            timer.next = whole
            count.next = count + 1
            if count == 9:
                busy.next = False
                out.valid.next = line
            elif count == 0 and line:  # a glitch, not a start bit
                busy.next = False
            else:
                out.data.next = concat(line, out.data[8:1])

    return listen


@module
def transmitter(clk: Wire, reset: Wire, source: LinkStream, line: Wire, divisor: int) -> Block:
    """A UART's transmitter sends bytes with no gap between them. A bit lasts `divisor` clocks.

    Ports:
        line: The serial line, high when idle.
    """
    timer, left, rest = counter(divisor), counter(10), unsigned(8)
    whole = divisor - 1

    @always_comb
    def admit() -> None:
        source.ready.next = timer == 0 and left == 0

    @always(clk.posedge)
    def speak() -> None:
        if reset:
            line.next = True
            timer.next = 0
            left.next = 0
        elif timer != 0:
            timer.next = timer - 1
        elif left != 0:
            line.next = rest[0]
            rest.next = concat(True, rest[8:1])
            timer.next = whole
            left.next = left - 1
        elif source.valid:
            line.next = False
            rest.next = source.data
            timer.next = whole
            left.next = 9

    return admit, speak
