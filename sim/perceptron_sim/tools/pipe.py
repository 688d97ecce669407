"""Talking to a running simulator, which a user's design may keep from ever answering."""

from __future__ import annotations

import os
import signal
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from perceptron_model.errors import CircuitError, ToolError

from .. import tools
from .limits import check_ending, check_room

DONE = b"@done"
KEPT_BYTES = 4096


@dataclass(frozen=True)
class Limits:
    """What a user's design may take before it is stopped. None is no limit.

    A bench answers every few hundred samples at the latest. `answer_seconds` and `printed_bytes`
    count from one answer to the next, and `total_seconds` over all of a design's simulations.
    """

    answer_seconds: float | None = 5.0
    total_seconds: float | None = 60.0
    compile_seconds: float | None = 20.0
    printed_bytes: int | None = 10_000_000


@dataclass
class Timeout:
    """One design's limits, and the time that it has used."""

    limits: Limits
    used_seconds: float = 0.0

    def next_wait(self) -> tuple[float | None, str]:
        """How long to wait for an answer, and what to say if none comes."""
        seconds, total = self.limits.answer_seconds, self.limits.total_seconds
        if total is not None and (seconds is None or total - self.used_seconds < seconds):
            too_slow = f"The simulation was stopped at its limit of {total:g} seconds."
            return max(total - self.used_seconds, 0), too_slow
        return seconds, (
            f"The circuit hangs: the simulation stood still for {seconds or 0:g} seconds. "
            "Look for a combinational loop, or a loop or an always block that never waits."
        )


class Pipe:
    """A bench takes a line on standard input, does its work, and prints `@done`.

    Without an `timeout` the circuit is our own, so any failure is the simulator's.
    """

    def __init__(
        self,
        name: str,
        process: subprocess.Popen[str],
        folder: Path,
        timeout: Timeout | None = None,
    ) -> None:
        self._name, self._process, self._folder = name, process, folder
        self._is_users = timeout is not None
        self._timeout = timeout or Timeout(Limits(None, None, None, None))
        self._kept = b""

    @property
    def printed(self) -> str:
        """The end of what the simulator has printed since its last answer."""
        return self._kept.decode(errors="replace").replace("\r", "")

    def ask(self, line: str) -> None:
        """Send the line, and wait for the answer."""
        assert self._process.stdin
        with suppress(OSError):  # a broken pipe, which Windows reports as EINVAL
            self._process.stdin.write(f"{line}\n")
            self._process.stdin.flush()
        if not self._listen():
            self._check_ending()
            said = tools.tail(self.printed, 5)
            raise CircuitError(f"The simulation ended in mid-run. {said}".strip())
        check_room(self._folder)

    def finish(self) -> None:
        """Send no more, and wait for the simulator to end."""
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        while self._listen():
            pass
        self._check_ending()

    def _listen(self) -> bool:
        """Whether an answer came before the simulator ended."""
        seconds, complaint = self._timeout.next_wait()
        overdue = threading.Event()

        def give_up() -> None:
            overdue.set()
            tools.stop(self._process)

        watchdog, began = threading.Timer(seconds or 0, give_up), time.monotonic()
        if seconds is not None:
            watchdog.start()
        try:
            answered = self._read_to_answer()
            if not answered:  # a program can close its output, and yet run on
                self._process.wait()
        finally:
            watchdog.cancel()
            self._timeout.used_seconds += time.monotonic() - began
        if overdue.is_set():
            raise CircuitError(complaint)
        return answered

    def _read_to_answer(self) -> bool:
        assert self._process.stdout
        most, count = self._timeout.limits.printed_bytes, 0
        while chunk := os.read(self._process.stdout.fileno(), 1 << 16):
            _, done, after = (self._kept + chunk).rpartition(DONE)
            self._kept, count = after[-KEPT_BYTES:], count + len(chunk)
            if done:
                return True
            if most is not None and count > most:
                tools.stop(self._process)
                raise CircuitError(
                    f"The circuit prints without end, and was stopped after {most:,} bytes. "
                    "Look for a loop that prints and never waits."
                )
        return False

    def _check_ending(self) -> None:
        """Raise `ToolError` if the simulator failed. Only a user's circuit can call `$fatal`."""
        status = self._process.wait()
        check_room(self._folder)
        if self._is_users and status == -signal.SIGABRT and "%Error" in self.printed:
            return  # as Verilator ends on `$fatal`
        check_ending(self._name, status, self.printed)
        if status and not self._is_users:
            raise ToolError(f"{self._name} failed:\n{tools.tail(self.printed)}")
