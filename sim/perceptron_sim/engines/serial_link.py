"""The host's end of the serial link to a board. docs/protocol.md describes what crosses it."""

from __future__ import annotations

import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

import serial

from perceptron_hdl import protocol
from perceptron_hdl.protocol import FLAG, Command, Greeting
from perceptron_model.errors import InputError, ToolError

T = TypeVar("T")
SILENCES = (1.0, 2.0, 3.0)
"""The seconds to wait for a byte. Each silence makes it longer, as a virtual board can be slow."""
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
    """No byte came from the board in time."""


@dataclass(frozen=True)
class BoardRequest:
    """A command for the board, with its encoded samples, loads or reads in `records`.

    `most` is the most bytes of data that its reply can hold.
    """

    command: Command
    records: Sequence[bytes] = ()
    most: int = 0


class SerialLink:
    """An open serial port to a board, which sends requests and returns their replies in order.

    Call its `greet` method before the first request, and again after a message was lost.
    """

    def __init__(self, port: str | None, baud: int | None = None) -> None:
        if not port:
            raise InputError(f"Name the board's serial port with `port`. {_known_ports()}")
        if baud is not None and baud < 1:
            raise InputError(f"`baud` must be 1 or more, not {baud}.")
        self.port, self.baud = port, baud or protocol.BAUD
        self.greeting: Greeting | None = None
        self.faults = 0  # how many `LineFault`s there have been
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
        """Open a session with the board, and return its greeting. Older replies are dropped."""
        head = self._send(BoardRequest(Command.OPEN, most=GREETING_BYTES))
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

    def batches(
        self, command: Command, records: Sequence[bytes], most: int
    ) -> Iterator[BoardRequest]:
        """Yield as few requests as can hold the `records`, which are encoded samples, loads or
        reads.

        `most` is the most bytes that the board sends back for each record.
        """
        assert self.greeting
        if records:
            room = self.greeting.room - protocol.FRAME_BYTES
            each = min(protocol.MAX_RECORDS, room // len(records[0]))
            for first in range(0, len(records), each):
                part = records[first : first + each]
                yield BoardRequest(command, part, most * len(part))

    def exchange(self, requests: Iterable[BoardRequest]) -> Iterator[tuple[BoardRequest, bytes]]:
        """Send the requests, and yield each one with the data of its reply.

        To keep the line busy, it sends ahead as many requests as the board can buffer.
        """
        assert self.greeting
        waiting: deque[tuple[BoardRequest, bytes]] = deque()
        for request in requests:
            is_full = len(waiting) == self.greeting.slots
            answered = self._reply(*waiting.popleft()) if is_full else None
            waiting.append((request, self._send(request)))
            if answered:
                yield answered
        while waiting:
            yield self._reply(*waiting.popleft())
        self._expected = 0

    def ask(self, requests: Iterable[BoardRequest]) -> bytes:
        """Send requests whose replies have a known length, and return their payloads joined."""
        payloads = []
        for request, payload in self.exchange(requests):
            if len(payload) != request.most:
                raise LineFault("a reply has the wrong length")
            payloads.append(payload)
        return b"".join(payloads)

    def retry(self, attempt: Callable[[], T]) -> T:
        """Call `attempt` until no `LineFault` stops it. Too many in a row raise `ToolError`."""
        self.note_progress()
        while True:
            try:
                return attempt()
            except LineFault as fault:
                self._count(fault)

    def note_progress(self) -> None:
        """Forget the recent faults, as some work has succeeded. Only faults in a row make us give
        up.
        """
        self._recent.clear()

    def _count(self, fault: LineFault) -> None:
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

    def _send(self, request: BoardRequest) -> bytes:
        """Send a request. Return its number and command, the two bytes that begin its reply."""
        self._number = (self._number + 1) % 256
        self._expected += _on_the_line(request)
        with self._plugged_in():
            self._serial.write(protocol.request(self._number, request.command, request.records))
        return bytes([self._number, request.command])

    def _reply(self, request: BoardRequest, head: bytes) -> tuple[BoardRequest, bytes]:
        """Receive the reply to a request, and check that it begins with `head`."""
        body = self._next_frame()
        if body is None:
            raise LineFault("a reply was damaged")
        if body[:2] != head:
            raise LineFault("a request or a reply was lost")
        self._expected -= max(0, _on_the_line(request) - len(protocol.frame(body)))
        return request, body[2:]

    def _next_frame(self) -> bytes | None:
        """Receive the board's next message, and return its contents, or None if it is damaged."""
        while True:
            while FLAG not in self._unread:
                self._unread += self._read()
            inside, _, self._unread = self._unread.partition(bytes([FLAG]))
            if inside:
                return protocol.unframe(bytes(inside))

    def _read(self) -> bytes:
        """Wait for bytes from the board, and return them.

        Raise `LineFault` if none come in time, or if the board has sent more than was asked for.
        """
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
        """Turn an error of the port, in this `with` block, into a message about the cable."""
        try:
            yield
        except PORT_ERRORS as error:
            raise ToolError(
                f"The port {self.port} stopped working ({error}). If the board was unplugged, "
                "plug it in and run again."
            ) from None


def _on_the_line(request: BoardRequest) -> int:
    """Return the most bytes that the reply to a request can take on the serial line.

    At worst, escaping doubles every byte between the two marker bytes.
    """
    return 2 + 2 * (request.most + 4)


def _cannot_open(port: str, error: Exception) -> InputError:
    """Make the error for a port that does not open, with the remedy for its cause."""
    remedy = f"Check `port` and `baud`. {_known_ports()}"
    if "Permission denied" in str(error):
        remedy = "On Linux, join the port's group, which is usually dialout."
    elif "lock" in str(error):
        remedy = "Close the program that is using it."
    reason = getattr(error.__context__, "strerror", None) or error
    return InputError(f"Cannot open the port {port}: {reason}. {remedy}")


def _known_ports() -> str:
    """Return a sentence that lists the USB serial ports of this computer."""
    from serial.tools.list_ports import comports

    names = sorted(port.device for port in comports() if port.vid is not None)
    if names:
        return f"The USB serial ports here are: {', '.join(names)}."
    return "No USB serial port is plugged in; `perceptron virtual-board` simulates one."
