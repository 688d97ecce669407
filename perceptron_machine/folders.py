"""Writes output folders, without overwriting a file that the user made or changed."""

from __future__ import annotations

import hashlib
import json
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike, cannot_change, scratch_beside, whole_file

RECORD = ".perceptron-files.json"
"""The record holds a checksum of each file that was written, by its path in the folder."""


class OutputFolder:
    """A folder to write into. It replaces only files that this program wrote and nobody changed.

    With `force`, any file that is in the way is replaced. The command's `inputs` never are.
    """

    def __init__(
        self, path: PathLike, *, force: bool = False, inputs: Iterable[PathLike] = ()
    ) -> None:
        self.path, self.force = Path(path), force
        self._inputs: set[tuple[int, int]] = set()
        self.protect(inputs)
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. Give `out` the name of a folder.")

    def protect(self, inputs: Iterable[PathLike]) -> None:
        """Add to the inputs, which are never replaced."""
        self._inputs |= {_file_id(file) for file in inputs if Path(file).is_file()}

    def check(self, names: Iterable[str], stale: Collection[str] = ()) -> None:
        """Raise an error if writing the files in `names` would replace one that must be kept.

        Call this before long work, so as to fail early. `stale` names files that would be removed.
        """
        record = self._record()
        for name in [*names, *(record.keys() & stale)]:
            self._check_file(self.path / name, {record.get(name)})

    def write(self, files: Mapping[str, str | bytes], stale: Collection[str] = ()) -> list[Path]:
        """Write all of the files or none, and return their paths.

        `stale` names files to remove, if an earlier run wrote them and this one does not.
        """
        contents = {
            name: content.encode() if isinstance(content, str) else content
            for name, content in files.items()
        }
        record = self._record()
        removed = sorted((record.keys() & stale) - files.keys())
        self.check(removed)
        for name, content in contents.items():
            # A file that already holds what would be written is no loss, whoever made it.
            self._check_file(self.path / name, {record.get(name), _checksum(content)})
        for name in removed:
            del record[name]
        record |= {name: _checksum(content) for name, content in contents.items()}
        contents[RECORD] = json.dumps(record, indent=1, sort_keys=True).encode()
        self._change_all(dict.fromkeys(removed) | contents)
        return [self.path / name for name in files]

    def _record(self) -> dict[str, str]:
        """Read the checksums of the files that earlier runs wrote here.

        If they are lost or damaged, every file counts as the user's.
        """
        try:
            return msgspec.json.decode((self.path / RECORD).read_bytes(), type=dict[str, str])
        except (FileNotFoundError, ValueError, msgspec.MsgspecError):
            return {}

    def _check_file(self, path: Path, checksums: set[str | None]) -> None:
        """Refuse to replace a file that is an input, or that has none of these `checksums`."""
        if not path.exists():
            return
        if not path.is_file():
            raise InputError(f"{path} is in the way, and is no plain file. Move it away.")
        if _file_id(path) in self._inputs:
            raise InputError(f"`out` would overwrite the input {path}. Name another folder.")
        try:
            with path.open("r+b") as file:  # on Windows, this fails if another program has it open
                found = _checksum(file.read())
        except PermissionError as error:
            raise cannot_change(path, error) from None
        if found not in checksums and not self.force:
            raise InputError(
                f"{path} exists and is not as an earlier run left it, so it may be your own work. "
                "Move it away, give `out` another folder, or give `force` to lose it."
            )

    def _change_all(self, changes: Mapping[str, bytes | None]) -> None:
        """Write each file, or remove it if its content is None. Any failure restores them all."""
        with ExitStack() as backups, ExitStack() as undo:
            for name, content in changes.items():
                path = self.path / name
                path.parent.mkdir(parents=True, exist_ok=True)
                target = path.resolve()
                backup = backups.enter_context(scratch_beside(target))
                if target.exists():
                    shutil.copy2(target, backup)
                undo.callback(_put_back, backup, target)
                if content is None:
                    _remove(path)
                else:
                    with whole_file(path) as scratch:
                        scratch.write_bytes(content)
            undo.pop_all()


def _remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except PermissionError as error:
        raise cannot_change(path, error) from None


def _put_back(backup: Path, target: Path) -> None:
    """Restore a file from its backup, or remove it if it was new."""
    with suppress(OSError):  # a file that is locked was never changed
        if backup.exists():
            backup.replace(target)
        else:
            target.unlink()


def _file_id(path: PathLike) -> tuple[int, int]:
    """Return a file's device and inode, which are the same under any name or link."""
    status = Path(path).stat()
    return status.st_dev, status.st_ino


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
