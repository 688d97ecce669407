"""The cache of what outside programs make. An entry is a folder, with its checksum beside it."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Sequence
from contextvars import Context
from pathlib import Path

from perceptron_model.errors import ToolError
from perceptron_model.files import scratch_beside


def cached(kind: str, key: Sequence[str], make: Callable[[Path], object]) -> Path:
    """Return a cached folder of build results. If it is missing, call `make(folder)` to fill it.

    `kind` names the sort of result, and `key` lists every text that it depends on. A half-made
    folder is never seen, and only one process makes it. A damaged one is made again.

    All runs share the cache, and `make` runs outside any sandbox. So it must never use a student's
    submitted files.
    """
    entry = _entry(kind, key)
    if _is_intact(entry):
        return entry
    from filelock import FileLock

    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ToolError(
            f"Cannot make the cache {entry.parent}: {error.strerror}. "
            "Set PERCEPTRON_CACHE to a folder that you can write."
        ) from None
    with FileLock(entry.with_suffix(".lock")):
        if not _is_intact(entry):
            _fill(entry, make)
    return entry


def _entry(kind: str, key: Sequence[str]) -> Path:
    """Return the path of the folder that the cache keeps for this key."""
    caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    root = os.environ.get("PERCEPTRON_CACHE") or Path(caches, "perceptron-machine").expanduser()
    digest = hashlib.sha256("\0".join(key).encode()).hexdigest()[:32]
    return Path(root, kind, digest).absolute()


def _fill(entry: Path, make: Callable[[Path], object]) -> None:
    """Create the cache folder `entry`: `make` fills a temporary one, which is then renamed."""
    with scratch_beside(entry) as fresh:
        fresh.mkdir()
        Context().run(make, fresh)  # an empty context has no current sandbox
        if entry.exists():
            entry.rename(fresh.with_name("damaged"))
        entry.with_suffix(".sha256").write_bytes(_checksum(fresh))
        fresh.rename(entry)


def _is_intact(entry: Path) -> bool:
    """Return whether the cache folder `entry` exists, and its files match their checksum."""
    try:
        return entry.is_dir() and entry.with_suffix(".sha256").read_bytes() == _checksum(entry)
    except OSError:
        return False


def _checksum(folder: Path) -> bytes:
    """Return a line for each file in the folder, with its digest and its name."""
    return "".join(
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(folder)}\n"
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    ).encode()
