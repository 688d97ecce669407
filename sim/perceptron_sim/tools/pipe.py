"""The pipe to a running simulator, and the timeouts that stop a design which never answers."""

from __future__ import annotations

import os
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from perceptron_model.errors import CircuitError

from .. import tools

DONE = b"@done"
"""A bench prints this when it has done what it was asked. That counts as its answer."""
KEPT_BYTES = 4096


@dataclass(frozen=True)
class Limits:
    """The time and the output that a user's design may take before it is stopped.

    None is no limit. A bench answers every few hundred samples at the latest. `answer_seconds` and
    `printed_bytes` count from one answer to the next, and `total_seconds` over all of a design's
    simulations.
    """

    answer_seconds: float | None = 5.0
    total_seconds: float | None = 60.0
    compile_seconds: float | None = 20.0
    printed_bytes: int | None = 10_000_000


@dataclass
class Timeout:
    """A timer that holds one design to its limits, over all of its simulations."""

    limits: Limits
    used_seconds: float = 0.0

    @contextmanager
    def watching(self, process: subprocess.Popen[str]) -> Iterator[None]:
        """Stop the process, and raise `CircuitError`, if this `with` block takes too long."""
        seconds, complaint = self._next_wait()
        overdue = threading.Event()

        def give_up() -> None:
            overdue.set()
            tools.stop(process)

        watchdog, began = threading.Timer(seconds or 0, give_up), time.monotonic()
        if seconds is not None:
            watchdog.start()
        try:
            yield
        finally:
            watchdog.cancel()
            self.used_seconds += time.monotonic() - began
        if overdue.is_set():
            raise CircuitError(complaint)

    def _next_wait(self) -> tuple[float | None, str]:
        """Return how long to wait for the next answer, and what to say if none comes."""
        seconds, total = self.limits.answer_seconds, self.limits.total_seconds
        if total is not None and (seconds is None or total - self.used_seconds < seconds):
            too_slow = f"The simulation was stopped at its limit of {total:g} seconds."
            return max(total - self.used_seconds, 0), too_slow
        return seconds, (
            f"The circuit hangs: the simulation stood still for {seconds or 0:g} seconds. "
            "Look for a combinational loop, or a loop or an always block that never waits."
        )


class Pipe:
    """The standard input and output of a running simulator.

    `printed` holds the end of what the simulator has printed since its last answer.
    """

    def __init__(self, process: subprocess.Popen[str], timeout: Timeout | None) -> None:
        assert process.stdout
        self._process, self._output = process, process.stdout.fileno()
        self._timeout = timeout or Timeout(Limits(None, None, None, None))
        self.printed = b""

    def send(self, line: str | None) -> None:
        """Send the simulator a line or, given None, the end of its input."""
        assert self._process.stdin
        # A broken pipe, which Windows reports as EINVAL, shows as an answer that never comes.
        with suppress(OSError):
            if line is None:
                self._process.stdin.close()
            else:
                print(line, file=self._process.stdin, flush=True)

    def await_answer(self) -> bool:
        """Wait until the simulator answers or ends, and return whether it answered."""
        most, count = self._timeout.limits.printed_bytes, 0
        with self._timeout.watching(self._process):
            while chunk := os.read(self._output, 1 << 16):
                _, done, after = (self.printed + chunk).rpartition(DONE)
                self.printed, count = after[-KEPT_BYTES:], count + len(chunk)
                if done:
                    return True
                if most is not None and count > most:
                    tools.stop(self._process)
                    raise CircuitError(
                        f"The circuit prints without end, and was stopped after {most:,} bytes. "
                        "Look for a loop that prints and never waits."
                    )
            self._process.wait()  # a program can close its output, and yet run on
        return False
