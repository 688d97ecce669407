"""Two stand-ins for a USB serial port, through which a program can talk to the virtual board.

Both have the same methods, and a `name` that the program (the host) opens. Bytes that no host reads
are lost, as on a wire.
"""

from __future__ import annotations

import os
import select
import socket
from contextlib import suppress

from perceptron_model.errors import InputError


class Terminal:
    """A serial transport that is a pseudo-terminal, so that it looks like a real serial port."""

    def __init__(self) -> None:
        import termios
        import tty

        self._ours, self._theirs = os.openpty()  # holding both keeps it alive between hosts
        tty.setraw(self._theirs)
        os.set_blocking(self._ours, False)
        self.name = os.ttyname(self._theirs)
        speeds = (name for name in dir(termios) if name[0] == "B" and name[1:].isdigit())
        self._rates = {getattr(termios, name): int(name[1:]) for name in speeds}
        self._settings = termios.tcgetattr
        self._unset = self._settings(self._theirs)

    def read(self, timeout: float) -> bytes:
        """Return the bytes that the host has sent, after waiting up to `timeout` for some."""
        return os.read(self._ours, 4096) if select.select([self._ours], [], [], timeout)[0] else b""

    def write(self, data: bytes) -> None:
        with suppress(BlockingIOError):
            os.write(self._ours, data)

    def baud(self) -> int | None:
        """Return the baud rate that the host has set, or None if it has set none."""
        settings = self._settings(self._theirs)
        return None if settings == self._unset else self._rates.get(settings[5])

    def close(self) -> None:
        os.close(self._ours)
        os.close(self._theirs)


class Loopback:
    """A serial transport that is a TCP socket, open to one host on this computer at a time.

    Port 0 stands for any free port.
    """

    def __init__(self, port: int) -> None:
        try:
            self._server = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise InputError(
                f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Give `listen` "
                "another, or 0 for any free one."
            ) from None
        self._host: socket.socket | None = None
        self.name = f"socket://127.0.0.1:{self._server.getsockname()[1]}"

    def read(self, timeout: float) -> bytes:
        """Return the bytes that the host has sent, or let in a host if there is none."""
        if not select.select([self._host or self._server], [], [], timeout)[0]:
            return b""
        if self._host is None:
            self._host = self._server.accept()[0]
            self._host.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._host.setblocking(False)
            return b""
        with suppress(OSError):
            if data := self._host.recv(4096):
                return data
        self._hang_up()
        return b""

    def write(self, data: bytes) -> None:
        if self._host and data:
            with suppress(OSError):
                self._host.send(data)

    def baud(self) -> None:
        """Return None, as a socket has no baud rate."""

    def _hang_up(self) -> None:
        """Drop the host's connection, so that another host can come in."""
        if self._host:
            self._host.close()
        self._host = None

    def close(self) -> None:
        self._hang_up()
        self._server.close()
