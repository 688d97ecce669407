"""Reading the class list, and naming each student's files."""

from __future__ import annotations

import csv
import io
import os
import re
import unicodedata
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike

from ...data.cells import fold, quoted
from ...data.formats.lines import lines_of
from ...data.source import open_source

MOST_STUDENTS = 1_000
STEM_LENGTH = 40
SEPARATOR = "[,;\t]"
HEADINGS = re.compile(r"((first|last|given|family|full|sur|student)[ _]?)?(name|student)s?")
ID_HEADINGS = re.compile(
    r"((student|sis user|user)[ _-]?)?s?id([ _]?number)?|student[ _](number|no\.?)"
)


class Student(NamedTuple):
    """A student on the class list. `stem` names their files, as in 01-ada. `id` may be ""."""

    name: str
    stem: str
    id: str


def class_list(students: int | None, names: Sequence[str] | PathLike | None) -> list[Student]:
    """Return the class, given the number of `students`, or else `names` in a list or a file."""
    if (students is None) == (names is None):
        raise InputError("Give either `students`, their number, or `names`, the class list.")
    if isinstance(names, str | os.PathLike):
        listed = _listed_in(names)
    else:
        listed = [(name, "") for name in ([] if names is None else names)]
    count = len(listed) if students is None else students
    if not isinstance(count, int) or not 1 <= count <= MOST_STUDENTS:
        raise InputError(f"An exercise is for 1 to {MOST_STUDENTS:,} students, not {count!r}.")
    numbers = [str(k).zfill(max(2, len(str(count)))) for k in range(1, count + 1)]
    if not listed:
        return [Student(f"Student {number}", f"student-{number}", "") for number in numbers]
    found, ids = [], set()
    for number, (name, student_id) in zip(numbers, listed, strict=True):
        if not (words := words_in(str(name))):
            raise InputError("`names` has an empty name. Remove it.")
        if student_id and student_id in ids:
            raise InputError(f"`names` has the ID {quoted(student_id)} twice. Correct one.")
        ids.add(student_id)
        # The number keeps apart students who share a name.
        stem = "-".join([number, *words])[:STEM_LENGTH].rstrip("-")
        found.append(Student(" ".join(str(name).split()), stem, student_id))
    return found


def _listed_in(path: PathLike) -> list[tuple[str, str]]:
    """Read each student's name and ID from a text file, a CSV or a workbook, a row for each.

    A row's cells, such as surname and first name, are joined into one name. Columns under any other
    heading, such as Email, are skipped.
    """

    def is_heading(line: str) -> bool:
        return _is_heading(re.split(SEPARATOR, line))

    with open_source(path) as source:
        lines = [line for line in lines_of(source, "a class list", is_heading) if line[:1] != "#"]
    # The heading shows the separator. Another may then be a part of a name.
    found_in = "".join([*filter(is_heading, lines), *lines, ","])
    separator = re.findall(SEPARATOR, found_in)[0]
    try:
        text = io.StringIO("\n".join(line.rstrip("\r\n") for line in lines))
        cells = csv.reader(text, delimiter=separator, skipinitialspace=True)
        rows = [[cell.strip() for cell in row] for row in cells]
    except csv.Error as error:
        raise InputError(f"{path} is not a class list: {error}. Put a name on each line.") from None
    first = next((k + 1 for k, row in enumerate(rows) if _is_heading(row)), 0)
    found = []
    for row in rows[first:]:
        pairs = list(zip_longest(rows[first - 1] if first else (), row, fillvalue=""))
        name = ", ".join(cell for head, cell in pairs if cell and (not head or _is_heading([head])))
        student_id = next((cell for head, cell in pairs if ID_HEADINGS.fullmatch(fold(head))), "")
        if words_in(name):
            found.append((name, student_id))
    if not found:
        raise InputError(f"{path} has no names. Put one on each line.")
    return found


def _is_heading(row: Sequence[str]) -> bool:
    """Return whether a row has a heading for names, such as "Name" or "Surname"."""
    return any(HEADINGS.fullmatch(fold(cell).strip('"')) for cell in row)


def words_in(text: str) -> list[str]:
    """Return the words and numbers of a name, in lower case."""
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).lower())
