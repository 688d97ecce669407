"""The files of a user's own HDL, as the option `rtl` names them: one or several."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike

Rtl = PathLike | Iterable[PathLike]


def rtl_files(rtl: Rtl) -> list[Path]:
    """Return the files that `rtl` names, in order and each once. A missing one is refused."""
    files: dict[Path, Path] = {}
    for path in map(Path, [rtl] if isinstance(rtl, str | os.PathLike) else rtl):
        if not path.is_file():
            raise InputError(f"There is no file {path}. Give `rtl` your Verilog file.")
        files.setdefault(path.resolve(), path)
    if not files:
        raise InputError("`rtl` names no file. Give it your Verilog files, or leave it out.")
    return list(files.values())


def name_of(files: Iterable[PathLike]) -> str:
    """Return the name by which messages refer to a design: its files, joined by +."""
    return " + ".join(map(str, files))
