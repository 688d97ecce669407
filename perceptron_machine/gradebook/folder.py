"""The folder of results: the grade sheet, and a page of feedback for each submission."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike, write_folder

from ..report.html import render_page
from ..report.shared import stylesheet
from .grades import Gradebook
from .sheet import as_csv, as_workbook, rows_of

SHEET, WORKBOOK, FEEDBACK = "grades.csv", "grades.xlsx", "feedback"
RECORD = ".written.json"
"""A checksum of each file, by which marking again knows what it may replace."""
STEM_LENGTH = 60


def page_names(names: Iterable[str]) -> dict[str, str]:
    """A page for each submission. No two differ only in case, which some disks ignore."""
    pages: dict[str, str] = {}
    taken = set()
    for name in names:
        stem = plain = re.sub(r"[\W_]+", "-", name).strip("-")[:STEM_LENGTH] or "submission"
        copies = 1
        while stem.casefold() in taken:
            stem = f"{plain}-{(copies := copies + 1)}"
        taken.add(stem.casefold())
        pages[name] = f"{FEEDBACK}/{stem}.html"
    return pages


def is_results(folder: PathLike) -> bool:
    return Path(folder, RECORD).is_file()


def check_free(out: PathLike, names: Iterable[str]) -> None:
    """Refuse to replace a file that is not as we left it: a teacher may have added marks."""
    if Path(out).exists() and not Path(out).is_dir():
        raise InputError(f"{out} is a file. Give `out` the name of a folder.")
    pages, ours = page_names(names).values(), _unchanged(out)
    for name in SHEET, WORKBOOK, *pages, *map(_wave_beside, pages):
        if Path(out, name).exists() and name not in ours:
            raise InputError(
                f"{Path(out, name)} exists, and is not as `perceptron grade` wrote it. Move it, or "
                "give `out` another folder."
            )


def write_results(book: Gradebook, out: PathLike) -> None:
    """What an earlier marking wrote, and this one does not, is taken away."""
    pages = page_names(one.name for one in book.submissions)
    check_free(out, pages)
    rows, earlier, look = rows_of(book, pages), _unchanged(out), stylesheet()
    files = {SHEET: as_csv(rows), WORKBOOK: as_workbook(rows)}
    for one in book.submissions:
        wave = _wave_beside(pages[one.name])
        page = render_page(
            "feedback.html", grade=one, task=book.task, vcd=Path(wave).name, stylesheet=look
        )
        files[pages[one.name]] = f"{page}\n".encode(errors="replace")
        if one.vcd:
            files[wave] = one.vcd
    record = json.dumps({name: _checksum(content) for name, content in files.items()})
    write_folder(out, {**files, RECORD: record})
    for name in earlier - files.keys():
        Path(out, name).unlink()


def _wave_beside(page: str) -> str:
    return page.removesuffix(".html") + ".vcd"


def _unchanged(out: PathLike) -> set[str]:
    record = {}
    with suppress(OSError, ValueError, TypeError):
        record = dict(json.loads(Path(out, RECORD).read_bytes()))
    found = [*Path(out).glob("grades.*"), *Path(out, FEEDBACK).glob("*")]
    files = {path.relative_to(out).as_posix(): path for path in found if path.is_file()}
    return {
        name for name, path in files.items() if record.get(name) == _checksum(path.read_bytes())
    }


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
