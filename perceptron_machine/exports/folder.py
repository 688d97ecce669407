"""Writing an export into a folder that may hold a user's own files, and other exports."""

from __future__ import annotations

from pathlib import Path

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike, write_folder
from perceptron_sim.testbench.files import SUFFIXES

from ..fpga.project import generated_files
from .bus import bus_file_names
from .contents import README, TITLE, title_for
from .header import MARK


def write_export(files: dict[str, str], name: str, out: PathLike) -> list[Path]:
    """Write all of the files or none, and return their paths."""
    folder = Path(out)
    readme = _readme_name(folder, name)
    files = {readme if file == README else file: text for file, text in files.items()}
    modules = [f"{name}.{suffix}" for suffix in SUFFIXES.values()]
    optional = generated_files(name) | bus_file_names(name)
    marks = dict.fromkeys([*modules, f"{name}.core", *optional], MARK)
    if MARK not in _text(folder / f"{name}.core"):  # then no earlier export left a testbench here
        marks |= {file: MARK for file in files if file.startswith(f"{name}_")}
    _refuse_users_work(folder, files, marks | {readme: TITLE})
    paths = write_folder(folder, files)
    # An earlier export's top level would still build, but around a design that it does not fit.
    for stale in optional - files.keys():
        if MARK in _text(folder / stale):
            (folder / stale).unlink()
    return paths


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""


def _readme_name(folder: Path, name: str) -> str:
    """README.md belongs to the first export in a folder."""
    title = _text(folder / README).partition("\n")[0]
    return f"README-{name}.md" if title.startswith(TITLE) and title != title_for(name) else README


def _refuse_users_work(folder: Path, files: dict[str, str], marks: dict[str, str]) -> None:
    """A README or a module of the same name may be the user's own, such as a filled-in skeleton."""
    for file in files:
        if file in marks and (folder / file).is_file():
            text = _text(folder / file)
            if marks[file] not in text and text != files[file]:
                raise InputError(
                    f"{folder / file} exists and is not a generated file, so it may be your own "
                    "work. Move it away, or give `out` another folder."
                )
