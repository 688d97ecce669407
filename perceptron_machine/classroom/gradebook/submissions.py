"""Finding the submissions among what was handed in, and the files to judge in each."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from perceptron_model.errors import InputError

from ...judge.designs.submission import Submission
from ...judge.sources import is_heading
from ...judge.user_rtl.sources import HDL_SUFFIXES, VHDL_SUFFIXES, list_files
from ..exercises.folder import holds_keys
from ..exercises.matching import first_lines
from .folder import FEEDBACK, MARKS

MOST_FILE_BYTES, MOST_FILES = 5_000_000, 2_000
PYTHON_SUFFIXES, TABLE_SUFFIXES = (".py", ".ipynb"), (".csv", ".tsv", ".xlsx", ".xls", ".ods")
NOT_WORK = re.compile(r"\..*|~\$.*|__MACOSX|__pycache__|venv")
"""Files and folders with these names are left by editors, archives and Python, and are ignored."""
SHEET = re.compile("result.*mistake.*fault")
"""A grade sheet has these headings."""
MOODLE = re.compile(r"([^/]*?)_\d+_assignsubmission_file")
"""Moodle starts the name of each student's folder or file in this way, with the student's name."""


def submissions_in(given: Sequence[Path], *, one_for_each_file: bool) -> dict[str, Path]:
    """Return the submissions among the `given` files and folders, by names that tell them apart.

    Each given path is one, unless it is a download from Moodle, or each file is wanted by itself.
    """
    paths = []
    for path in given:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        inside = sorted(path.iterdir()) if path.is_dir() and not MOODLE.match(path.name) else []
        if path.is_dir() and one_for_each_file:
            paths += [file for file in files_in(path) if not holds_keys(file.parent)]
        elif any(MOODLE.match(entry.name) for entry in inside):
            paths += filter(_is_work, inside)
        else:
            paths.append(path)
    paths = [path for path in paths if not (path / MARKS).exists() or files_in(path)]
    whole = {Path(os.path.abspath(path)): path for path in paths}  # noqa: PTH100
    root = os.path.commonpath([path.parent for path in whole] or [Path()])
    return {path.relative_to(root).as_posix(): given for path, given in whole.items()}


def moodle_name(path: Path) -> str | None:
    """Return the name of the student who handed in this file or folder through Moodle, if any."""
    found = MOODLE.search(path.absolute().as_posix())
    return found[1] if found else None


def files_in(folder: Path) -> list[Path]:
    """List the files in a folder and below it, without hidden ones or earlier results."""

    def walk() -> Iterator[Path]:
        for place, folders, files in os.walk(folder):
            folders[:] = [name for name in folders if _is_work(Path(place, name))]
            paths = (Path(place, name) for name in files)
            yield from (path for path in paths if path.is_file() and _is_work(path))

    found = sorted(islice(walk(), MOST_FILES + 1))
    if len(found) > MOST_FILES:
        raise InputError(f"{folder} has over {MOST_FILES:,} files. Hand in only the work.")
    return found


def _is_work(path: Path) -> bool:
    """Return False for clutter, for earlier results, and for a teacher's copies of the sheet."""
    is_ours = path.name == FEEDBACK or (path.match("grades*") and _has_line(path, SHEET.search))
    return not (NOT_WORK.fullmatch(path.name) or (is_ours and (path.parent / MARKS).exists()))


def is_table(path: Path) -> bool:
    """Return whether a file is a table. A .txt counts only with headings such as pass, sample."""
    suffix = path.suffix.lower()
    return _has_line(path) if suffix == ".txt" else suffix in TABLE_SUFFIXES


def _has_line(path: Path, test: Callable[[str], object] = is_heading) -> bool:
    """Return whether a file has a line that passes the `test`: by default, a trace's headings."""
    with suppress(InputError, OSError):
        return any(map(test, first_lines(path)))
    return False


def work_in(path: Path) -> tuple[str, list[Path]]:
    """Return the kind of a submission, and its files to judge: HDL, or else Python, or a table."""
    files = files_in(path) if path.is_dir() else [path]
    design = list[Path]()
    with suppress(InputError):  # a folder may have no HDL, or only testbenches
        if path.is_dir() or path.suffix.lower() in (*HDL_SUFFIXES, ".f"):
            design = [f for f in list_files([path]).files if f in files or not path.is_dir()]
    is_vhdl = all(file.suffix.lower() in VHDL_SUFFIXES for file in design)
    kind, chosen = "VHDL" if is_vhdl else "Verilog", design
    if not chosen:
        kind, chosen = "Python", [file for file in files if file.suffix.lower() in PYTHON_SUFFIXES]
    if not chosen:  # the other tables of a folder may hold the data
        tables = list(filter(is_table, files))
        kind, chosen = "table", tables if len(tables) < 2 else list(filter(_has_line, tables))
    if not chosen or (kind == "table" and len(chosen) > 1):
        raise InputError(
            f"{path.name} is not one piece of work. Hand in HDL, Python, a notebook, or one table "
            "as CSV or xlsx. Unpack an archive first."
        )
    for file in chosen:
        if file.stat().st_size > MOST_FILE_BYTES:
            raise InputError(f"{file.name} is over the limit of {MOST_FILE_BYTES // 10**6} MB.")
    return kind, chosen


def check_self_contained(name: str, path: Path, files: Sequence[Path]) -> None:
    """Refuse a submission whose symbolic links or file list (.f) could lead to anyone's work."""
    for step in [path, *path.parents][: len(Path(name).parts)]:
        if step.is_symlink():
            raise InputError(f"{step.name} is a link. Hand in the work itself.")
    for file in files:
        if not is_within(file, path):
            raise InputError(f"{path.name} leads to {file.name}. Hand in a folder that holds it.")


def is_within(path: Path, place: Path) -> bool:
    """Return whether a path is `place` or lies under it, once links are followed."""
    return path.resolve().is_relative_to(place.resolve())


def private_copy(path: Path, folder: Path) -> Path:
    """Copy a submission into the folder, without very large files or links that lead out of it."""
    copy = folder / "submission" / path.resolve().name
    for file in files_in(path) if path.is_dir() else [path]:
        if is_within(file, path) and file.stat().st_size <= MOST_FILE_BYTES:
            target = copy / file.relative_to(path)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
    return copy


def without_unused_files(submission: Submission) -> Submission:
    """Drop a design's files whose modules the top module does not use, such as a testbench."""
    sources = submission.sources()
    used, modules = [sources.top], sources.modules
    for name in used:  # the list grows by the modules that each one's code names
        used += modules.keys() & set(re.findall(r"[\w$]+", modules.get(name, ""))) - set(used)
    defined = {path: replace(sources, files=(path,)).modules.keys() for path in sources.files}
    kept = [path for path, names in defined.items() if not names or names & used]
    return replace(submission, files=kept) if sources.top in modules else submission
