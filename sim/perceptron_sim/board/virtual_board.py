"""A simulated FPGA board, to which a program can talk through a serial port."""

from __future__ import annotations

import os
import time
from contextlib import AbstractContextManager

from .chip import Chip
from .transport import Loopback, Terminal

SLICE_CLOCKS = 5_000
"""The chip runs this many clocks between two looks at the serial port."""
RESTING_AFTER = 0.1
"""After this many simulated seconds of silence, a board that has had a host slows down."""
MAX_WAITING = 1 << 16
"""While this many bytes wait to go into the chip, no more are taken from the host."""


class VirtualBoard(AbstractContextManager["VirtualBoard"]):
    """A simulated chip behind a serial port, whose name is `port`.

    The port is a pseudo-terminal or, with `listen`, a socket on this computer. Each call of `step`
    runs the board a little further. Simulated time never runs ahead of real time.
    """

    def __init__(self, chip: Chip, listen: int | None = None) -> None:
        has_terminal = listen is None and hasattr(os, "openpty")
        self._transport = Terminal() if has_terminal else Loopback(listen or 0)
        self.chip, self.port = chip, self._transport.name
        self._pause = 0.0
        self._last_traffic: float | None = None

    def __exit__(self, *_: object) -> None:
        self._transport.close()

    def step(self) -> None:
        """Simulate a batch of clocks, and pass bytes between the FPGA and the serial port."""
        chip, transport = self.chip, self._transport
        if chip.waiting < MAX_WAITING:
            chip.send(transport.read(self._pause))
        was_sent_to, started = chip.waiting > 0, time.perf_counter()
        heard = chip.run(SLICE_CLOCKS, transport.baud())
        spent = time.perf_counter() - started
        transport.write(heard)
        if was_sent_to or heard:
            self._last_traffic = chip.seconds
        self._pause = max(0.0, SLICE_CLOCKS / chip.config.clock_hz - spent)
        # Once a host has taken over, the trainer has stopped, so an idle board has nothing to show.
        hosted = "host" in chip.lit or "host" not in chip.lamps
        if hosted and self._last_traffic and chip.seconds > self._last_traffic + RESTING_AFTER:
            self._pause = max(self._pause, 10 * spent)
