"""Keeps a simulator program running in a temporary folder, and gives it work in batches.

For each batch we write `steps.txt`, send a number on standard input, wait for the line `@done`, and
read `seen.txt`.
"""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from pathlib import Path
from typing import Any, Protocol, Self

from perceptron_model.errors import CircuitError, ToolError
from perceptron_model.files import PathLike, whole_file

from .. import tools
from ..tools.limits import check_ending, check_room

Command = tuple[str | Path, list[str]]
"""A command line, as a program and its arguments."""
DONE = b"@done"
ENDED = "The simulation ended in mid-run"
KEPT_BYTES = 4096
"""Only this much is kept of what a simulator prints, which is enough for its last message."""


class Watchdog(Protocol):
    """The interface of a guard that stops the simulation of a user's design if it never answers."""

    def watching(self, process: Any) -> AbstractContextManager[Callable[[int], None]]:
        """Watch the simulator's `process` during one wait for an answer, as a `with` block.

        It yields a function, which is to be called with the count of bytes printed so far.
        """


class Simulation:
    """A simulator that runs a testbench in another process, until it is closed.

    `build` compiles the testbench in a folder, and returns the command that runs it. If that writes
    `wave.vcd`, the file is copied to `vcd` at the end, below the `comment`.

    Give a `timeout` only for a user's design. Without one, the circuit is trusted, and a crash is
    blamed on the simulator.
    """

    def __init__(
        self,
        build: Callable[[Path], Command],
        vcd: PathLike | None = None,
        timeout: Watchdog | None = None,
        comment: str = "",
    ) -> None:
        self._vcd, self._timeout, self._comment = vcd, timeout, comment
        with ExitStack() as stack:
            self._folder = stack.enter_context(tools.scratch())
            self._command = build(self._folder)
            self._running = stack.enter_context(ExitStack())
            self.restart()
            self._resources = stack.pop_all()

    def restart(self) -> None:
        """Start the simulator again, so that the circuit is as it was at power-on."""
        self._running.close()
        started = tools.started(*self._command, self._folder, stdin=subprocess.PIPE)
        self.process = self._running.enter_context(started)
        self._printed, self._is_idle = b"", True

    def play(self, steps: str, number: int = 0) -> list[str]:
        """Have the testbench carry out `steps`, and return the lines that it wrote in answer.

        `steps` has a line for each action on the circuit's ports, such as a reset. `number` goes
        to the testbench's standard input, to start it. In training it is the length of a pass.
        """
        (self._folder / "steps.txt").write_text(steps)
        self._is_idle = False
        with suppress(OSError):  # a broken pipe shows below, as an answer that does not come
            print(number, file=self.process.stdin, flush=True)
        if not self._await_answer():
            said = tools.tail(self._last_words(), 5)
            raise CircuitError(f"{ENDED}. {said}".strip())
        self._is_idle = True
        check_room(self._folder)
        return (self._folder / "seen.txt").read_text(errors="replace").splitlines()

    def finish(self) -> str:
        """Let the testbench run to its end, and return the simulator's last output."""
        assert self.process.stdin
        self._is_idle = False
        with suppress(OSError):
            self.process.stdin.close()
        while self._await_answer():
            pass
        return self._last_words()

    def _await_answer(self) -> bool:
        """Wait until the simulator reports that it has done its work. Return False if it exits."""
        process, timeout, count = self.process, self._timeout, 0
        assert process.stdout
        with timeout.watching(process) if timeout else nullcontext() as check_printed:
            while chunk := os.read(process.stdout.fileno(), 1 << 16):
                _, done, after = (self._printed + chunk).rpartition(DONE)
                self._printed, count = after[-KEPT_BYTES:], count + len(chunk)
                if done:
                    return True
                if check_printed:
                    check_printed(count)
            process.wait()  # a program can close its output, and yet run on
        return False

    def _last_words(self) -> str:
        """Return what the simulator printed before it ended, or raise `ToolError` if it failed."""
        program, status = self._command[0], self.process.wait()
        name = program if isinstance(program, str) else "The simulation"
        printed = self._printed.decode(errors="replace").replace("\r", "")
        check_room(self._folder)
        # A user's design may call `$fatal`, on which Verilator aborts.
        if not (self._timeout and status == -signal.SIGABRT and "%Error" in printed):
            check_ending(name, status, printed)
        if status and not self._timeout:
            raise ToolError(f"{name} failed:\n{tools.tail(printed)}")
        return printed

    def close(self) -> None:
        """End the simulator, and save its waveform if one was asked for."""
        vcd, self._vcd = self._vcd, None
        with self._resources:
            if vcd and self._is_idle:  # a simulator completes its waveform only as it ends
                with suppress(CircuitError):
                    self.finish()
            if vcd and (wave := self._folder / "wave.vcd").exists():
                with (
                    whole_file(vcd) as scratch,
                    scratch.open("wb") as copy,
                    wave.open("rb") as file,
                ):
                    copy.write(self._comment.encode())
                    shutil.copyfileobj(file, copy)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        if failure[0]:
            self._vcd = None
        self.close()
