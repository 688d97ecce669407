"""The class list, and a name for each student's files."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Sequence

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike

from ..data.cells import fold, quoted
from ..data.source import open_source
from ..traces.text import lines_of

MOST_STUDENTS = 1_000
STEM_LENGTH = 40
HEADINGS = re.compile(r"((first|last|given|family|full|sur|student)[ _]?)?(name|student)s?")


def class_list(students: int | None, names: Sequence[str] | PathLike | None) -> dict[str, str]:
    """Each student's name, and the stem of their files' names."""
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
        if not name or fold(name) in seen:
            what = (
                f"{quoted(name)} twice. Add an initial or a number to one"
                if name
                else "an empty name. Remove it"
            )
            raise InputError(f"`names` has {what}.")
        seen.add(fold(name))
    return {
        name: _stem(number, name)
        for number, name in zip(_numbers(len(listed)), listed, strict=True)
    }


def _check_count(count: int | None) -> None:
    if not isinstance(count, int) or not 1 <= count <= MOST_STUDENTS:
        raise InputError(f"An exercise is for 1 to {MOST_STUDENTS:,} students, not {count!r}.")


def _numbers(count: int) -> list[str]:
    return [str(k).zfill(max(2, len(str(count)))) for k in range(1, count + 1)]


def _names_in(path: PathLike) -> list[str]:
    """A name on each line. If it fills several cells, they are joined."""
    with open_source(path) as source:
        lines = [line for line in lines_of(source, "a class list") if not line.startswith("#")]
    rows = [[cell.strip(' "') for cell in re.split("[,;\t]", line)] for line in lines]
    rows = [list(filter(None, row)) for row in rows if any(row)]
    headed = [k for k, row in enumerate(rows) if any(HEADINGS.fullmatch(fold(c)) for c in row)]
    return [", ".join(row) for row in rows[headed[0] + 1 if headed else 0 :]]


def _stem(number: str, name: str) -> str:
    """The number in front keeps names apart that a file system would not."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name).lower())
    return "-".join([number, *words])[:STEM_LENGTH].rstrip("-")
