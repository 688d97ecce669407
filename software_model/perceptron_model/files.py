"""Writes output files so that a failure never leaves one half written."""

from __future__ import annotations

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError, ToolError

PathLike = str | os.PathLike[str]


def check_writable(path: PathLike) -> None:
    """Raise an error if a file cannot be written at `path`. Call it before any long work."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{target} is a folder. Name a file to write.")
    if target.exists() and not target.is_file():
        raise InputError(f"{target} is not a plain file. Name a file to write.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {target}: there is no folder {target.parent}. Create it.")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise InputError(f"Cannot write {target}: permission denied. Choose another place.")


def cannot_change(path: PathLike, error: OSError) -> InputError:
    """Make the error for a file that is locked or read-only."""
    return InputError(
        f"Cannot change {path}: {error.strerror}. If another program has it open, close it there "
        "and try again."
    )


@contextmanager
def scratch_beside(target: Path) -> Iterator[Path]:
    """Yield a temporary path with the name of `target`, in a hidden folder next to it."""
    # Not `tempfile`: on Windows, a file keeps its private folder's permissions when it moves.
    folder = target.with_name(f".perceptron-{secrets.token_hex(6)}")
    folder.mkdir()
    try:
        yield folder / target.name
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def whole_file(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path to write to. It replaces `path` if the `with` block succeeds."""
    check_writable(path)
    target = Path(path).resolve()
    with scratch_beside(target) as scratch:
        try:
            yield scratch
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
                raise
            raise ToolError(
                f"Cannot write {path}: {error.strerror}. Free some space or raise the limit on "
                "files, or choose another place."
            ) from None
        if target.exists():
            shutil.copymode(target, scratch)
        try:
            scratch.replace(target)
        except PermissionError as error:
            raise cannot_change(path, error) from None
