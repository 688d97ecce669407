"""Finding the submissions among what was handed in, and the files to judge in each."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from perceptron_model.errors import InputError

from ...data.formats.lines import lines_of, open_lines
from ...judge.designs.submission import Submission
from ...judge.sources import is_heading
from ...judge.user_rtl.sources import HDL_SUFFIXES, VHDL_SUFFIXES, list_files
from ..exercises.folder import holds_keys
from .folder import is_result, is_results, may_be_a_copy

MOST_FILE_BYTES, MOST_FILES, MOST_TITLE_LINES = 5_000_000, 2_000, 200
TABLE_SUFFIXES = ".csv", ".tsv", ".txt", ".xlsx", ".xls"
NOT_WORK = re.compile(r"\..*|~\$.*|__MACOSX|__pycache__|venv")
"""Files and folders with these names are left by editors, archives and Python, and are ignored."""
INSTEAD = {
    ".zip": "Unpack it, and give its folder.",
    ".ipynb": "Export the notebook as a script, which ends in .py.",
    **dict.fromkeys((".ods", ".numbers"), "Save it as xlsx or CSV."),
}
"""Files with these endings cannot be marked. Each has advice on what to hand in instead."""


@dataclass(frozen=True)
class SubmittedFiles:
    """The files to judge in one submission, and their `kind`: "HDL", "Python" or "table"."""

    kind: str
    files: Sequence[Path]

    @property
    def is_vhdl(self) -> bool:
        return all(path.suffix.lower() in VHDL_SUFFIXES for path in self.files)


def submissions_in(
    given: Sequence[Path], *, one_for_each_table: bool
) -> tuple[dict[str, Path], dict[str, Path]]:
    """Find the students' submissions among the `given` files and folders.

    Return two dicts of paths by name: the submissions, and the files that will not be marked. Each
    given path is one submission. But with `one_for_each_table`, each table in a folder is one, and
    the folder's other files are not marked. Earlier grades and answer keys are skipped.
    """
    paths, others = [], set()
    for path in given:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        if not path.is_dir():
            paths.append(path)
            continue
        if one_for_each_table:
            files = [file for file in files_in(path) if not holds_keys(file.parent)]
            if any(map(_is_table, files)):
                paths += files
                others |= {f for f in files if not (_is_table(f) or f.suffix.lower() in INSTEAD)}
                continue
        if not (is_results(path) and not files_in(path)):
            paths.append(path)
    if not paths:
        raise InputError("There is nothing to mark. Name the files or folders that were handed in.")
    named = _named(paths)
    return (
        {name: path for name, path in named.items() if path not in others},
        {name: path for name, path in named.items() if path in others},
    )


def _named(paths: Sequence[Path]) -> dict[str, Path]:
    """Return the paths by unique names: each path relative to the folder that holds them all."""
    whole = {Path(os.path.abspath(path)): path for path in paths}  # noqa: PTH100
    root = os.path.commonpath([path.parent for path in whole])
    return {path.relative_to(root).as_posix(): given for path, given in whole.items()}


def files_in(folder: Path) -> list[Path]:
    """List the files in a folder and below it, without hidden ones or earlier results."""

    def walk() -> Iterator[Path]:
        for place, folders, files in os.walk(folder):
            folders[:] = [name for name in folders if not NOT_WORK.fullmatch(name)]
            yield from (Path(place, name) for name in files if not NOT_WORK.fullmatch(name))

    found = list(islice(walk(), MOST_FILES + 1))
    if len(found) > MOST_FILES:
        raise InputError(f"{folder} has over {MOST_FILES:,} files. Hand in only the work.")
    return sorted(file for file in found if file.is_file() and not _is_teachers(file))


def _is_teachers(file: Path) -> bool:
    """Return whether a file is an earlier marking's result, or a copy of its grade sheet."""
    return is_result(file) or (may_be_a_copy(file) and not _is_trace(file))


def left_out_of(path: Path, judged: Collection[str]) -> tuple[str, ...]:
    """Return the files in a submission's folder that were not judged."""
    if not (judged and path.is_dir()):
        return ()
    return tuple(f.relative_to(path).as_posix() for f in files_in(path) if f.name not in judged)


