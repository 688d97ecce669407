"""A simulator that stays running under a bench, in a folder of its own.

For each call we write `steps.txt`, send a number on standard input, wait for the line `@done`, and
read `seen.txt`.
"""

from __future__ import annotations

import shutil
import subprocess
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

from perceptron_model.errors import CircuitError
from perceptron_model.files import PathLike, whole_file

from .. import tools
from ..tools.pipe import Pipe, Timeout

Command = tuple[str | Path, list[str]]
"""A program and its arguments."""


def write_files(folder: Path, files: Mapping[str, str]) -> list[str]:
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return list(files)


class Simulation:
    """`build` compiles in a folder. With `vcd`, its bench dumps `wave.vcd`, which we copy there."""

    def __init__(
        self,
        build: Callable[[Path], Command],
        vcd: PathLike | None = None,
        timeout: Timeout | None = None,
    ) -> None:
        self._vcd, self._timeout = vcd, timeout
        with ExitStack() as stack:
            self._folder = stack.enter_context(tools.scratch())
            self._command = build(self._folder)
            self._running = stack.enter_context(ExitStack())
            self.restart()
            self._stack = stack.pop_all()

    def restart(self) -> None:
        """Begin again from power-on."""
        self._running.close()
        program, arguments = self._command
        self.process = self._running.enter_context(
            tools.started(program, arguments, self._folder, stdin=subprocess.PIPE)
        )
        name = program if isinstance(program, str) else "The simulation"
        self._talk = Pipe(name, self.process, self._folder, self._timeout)
        self._has_failed = False

    def play(self, steps: str, number: int = 0) -> list[str]:
        """The lines that the bench wrote for these steps."""
        (self._folder / "steps.txt").write_text(steps)
        try:
            self._talk.ask(str(number))
        except CircuitError:
            self._has_failed = True
            raise
        return (self._folder / "seen.txt").read_text(errors="replace").splitlines()

    def finish(self) -> str:
        """Let the bench run to its end, and return the last that was printed."""
        try:
            self._talk.finish()
        except CircuitError:
            self._has_failed = True
            raise
        return self._talk.printed

    def close(self) -> None:
        vcd, self._vcd = self._vcd, None
        with self._stack:
            if vcd is None:
                return
            if not self._has_failed:
                with suppress(CircuitError):
                    self.finish()
            if (wave := self._folder / "wave.vcd").exists():
                with whole_file(vcd) as scratch:
                    # On Windows, a file that is moved keeps its private folder's permissions.
                    shutil.copyfile(wave, scratch)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        if failure[0]:
            self._vcd = None
        self.close()
