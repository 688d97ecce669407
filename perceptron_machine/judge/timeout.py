"""The limits that stop a user's design, if its simulation never answers or prints without end."""

from __future__ import annotations

import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from perceptron_model.errors import CircuitError
from perceptron_sim import tools


@dataclass(frozen=True)
class Limits:
    """The limits on time and on printed output, past which a user's simulation is stopped.

    `answer_seconds` and `printed_bytes` apply to each batch of a few hundred samples at most.
    `total_seconds` applies to all of a design's simulations together. None means no limit.
    """

    answer_seconds: float | None = 5.0
    total_seconds: float | None = 60.0
    compile_seconds: float | None = 20.0
    printed_bytes: int | None = 10_000_000


@dataclass
class Timeout:
    """A timer that stops a user's simulation if it hangs, or if the design's total time is up.

    `has_stopped` is whether it has stopped one.
    """

    limits: Limits
    used_seconds: float = 0.0
    has_stopped: bool = False

    @contextmanager
    def watching(self, process: subprocess.Popen[str]) -> Iterator[Callable[[int], None]]:
        """Stop the process, and raise `CircuitError`, if this `with` block takes too long.

        It yields a function to call with the number of bytes printed so far. That function stops
        the process if they are too many.
        """
        seconds, complaint = self._next_wait()
        overdue = threading.Event()

        def give_up() -> None:
            overdue.set()
            self.has_stopped = True
            tools.stop(process)

        def check_printed(count: int) -> None:
            most = self.limits.printed_bytes
            if most is not None and count > most:
                self.has_stopped = True
                tools.stop(process)
                raise CircuitError(
                    f"The circuit prints without end, and was stopped after {most:,} bytes. "
                    "Look for a loop that prints and never waits."
                )

        watchdog, began = threading.Timer(seconds or 0, give_up), time.monotonic()
        if seconds is not None:
            watchdog.start()
        try:
            yield check_printed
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
