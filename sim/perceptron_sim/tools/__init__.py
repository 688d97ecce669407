"""The launcher: the one place that finds and starts outside programs, and makes sure they end."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import metadata
from pathlib import Path
from typing import Any, Protocol

from perceptron_model.errors import ToolError

from .cache import cached as cached
from .install import INSTALL
from .limits import check_ending, check_room

STATIC_LIBRARY = ["-static-libstdc++", "-Wl,--exclude-libs,ALL"]


class ToolTimeout(ToolError):
    """A program ran past the time that it was given."""


class Confinement(Protocol):
    """The interface of a sandbox, which limits what the programs started inside it can do.

    They may write only in `folder`, and get only the variables in `environment`. The folder
    `running` has an empty file for each program that is running, named by its process group's
    number.
    """

    folder: Path
    running: Path
    environment: dict[str, str]

    def entry(self, *, is_linker: bool) -> Callable[[], None]:
        """Make the function that a new process calls to enter the sandbox."""


current_sandbox: ContextVar[Confinement | None] = ContextVar("sandbox", default=None)
"""The sandbox in which this thread starts its programs, or None if they run unconfined."""


def find(program: str) -> str | None:
    """Return the path of a program, or None if it is not installed.

    A copy that pip installed here as `yowasp-<program>` is preferred, as this project pins its
    version.
    """
    scripts = sysconfig.get_path("scripts")
    return (
        shutil.which(f"yowasp-{program}", path=scripts)
        or shutil.which(program)
        or shutil.which(program, path=scripts)
        or shutil.which(f"yowasp-{program}")
    )


def missing(program: str) -> str:
    """Say that a program is not installed, and how to install it."""
    return f"{program} is not installed. Install it with {INSTALL[program]}."


def require(program: str) -> str:
    """Return the path of a program, or raise `ToolError` with its install command."""
    if program == "python":
        return sys.executable
    found = find(program)
    if found is None:
        raise ToolError(missing(program))
    return found


def identity(program: str) -> str:
    """Return a text that changes whenever the program does, without starting the program."""
    path = Path(require(program)).resolve()
    if path.name.startswith("yowasp-"):
        with suppress(metadata.PackageNotFoundError):
            return f"{path.stem} {metadata.version(path.stem)}"
    return f"{path} {path.stat().st_mtime_ns}"


@contextmanager
def started(
    program: str | Path,
    arguments: Sequence[str],
    folder: Path,
    *,
    env: Mapping[str, str] | None = None,
    is_linker: bool = False,
    **pipes: Any,
) -> Iterator[subprocess.Popen[str]]:
    """Start a program, and end it with all of its children when the `with` block is left.

    `program` is a name to look up, or a `Path` to run as it is. Name files relative to `folder`, as
    the tools that pip installs cannot see the real /tmp.

    If there is a `current_sandbox`, the program starts inside it. There it can create executable
    files only if `is_linker` is set.
    """
    command = [str(program) if isinstance(program, Path) else require(program), *arguments]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE} | pipes
    sandbox = current_sandbox.get()
    inherited = sandbox.environment if sandbox else os.environ
    with subprocess.Popen(
        command,
        cwd=folder,
        # Python on Windows would write to a pipe in a code page, which lacks most characters.
        env={**inherited, "PYTHONIOENCODING": "utf-8", **(env or {})},
        stderr=pipes.pop("stderr", subprocess.STDOUT),
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
        preexec_fn=sandbox.entry(is_linker=is_linker) if sandbox else None,
        **pipes,
    ) as process:
        try:
            if sandbox:
                (sandbox.running / str(process.pid)).touch()
            yield process
        finally:
            stop(process)
            if sandbox:
                (sandbox.running / str(process.pid)).unlink(missing_ok=True)
            if process.stdin:
                with suppress(OSError):  # a broken pipe, which Windows reports as EINVAL
                    process.stdin.close()
            process.wait()


def stop(process: subprocess.Popen[str]) -> None:
    """End a program that `started` gave, and all of its children."""
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def run(
    program: str | Path,
    arguments: Sequence[str],
    folder: Path,
    *,
    check: bool = True,
    timeout: float | None = None,
    env: Mapping[str, str] | None = None,
    is_linker: bool = False,
) -> subprocess.CompletedProcess[str]:
    """Run a program to its end, and return the finished process, with its output in `stdout`.

    A failure raises `ToolError`, unless `check` is False. Being killed, or running out of disk
    space or memory, always raises it.
    """
    with started(program, arguments, folder, env=env, is_linker=is_linker) as process:
        try:
            printed, _ = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            raise ToolTimeout(f"{program} did not finish in {timeout:g} seconds.") from None
    check_ending(program, process.returncode, printed)
    if check and process.returncode:
        raise ToolError(f"{program} failed:\n{tail(printed)}")
    return subprocess.CompletedProcess(process.args, process.returncode, printed)


def own_cxx_library(folder: Path) -> list[str]:
    """Return the flags that make the compiler copy its own C++ standard library into what it
    builds.

    Without them, the result would use the library that Python has loaded, which may be too old. The
    list is empty if the compiler has no copy to link, as on macOS and Fedora.
    """
    archive = run("c++", ["-print-file-name=libstdc++.a"], folder).stdout.strip()
    return STATIC_LIBRARY if Path(archive).is_absolute() else []


def tail(printed: str, lines: int = 12) -> str:
    """Return the last few lines that a program printed, where its error usually is."""
    return "\n".join(printed.strip().splitlines()[-lines:])


def write_files(folder: Path, files: Mapping[str, str]) -> list[str]:
    """Write each text into the folder under its name, and return the names."""
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return list(files)


@contextmanager
def scratch(files: Mapping[str, str] | None = None) -> Iterator[Path]:
    """Make a temporary folder for programs to work in, with these files' texts in it.

    Leaving the `with` block raises `ToolError` if the programs ran out of room there.
    """
    sandbox = current_sandbox.get()
    parent = sandbox.folder if sandbox else None
    with tempfile.TemporaryDirectory(prefix="perceptron-", dir=parent) as name:
        try:
            write_files(Path(name), files or {})
            yield Path(name)
        except Exception:
            check_room(Path(name))  # a file that was cut short is the likelier cause
            raise
        check_room(Path(name))
