"""Checks that notice when a program ran out of disk space or memory, or was killed.

None of that is the fault of a circuit, so each raises `ToolError`.
"""

from __future__ import annotations

import re
import signal
import sys
from pathlib import Path

from perceptron_model.errors import ToolError

MORE_ROOM = "Free some disk space or raise `ulimit -f`; a shorter run makes a smaller waveform."
MORE_MEMORY = "Close other programs, raise `ulimit -v`, or try `core='folded'`, which is smaller."

# Compilers run their stages as children, whose fate shows only in what is printed.
_NO_ROOM = re.compile("file size limit exceeded|file too large|no space left|disk quota", re.I)
_NO_MEMORY = re.compile(
    "out of memory|cannot allocate|memory exhausted|bad_alloc|MemoryError|STORAGE_ERROR"
    "|failed to map segment",
    re.I,
)
_KILLED = re.compile(r"Killed signal|\bKilled(: 9)?$", re.M)


def check_ending(program: str | Path, status: int, printed: str) -> None:
    """Raise `ToolError` if a program ran out of room or memory, or a signal ended it."""
    if status == 0:
        return
    reason = signal.strsignal(-status) if status < 0 else ""
    if _NO_ROOM.search(f"{reason}\n{printed}"):
        raise ToolError(f"{program} had no room to write a file. {MORE_ROOM}")
    if _NO_MEMORY.search(printed):
        raise ToolError(f"{program} ran out of memory. {MORE_MEMORY}")
    if _KILLED.search(f"{reason}\n{printed}"):
        raise ToolError(f"{program} was killed, perhaps for lack of memory. {MORE_MEMORY}")
    if reason:
        raise ToolError(f"{program} was ended by a signal ({reason}) before it had finished.")


def check_room(folder: Path) -> None:
    """Raise `ToolError` if files in this temporary folder may be cut short for lack of space.

    Some tools carry on after a failed write, and still report success.
    """
    if sys.platform != "win32":
        import resource

        limit, _ = resource.getrlimit(resource.RLIMIT_FSIZE)
        for path in folder.iterdir():
            if path.is_file() and path.stat().st_size == limit:
                raise cannot_write(path.name, "File too large")
    probe = folder / ".room"
    try:
        probe.write_bytes(bytes(4096))
        probe.unlink()
    except OSError as error:
        raise cannot_write(f"in {folder.parent}", error.strerror) from None


def cannot_write(place: object, reason: str | None) -> ToolError:
    """Make the error for a file that could not be written, with advice on making room."""
    return ToolError(f"Cannot write {place}: {reason}. {MORE_ROOM}")
