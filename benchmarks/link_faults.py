"""A virtual board whose serial line is measured and can have faults, and runs through one."""

from __future__ import annotations

import random
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from ctypes import c_void_p
from dataclasses import dataclass
from typing import Literal, Self

from perceptron_hdl.board.panel import DEBOUNCE_SECONDS
from perceptron_hdl.board.top import LEDS, BoardConfig
from perceptron_model.errors import ToolError
from perceptron_model.training.job import Job
from perceptron_model.training.models import FixedModel
from perceptron_model.training.passes import train
from perceptron_model.training.run import Run
from perceptron_sim.board import Chip, VirtualBoard
from perceptron_sim.board.transport import Loopback, Terminal
from perceptron_sim.engines.board import BoardEngine

Verdict = Literal["exact", "error", "wrong"]
CONTROLS = dict.fromkeys([*LEDS, "button"], False)
"""The pins of a board with every LED and a reset button, all active high."""
KINDS = "drop", "corrupt", "double", "noise", "baud", "button", "power", "unplug"
BAUD_ERROR = 0.02
NOISE_FAULTS = 4


def power_cycle(chip: Chip) -> None:
    """Switch a chip off and on again, which loses the bytes on their way to it."""
    chip._library.board_close(chip._board)
    chip._board = c_void_p(chip._library.board_open())


class Unplugged(Exception):
    """A transport raises this to take the board's port away."""


class Transport:
    """A serial line with no faults, between a host and a `MeteredBoard`.

    The host's UART runs fast by the share `baud_error`. A reply reaches the host `latency`
    simulated seconds late, as a USB adapter holds bytes back.
    """

    baud_error = 0.0
    latency = 0.0

    def to_board(self, data: bytes, chip: Chip) -> bytes:
        """Return what arrives of the host's bytes. It is called at every step, even with none."""
        return data

    def to_host(self, data: bytes, chip: Chip) -> bytes:
        """Return what arrives of the board's bytes."""
        return data


class MeteredBoard(VirtualBoard):
    """A virtual board whose bytes are counted, and pass through a `Transport` that may spoil them.

    `sent` and `received` count the host's bytes. `first_byte` and `last_byte` are the simulated
    times of the traffic.
    """

    def __init__(
        self, chip: Chip, transport: Transport | None = None, listen: int | None = None
    ) -> None:
        super().__init__(chip, listen)
        self._line = transport or Transport()
        # The board calls this object's `read`, `write`, `baud` and `close` in place of its port's.
        self._port: Terminal | Loopback = self._transport
        self._transport = self  # type: ignore[assignment]
        self.sent = self.received = 0
        self.first_byte = self.last_byte = 0.0
        self._delayed: deque[tuple[float, bytes]] = deque()
        self._plugged_in = True
        self._was_sending = False

    def read(self, timeout: float) -> bytes:
        data = self._port.read(timeout)
        if data and not self.sent:
            self.first_byte = self.chip.seconds
        self.sent += len(data)
        self._was_sending = bool(data or self.chip.waiting)
        return self._line.to_board(data, self.chip)

    def write(self, data: bytes) -> None:
        now = self.chip.seconds
        self.received += len(data)
        if data:
            self._delayed.append((now + self._line.latency, self._line.to_host(data, self.chip)))
        if self._was_sending or self._delayed:
            self.last_byte = now
        while self._delayed and self._delayed[0][0] <= now:
            self._port.write(self._delayed.popleft()[1])

    def baud(self) -> float:
        return (self._port.baud() or self.chip.config.baud) * (1 + self._line.baud_error)

    def close(self) -> None:
        if self._plugged_in:
            self._plugged_in = False
            self._port.close()

    @contextmanager
    def running(self) -> Iterator[Self]:
        """Run the board in a thread of its own, so that the `with` block can be its host."""
        stop = threading.Event()

        def serve() -> None:
            try:
                while not stop.is_set():
                    self.step()
            except Unplugged:
                self.close()

        thread = threading.Thread(target=serve, daemon=True)
        with self:
            thread.start()
            try:
                yield self
            finally:
                stop.set()
                thread.join()


class FaultyTransport(Transport):
    """A serial line with one fault of `KINDS`, at a seeded place in a run.

    The place is in the first `sent` or `received` bytes.
    `noise` is several dropped, corrupted and doubled bytes, in both directions and under a baud
    error. `struck` says whether the fault came to pass.
    """

    def __init__(self, kind: str, seed: int, sent: int, received: int) -> None:
        self._random = rng = random.Random(f"{kind} {seed}")
        self.struck = kind == "baud"
        if kind in ("baud", "noise"):
            self.baud_error = rng.choice([-BAUD_ERROR, BAUD_ERROR])
        kinds = {"noise": rng.choices(KINDS[:3], k=NOISE_FAULTS), "baud": []}.get(kind, [kind])
        self._due: dict[tuple[int, int], str] = {}
        for one in kinds:
            side = rng.randrange(2)
            first = rng.randrange((sent, received)[side])
            burst = rng.choice([1, 1, 1, 2, 5]) if one in KINDS[:3] else 1
            self._due |= {(side, first + n): one for n in range(burst)}
        self._passed = [0, 0]
        self._release_at = 0.0

    def to_board(self, data: bytes, chip: Chip) -> bytes:
        chip.closed = {"button"} if chip.seconds < self._release_at else set()
        return self._carry(0, data, chip)

    def to_host(self, data: bytes, chip: Chip) -> bytes:
        return self._carry(1, data, chip)

    def _carry(self, side: int, data: bytes, chip: Chip) -> bytes:
        """Carry bytes to the board (side 0) or to the host (side 1), with the faults due."""
        out = bytearray()
        for place, byte in enumerate(data, self._passed[side]):
            kind = self._due.get((side, place))
            self.struck |= kind is not None
            if kind == "unplug":
                raise Unplugged
            if kind == "power":
                power_cycle(chip)
            elif kind == "button":
                self._release_at = chip.seconds + 1.5 * DEBOUNCE_SECONDS
            elif kind == "corrupt":
                byte ^= self._random.randrange(1, 256)
            out += bytes([byte]) * {"drop": 0, "double": 2}.get(kind or "", 1)
        self._passed[side] += len(data)
        return bytes(out)


@dataclass(frozen=True)
class Ending:
    """The way that a run ended, with its time and the count of bytes that went each way."""

    verdict: Verdict
    message: str
    seconds: float
    sent: int
    received: int


def rehearse(job: Job, config: BoardConfig, transport: Transport | None = None) -> Ending:
    """Run the job through a virtual board, and only then compare it with the bit-exact model.

    No model runs beside the driver here, so that a wrong trace would get through and be seen.
    """
    wanted = _all_of(train(job, FixedModel(job.design), trace=True))
    with Chip(job.design, config) as chip, MeteredBoard(chip, transport).running() as board:
        started, message = time.monotonic(), ""
        try:
            with closing(BoardEngine(job.design, board.port, config.baud)) as engine:
                exact = _all_of(train(job, engine, trace=True)) == wanted
        except ToolError as error:
            exact, message = False, str(error)
        seconds = time.monotonic() - started
    verdict: Verdict = "error" if message else "exact" if exact else "wrong"
    return Ending(verdict, message, seconds, board.sent, board.received)


def _all_of(run: Run) -> tuple[object, ...]:
    """Return a run's trace and summary, without the name of its engine."""
    assert run.trace is not None
    rows = [line for line in run.trace.lines() if not line.startswith("# engine")]
    return rows, run.summary() | {"engine": None}
