"""Reading the class list, and naming each student's files."""

from __future__ import annotations

import csv
import io
import os
import re
import unicodedata
from collections.abc import Sequence

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike

from ...data.cells import fold, quoted
from ...data.formats.lines import lines_of
from ...data.source import open_source

MOST_STUDENTS = 1_000
STEM_LENGTH = 40
HEADINGS = re.compile(r"((first|last|given|family|full|sur|student)[ _]?)?(name|student)s?")


def class_list(students: int | None, names: Sequence[str] | PathLike | None) -> dict[str, str]:
    """Return the stem of each student's file names, such as 01-ada, by the student's name.

    Give either the number of `students`, or their `names` as a list or a file.
    """
    if (students is None) == (names is None):
        raise InputError("Give either `students`, their number, or `names`, the class list.")
    if names is None:
        _check_count(students)
        numbers = _numbers(students or 0)
        return {f"Student {number}": f"student-{number}" for number in numbers}
    given = _names_in(names) if isinstance(names, str | os.PathLike) else names
    listed = [" ".join(str(name).split()) for name in given]
    _check_count(len(listed))
    seen = set()
    for name in listed:
        if not name:
            raise InputError("`names` has an empty name. Remove it.")
        if fold(name) in seen:
            raise InputError(
                f"`names` has {quoted(name)} twice. Add an initial or a number to one."
            )
        seen.add(fold(name))
    return {
        name: _stem(number, name)
        for number, name in zip(_numbers(len(listed)), listed, strict=True)
    }


def _check_count(count: int | None) -> None:
    if not isinstance(count, int) or not 1 <= count <= MOST_STUDENTS:
        raise InputError(f"An exercise is for 1 to {MOST_STUDENTS:,} students, not {count!r}.")


def _numbers(count: int) -> list[str]:
    """Return the numbers from 1 to `count`, padded with zeros so that files sort in order."""
    return [str(k).zfill(max(2, len(str(count)))) for k in range(1, count + 1)]


def _names_in(path: PathLike) -> list[str]:
    """Read the students' names from a text file, a CSV or a workbook, with a student on each row.

    A row's cells, such as surname and first name, are joined into one name. Columns under any other
    heading, such as Email, are skipped.
    """
    with open_source(path) as source:
        lines = lines_of(source, "a class list", lambda line: _is_heading(re.split("[,;]", line)))
        text = "\n".join(line.rstrip("\r\n") for line in lines if not line.startswith("#"))
    try:
        cells = csv.reader(io.StringIO(re.sub("[;\t]", ",", text)), skipinitialspace=True)
        rows = [[cell.strip() for cell in row] for row in cells]
    except csv.Error as error:
        raise InputError(f"{path} is not a class list: {error}. Put a name on each line.") from None
    others = set[int]()
    number = next((k for k, row in enumerate(rows) if _is_heading(row)), None)
    if number is not None:
        others = {k for k, cell in enumerate(rows[number]) if cell and not _is_heading([cell])}
        rows = rows[number + 1 :]
    names = (", ".join(c for k, c in enumerate(row) if c and k not in others) for row in rows)
    if found := [name for name in names if re.search(r"\w", name)]:
        return found
    raise InputError(f"{path} has no names. Put one on each line.")


def _is_heading(row: Sequence[str]) -> bool:
    """Return whether a row has a heading for names, such as "Name" or "Surname"."""
    return any(HEADINGS.fullmatch(fold(cell)) for cell in row)


def _stem(number: str, name: str) -> str:
    """Return the name of a student's files without their endings, such as 01-ada-lovelace."""
    # The number keeps apart names that a file system would take for the same.
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name).lower())
    return "-".join([number, *words])[:STEM_LENGTH].rstrip("-")
