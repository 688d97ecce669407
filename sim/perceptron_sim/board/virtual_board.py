"""Keeping a chip's clock running, and carrying bytes between its pins and a host."""

from __future__ import annotations

import os
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from .chip import Chip
from .transport import End, Loopback, Terminal

SLICE_CLOCKS = 5_000
"""The clocks between two looks at the port."""
RESTING_AFTER = 0.1
"""Simulated seconds of silence, after which a board that has had a host saves the processor."""
MAX_WAITING = 1 << 16


class Unplugged(Exception):
    """Raised by a cable, to take the port away."""


class Transport:
    """A sound cable. The host's UART runs fast by the share `baud_error`, and a reply reaches the
    host `latency` simulated seconds late, as a USB adapter holds bytes back."""

    baud_error = 0.0
    latency = 0.0

    def to_board(self, data: bytes, chip: Chip) -> bytes:
        """What arrives of the bytes that the host sent. Called at every step, even with none."""
        return data

    def to_host(self, data: bytes, chip: Chip) -> bytes:
        return data


class VirtualBoard:
    """A chip behind the port `port`: a pseudo-terminal, or a loopback socket with `listen`.

    Simulated time never runs ahead of real time. `sent` and `received` count the host's bytes,
    and `first_byte` and `last_byte` are the simulated times of the traffic.
    """

    def __init__(
        self, chip: Chip, cable: Transport | None = None, listen: int | None = None
    ) -> None:
        self.chip, self.cable = chip, cable or Transport()
        has_terminal = listen is None and hasattr(os, "openpty")
        self._end: End = Terminal() if has_terminal else Loopback(listen or 0)
        self.port, self.plugged_in = self._end.name, True
        self.sent = self.received = 0
        self.first_byte = self.last_byte = 0.0
        self._delayed: deque[tuple[float, bytes]] = deque()
        self._pause = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.unplug()

    def unplug(self) -> None:
        if self.plugged_in:
            self.plugged_in = False
            self._end.close()

    def step(self) -> None:
        """Run for one slice of time."""
        chip, cable, end = self.chip, self.cable, self._end
        data = end.read(self._pause) if chip.waiting < MAX_WAITING else b""
        if data and not self.sent:
            self.first_byte = chip.seconds
        self.sent += len(data)
        chip.send(cable.to_board(data, chip))
        sending, started = chip.waiting > 0, time.perf_counter()
        heard = chip.run(SLICE_CLOCKS, (end.baud() or chip.config.baud) * (1 + cable.baud_error))
        spent = time.perf_counter() - started
        self.received += len(heard)
        if heard:
            self._delayed.append((chip.seconds + cable.latency, cable.to_host(heard, chip)))
        if sending or self._delayed:
            self.last_byte = chip.seconds
        while self._delayed and self._delayed[0][0] <= chip.seconds:
            end.write(self._delayed.popleft()[1])
        hosted = "host" in chip.lit or len(chip.config.leds) < 3
        resting = self.sent and hosted and chip.seconds > self.last_byte + RESTING_AFTER
        lasts = SLICE_CLOCKS / chip.config.clock_hz
        self._pause = max(0.0, lasts - spent, 10 * spent if resting else 0.0)

    @contextmanager
    def running(self) -> Iterator[Self]:
        """Step in a thread of its own while the block lasts, so that the block can be the host."""
        stop = threading.Event()

        def serve() -> None:
            try:
                while not stop.is_set():
                    self.step()
            except Unplugged:
                self.unplug()

        thread = threading.Thread(target=serve, daemon=True)
        with self:
            thread.start()
            try:
                yield self
            finally:
                stop.set()
                thread.join()
