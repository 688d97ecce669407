"""The host's end of the serial link: requests out, and sound replies back in the same order."""

from __future__ import annotations

import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import serial

from perceptron_model import protocol
from perceptron_model.errors import InputError, ToolError
from perceptron_model.protocol import FLAG, Command, Greeting

SILENCES = (1.0, 2.0, 3.0)
"""Seconds to wait for a byte: at first, and after each silence. A simulated board can be slow."""
READ_SECONDS = 0.05
"""The port's timeout. It is set once, as pyserial reconfigures the port at each change."""
MAX_ATTEMPTS = 8
GREETING_BYTES = 200
PORT_ERRORS: tuple[type[Exception], ...] = (OSError,)
if sys.platform != "win32":
    import termios

    PORT_ERRORS += (termios.error,)
OPENING_ERRORS: tuple[type[Exception], ...] = (*PORT_ERRORS, ValueError, OverflowError)


class LineFault(Exception):
    """A request or its reply was lost, so the board's state is unknown."""


class Silence(LineFault):
    pass


@dataclass(frozen=True)
class Request:
    """`most` is the length of the longest payload that can answer it."""

    command: Command
    records: Sequence[bytes] = ()
    most: int = 0


class Session:
    """An open port. `greet` must come first, and again after every `LineFault`."""

    def __init__(self, port: str, baud: int | None = None) -> None:
        self.port, self.baud = port, baud or protocol.BAUD
        self.greeting: Greeting | None = None
        self.faults = 0
        self._recent: list[LineFault] = []
        self._number = self._silences = 0
        self._unread = bytearray()
        self._expected = 0  # the most bytes that may yet come; more is not our board talking
        try:
            self._serial = serial.serial_for_url(
                port, self.baud, exclusive=True, timeout=READ_SECONDS, write_timeout=sum(SILENCES)
            )
        except OPENING_ERRORS as error:
            raise _cannot_open(port, error) from None

    def close(self) -> None:
        with suppress(*PORT_ERRORS):
            self._serial.reset_output_buffer()  # or closing waits for a port that may be stuck
        self._serial.close()

    def greet(self) -> Greeting:
        """Begin the numbering afresh, and pass over whatever answered earlier requests."""
        head = self._send(Request(Command.OPEN, most=GREETING_BYTES))
        while (body := self._next_frame()) is None or body[:2] != head:
            pass
        self._expected = 0
        try:
            self.greeting = Greeting.read(body[2:])
        except ValueError as error:
            raise ToolError(
                f"The board on {self.port} speaks {error}. Build its bitstream again with this "
                "release, and flash it."
            ) from None
        return self.greeting

    def batches(self, command: Command, records: Sequence[bytes], most: int) -> Iterator[Request]:
        """The records in as few requests as hold them. Each is answered by up to `most` bytes."""
        assert self.greeting
        if records:
            room = self.greeting.room - protocol.FRAME_BYTES
            each = min(protocol.MAX_RECORDS, room // len(records[0]))
            for first in range(0, len(records), each):
                part = records[first : first + each]
                yield Request(command, part, most * len(part))

    def exchange(self, requests: Iterable[Request]) -> Iterator[tuple[Request, bytes]]:
        """Each request with its reply's payload. The board's slots are kept full meanwhile."""
        assert self.greeting
        waiting: deque[tuple[Request, bytes]] = deque()
        for request in requests:
            answered = (
                self._reply(*waiting.popleft()) if len(waiting) == self.greeting.slots else None
            )
            waiting.append((request, self._send(request)))
            if answered:
                yield answered
        while waiting:
            yield self._reply(*waiting.popleft())
        self._expected = 0

    def progressed(self) -> None:
        """Some work is now safe, so that earlier faults no longer count toward giving up."""
        self._recent.clear()

    def endure(self, fault: LineFault) -> None:
        """Count a fault, and raise `ToolError` if another attempt would not help."""
        self.faults += 1
        self._recent.append(fault)
        silences = sum(isinstance(recent, Silence) for recent in self._recent)
        if silences < len(SILENCES) and len(self._recent) < MAX_ATTEMPTS:
            return
        if self.greeting is None:
            raise ToolError(
                f"No Perceptron Machine answers on {self.port} at {self.baud} baud ({fault}). "
                "Check that the board is flashed, that this is its serial port, and that `baud` "
                "is the rate it was built for."
            )
        raise ToolError(
            f"The link to the board on {self.port} failed {len(self._recent)} times in a row "
            f"({fault}). Check the cable and the power, or build for a lower `baud`."
        )

    def _send(self, request: Request) -> bytes:
        """Returns the two bytes with which the reply must begin."""
        self._number = (self._number + 1) % 256
        self._expected += _on_the_line(request)
        with self._plugged_in():
            self._serial.write(protocol.request(self._number, request.command, request.records))
        return bytes([self._number, request.command])

    def _reply(self, request: Request, head: bytes) -> tuple[Request, bytes]:
        body = self._next_frame()
        if body is None:
            raise LineFault("a reply was damaged")
        if body[:2] != head:
            raise LineFault("a request or a reply was lost")
        self._expected -= max(0, _on_the_line(request) - len(protocol.frame(body)))
        return request, body[2:]

    def _next_frame(self) -> bytes | None:
        """The next frame's body, or None if it is damaged."""
        searched = 0
        while True:
            end = self._unread.find(FLAG, searched)
            if end < 0:
                searched = len(self._unread)
                self._unread += self._read()
                continue
            inside = bytes(self._unread[:end])
            del self._unread[: end + 1]
            if inside:
                return protocol.unframe(inside)

    def _read(self) -> bytes:
        if self._expected < 0:
            self._expected = 0
            self._unread.clear()
            raise LineFault("it sends bytes that were not asked for")
        room = self.greeting.room if self.greeting else 0
        timeout = SILENCES[min(self._silences, len(SILENCES) - 1)]
        timeout += 2 * room * protocol.BITS_PER_BYTE / self.baud
        data, deadline = b"", time.monotonic() + timeout
        with self._plugged_in():
            while not data and (time.monotonic() < deadline or self._serial.in_waiting):
                data = self._serial.read(max(1, self._serial.in_waiting))
        if not data:
            self._silences += 1
            raise Silence("it is silent")
        self._expected -= len(data)
        return data

    @contextmanager
    def _plugged_in(self) -> Iterator[None]:
        try:
            yield
        except PORT_ERRORS as error:
            raise ToolError(
                f"The port {self.port} stopped working ({error}). If the board was unplugged, "
                "plug it in and run again."
            ) from None


def _on_the_line(request: Request) -> int:
    """The most bytes of a reply: two flags, and every other byte escaped."""
    return 2 + 2 * (request.most + 4)


def _cannot_open(port: str, error: Exception) -> InputError:
    remedy = f"Check `port` and `baud`. {known_ports()}"
    if "Permission denied" in str(error):
        remedy = "On Linux, join the port's group, which is usually dialout."
    elif "lock" in str(error):
        remedy = "Close the program that is using it."
    reason = getattr(error.__context__, "strerror", None) or error
    return InputError(f"Cannot open the port {port}: {reason}. {remedy}")


def known_ports() -> str:
    from serial.tools.list_ports import comports

    names = sorted(port.device for port in comports() if port.vid is not None)
    if names:
        return f"The USB serial ports here are: {', '.join(names)}."
    return "No USB serial port is plugged in; `perceptron virtual-board` simulates one."