def _is_table(path: Path) -> bool:
    """Return whether a file is a table. A .txt counts only with headings such as pass, sample."""
    suffix = path.suffix.lower()
    return _is_trace(path) if suffix == ".txt" else suffix in TABLE_SUFFIXES


def work_in(path: Path) -> SubmittedFiles:
    """Choose the files to judge in a submission: its HDL, or else Python, or else tables."""
    files = files_in(path) if path.is_dir() else [path]
    suffixes = {file: file.suffix.lower() for file in files}
    design = list[Path]()
    if path.is_dir() and any(suffix in HDL_SUFFIXES for suffix in suffixes.values()):
        with suppress(InputError):  # it has only testbenches
            design = [file for file in list_files([path]).files if file in suffixes]
    elif suffixes.get(path) in (*HDL_SUFFIXES, ".f"):
        design = list_files([path]).files
    tables = list(filter(_is_table, files)) or [file for file in files if suffixes[file] == ".txt"]
    python = [file for file in files if suffixes[file] == ".py"]
    for work in (
        SubmittedFiles("HDL", design),
        SubmittedFiles("Python", python),
        SubmittedFiles("table", tables),
    ):
        if work.files:
            check_sizes(work.files)
            return work
    instead = next((INSTEAD[suffix] for suffix in suffixes.values() if suffix in INSTEAD), None)
    raise InputError(
        f"{path.name} holds nothing to mark. "
        + (instead or f"Hand in {', '.join(HDL_SUFFIXES)}, .py, .csv or .xlsx.")
    )


def check_no_link(name: str, path: Path) -> None:
    """Refuse a submission reached by a symbolic link, which could lead to anyone's work."""
    for step in [path, *path.parents][: len(Path(name).parts)]:
        if step.is_symlink():
            raise InputError(f"{step.name} is a link. Hand in the work itself.")


def check_self_contained(path: Path, work: SubmittedFiles) -> None:
    """Refuse a submission whose symbolic links or file list (.f) could reach files outside it."""
    if path.suffix.lower() == ".f" and path.is_file():
        raise InputError(f"{path.name} only lists other files. Hand in the folder that holds them.")
    for file in work.files:
        if not is_within(file, path):
            raise InputError(f"{file.name} is a link out of {path.name}. Hand in the work itself.")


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


def check_sizes(files: Sequence[Path]) -> None:
    """Refuse any file that is too large to be a student's work."""
    for path in files:
        if path.stat().st_size > MOST_FILE_BYTES:
            raise InputError(
                f"{path.name} is larger than {MOST_FILE_BYTES // 10**6} MB, the most that is read. "
                "Hand in only the work."
            )


def only_table(files: Sequence[Path]) -> Path:
    """Choose the file to mark: the one whose headings are those of a table of training steps.

    The other files may hold the data. Two such tables are refused.
    """
    traces = [path for path in files if len(files) == 1 or _is_trace(path)] or files[:1]
    if len(traces) > 1:
        raise InputError(
            f"Both {traces[0].name} and {traces[1].name} are traces. Keep one. If they are "
            "several students' work, give each as a submission."
        )
    return traces[0]


def _is_trace(path: Path) -> bool:
    """Return whether a file has the headings of a table of training steps, such as w0, w1."""
    with suppress(InputError), open_lines(path) as source:
        return any(
            map(is_heading, islice(lines_of(source, "a trace", is_heading), MOST_TITLE_LINES))
        )
    return False


def without_unused_files(submission: Submission) -> Submission:
    """Drop a design's files whose modules the top module does not use, such as a testbench."""
    sources = submission.sources()
    used, modules = {sources.top}, sources.modules
    unread = [sources.top]
    while unread:  # follow the names in each used module's code to the modules that it uses
        code = modules.get(unread.pop(), "")
        for name in modules.keys() - used:
            if re.search(rf"\b{re.escape(name)}\b", code):
                used.add(name)
                unread.append(name)
    defined = {path: replace(sources, files=(path,)).modules.keys() for path in sources.files}
    kept = [path for path, names in defined.items() if not names or names & used]
    tops = [path for path in kept if sources.top in defined[path]]
    if len(tops) > 1 and sources.language == "verilog":
        raise InputError(
            f"Both {tops[0]} and {tops[1]} have a module {sources.top}. Keep one. If they are "
            "several students' work, give each as a submission."
        )
    return replace(submission, files=kept) if tops else submission
