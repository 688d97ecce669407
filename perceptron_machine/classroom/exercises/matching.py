"""Finding whose task each table of an exercise answers, and whether it is their own."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from perceptron_model.errors import InputError

from ...data.formats.lines import lines_of, open_lines
from ...judge.sources import is_heading
from .students import words_in
from .tasks import CODE, Assignment, Exercise

MOST_LINES = 2_000


class Match(NamedTuple):
    """The task of the student who handed in a table, and any `doubt` that the table answers it."""

    task: Assignment | None
    doubt: str | None = None


def match_tables(exercise: Exercise, tables: Mapping[Path, str]) -> dict[Path, Match]:
    """Match each table to a student. `tables` gives the name under which each was handed in.

    A table answers the task whose code it bears, or else whose points it shows, or else the task of
    the student whom its name names.
    """
    tasks = exercise.assignments
    signs = [(task, {*words_in(task.student)}, {*words_in(task.student_id)}) for task in tasks]
    matches, owners = dict[Path, Match](), {}
    for path, name in tables.items():
        words = {*words_in(name)}
        named = [task for task, _, student_id in signs if student_id and student_id <= words]
        named = owners[path] = named or [task for task, student, _ in signs if student <= words]
        try:
            matches[path] = Match(_answered(tasks, "\n".join(first_lines(path)), named))
        except (InputError, OSError) as error:
            matches[path] = Match(named[0] if len(named) == 1 else None, str(error))
    counts = Counter(task.code for task, doubt in matches.values() if task and not doubt)
    for path, (task, doubt) in matches.items():
        if task and not doubt and counts[task.code] > 1 and owners[path] != [task]:
            matches[path] = Match(task, f"Another table answers the same task, {task.code}.")
    return matches


def _answered(tasks: tuple[Assignment, ...], text: str, named: list[Assignment]) -> Assignment:
    """Return the task that a table's text answers. It must be one of those `named`, if any are."""
    codes = {code.lower() for code in CODE.findall(text)}
    numbers = f" {' '.join(re.findall(r'-?[0-9]+', text))} "

    def is_answered(task: Assignment) -> bool:
        samples = zip(task.points, task.labels, strict=True)
        rows = (f" {' '.join(map(str, (*x, y)))} " for x, y in samples)
        return task.code in codes if codes else all(row in numbers for row in rows)

    found = list(filter(is_answered, tasks)) or ([] if codes else named)
    if len(found) != 1:
        raise InputError("It has neither the code nor the points of one task of this exercise.")
    if named and found[0] not in named:
        raise InputError(f"It answers another student's task, {found[0].code}.")
    return found[0]


def first_lines(path: Path) -> list[str]:
    """Return the lines at the top of a table, in CSV or xlsx."""
    with open_lines(path) as source:
        return list(islice(lines_of(source, "a table", is_heading), MOST_LINES))
