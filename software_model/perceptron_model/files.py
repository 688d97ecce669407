"""Writing outputs whole or not at all."""

from __future__ import annotations

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from .errors import InputError, ToolError

PathLike = str | os.PathLike[str]


def check_writable(path: PathLike) -> None:
    """Refuse an output path now, rather than after the work that fills it."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{target} is a folder. Name a file to write.")
    if target.exists() and not target.is_file():
        raise InputError(f"{target} is not a plain file. Name a file to write.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {target}: there is no folder {target.parent}. Create it.")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise InputError(f"Cannot write {target}: permission denied. Choose another place.")


@contextmanager
def whole_file(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path of the same name, which replaces `path` if the block succeeds."""
    check_writable(path)
    target = Path(path).resolve()
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".perceptron-") as folder:
        scratch = Path(folder, target.name)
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
        scratch.replace(target)


def write_folder(folder: PathLike, files: Mapping[str, str | bytes]) -> list[Path]:
    """Write all of the files or none, and leave whatever else the folder holds."""
    root = Path(folder)
    if root.exists() and not root.is_dir():
        raise InputError(f"{root} is a file. Give `out` the name of a folder.")
    with ExitStack() as stack:
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            scratch = stack.enter_context(whole_file(root / name))
            scratch.write_bytes(content.encode() if isinstance(content, str) else content)
    return [root / name for name in files]
