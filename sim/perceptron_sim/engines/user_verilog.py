"""A user's own Verilog, as `rtl` gives it: one file or several."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike

from .. import tools

Rtl = PathLike | Iterable[PathLike]
COMPILE_SECONDS = 60.0


def rtl_files(rtl: Rtl) -> list[Path]:
    """The files in the order given. One that is named twice counts once."""
    files: dict[Path, Path] = {}
    for path in map(Path, [rtl] if isinstance(rtl, str | os.PathLike) else rtl):
        if not path.is_file():
            raise InputError(f"There is no file {path}. Give `rtl` your Verilog file.")
        files.setdefault(path.resolve(), path)
    if not files:
        raise InputError("`rtl` names no file. Give it your Verilog files, or leave it out.")
    return list(files.values())


def name_of(files: Iterable[PathLike]) -> str:
    """What messages call the circuit."""
    return " + ".join(map(str, files))


def compile_rtl(files: list[Path], folder: Path, top: str, *bench: str) -> None:
    """Compile module `top` with Icarus, from the files and any bench, to `compiled` in `folder`."""
    sources = [path.absolute() for path in files]
    includes = [f"-I{source.parent}" for source in sources]
    arguments = ["-g2012", *includes, "-o", "compiled", "-s", top, *bench, *map(str, sources)]
    done = tools.run("iverilog", arguments, folder, check=False, timeout=COMPILE_SECONDS)
    if not done.returncode:
        return
    complaint = tools.tail(done.stdout)
    for source, path in zip(sources, files, strict=True):
        complaint = complaint.replace(str(source), str(path))
    if "root module" in complaint:
        raise InputError(
            f"{name_of(files)} has no module `{top}`. Give the top module that name, or export it "
            "without a name of your own."
        )
    if "Unknown module type" in complaint:
        complaint += "\nGive each file of the design its own `rtl`."
    where = " beside the testbench" if bench else ""
    raise InputError(f"{name_of(files)} does not compile{where}:\n{complaint}")
