"""Writing the folder of results: the grade sheet, and a page of feedback for each submission."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import msgspec

from perceptron_model.errors import InputError

from ...folders import OutputFolder
from ...web.html import render_page
from ...web.shared import stylesheet
from ..templates import FEEDBACK_PAGE
from .grades import Gradebook
from .sheet import SheetRow, as_csv, as_workbook, rows_of

SHEET, WORKBOOK, FEEDBACK = "grades.csv", "grades.xlsx", "feedback"
MARKS = ".marks.json"
"""This file keeps the rows of the grade sheet, so that a later run can add to them."""
STEM_LENGTH = 60


def is_results(folder: Path) -> bool:
    """Return whether `grade` wrote its results into this folder."""
    return (folder / FEEDBACK).is_dir() and (folder / SHEET).is_file()


def is_result(file: Path) -> bool:
    """Return whether a file is a grade sheet or a page of feedback from an earlier marking."""
    if file.name in (SHEET, WORKBOOK):
        return is_results(file.parent)
    return file.parent.name == FEEDBACK and is_results(file.parent.parent)


def may_be_a_copy(file: Path) -> bool:
    """Return whether a file's name and place suggest a teacher's own copy of the grade sheet."""
    is_named_so = file.name.startswith(Path(SHEET).stem) and file.suffix in (".csv", ".xlsx")
    return is_named_so and is_results(file.parent)


def check_results(out: OutputFolder, exercise: str) -> None:
    """Check that new grades can safely be added to the folder `out`, or raise an error.

    Its grade sheet must not be edited, open or for other homework. `exercise` identifies the
    homework: the ID of an exercise's first task, or "" if the whole class had the same task.
    """
    out.check([SHEET, WORKBOOK, MARKS])
    if any(mark.exercise != exercise for mark in _earlier_marks(out) if mark.task):
        raise InputError(
            f"{out.path} holds the marks of other homework. Give `out` another folder."
        )


def add_results(book: Gradebook, out: OutputFolder, exercise: str) -> list[SheetRow]:
    """Add a class's grades to the folder's sheet and feedback, and return every row of the sheet.

    A submission that was marked before gets its new mark in place of the old one.
    """
    marks, files, look = _earlier_marks(out), dict[str, str | bytes](), stylesheet()
    waves = []
    for one in book.submissions:
        mark = SheetRow.of(one, _path_from(out.path, one.path), book.task)
        mark = _place(replace(mark, exercise=exercise), marks)
        wave = mark.page.removesuffix(".html") + ".vcd"
        waves.append(wave)
        page = render_page(
            FEEDBACK_PAGE, grade=one, task=book.task, vcd=Path(wave).name, stylesheet=look
        )
        files[mark.page] = f"{page}\n".encode(errors="replace")
        if one.vcd:
            files[wave] = one.vcd
    for name, path in (book.not_marked | book.not_run).items():
        mark = SheetRow.not_marked(name, _path_from(out.path, path))
        if all(earlier.path != mark.path for earlier in marks):
            _place(mark, marks)
    rows = rows_of(marks, book.students)
    files |= {SHEET: as_csv(rows), WORKBOOK: as_workbook(rows), MARKS: msgspec.json.encode(marks)}
    out.write(files, stale=waves)
    return marks


def _earlier_marks(out: OutputFolder) -> list[SheetRow]:
    """Read the rows that earlier markings left in the folder of results."""
    path = out.path / MARKS
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[SheetRow]) if path.exists() else []
    except (msgspec.MsgspecError, ValueError) as error:
        raise InputError(f"{path} is damaged ({error}). Give `out` another folder.") from None


def _path_from(folder: Path, path: Path) -> str:
    """Return a path relative to the folder, so that it still holds if both are moved together."""
    start, end = folder.absolute(), path.absolute()
    return Path(os.path.relpath(end, start) if end.drive == start.drive else end).as_posix()


def _place(mark: SheetRow, marks: list[SheetRow]) -> SheetRow:
    """Add one submission's row, `mark`, to the grade sheet's rows, and return the row as added.

    If the submission was marked before, its old row is replaced, but its name and feedback file
    stay the same. Otherwise it gets a name and a feedback file that no other row has.
    """
    for number, earlier in enumerate(marks):
        # A teacher may save one student's table over another's, as both are called Book1.xlsx.
        if earlier.path == mark.path and earlier.student in ("", mark.student):
            marks[number] = replace(mark, name=earlier.name, page=earlier.page)
            return marks[number]
    name = mark.name
    if name in {earlier.name for earlier in marks}:
        name = re.sub(r"^(\.\./)+", "", mark.path)
    page = _free_page(name, {earlier.page.casefold() for earlier in marks})
    marks.append(replace(mark, name=name, page=page))
    return marks[-1]


def _free_page(name: str, taken: Collection[str]) -> str:
    """Choose a file name for a page of feedback that is not `taken`, ignoring letter case."""
    stem = re.sub(r"[\W_]+", "-", name).strip("-")[:STEM_LENGTH] or "submission"
    page, copies = f"{FEEDBACK}/{stem}.html", 1
    while page.casefold() in taken:
        copies += 1
        page = f"{FEEDBACK}/{stem}-{copies}.html"
    return page
