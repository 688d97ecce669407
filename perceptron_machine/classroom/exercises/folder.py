"""Writing an exercise's folder, reading it back, and matching a student's answer to its task."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import msgspec

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike
from perceptron_model.trace import Trace

from ...data.cells import fold
from ...data.formats.lines import lines_of, open_lines
from ...folders import OutputFolder
from ...judge.diffing.records import TraceRecord
from ...judge.diffing.task import Task
from ...judge.ports.port_map import PortMap
from ...judge.sources import is_heading, read_lines
from ...judge.steps import Reading
from ...judge.tables.table import Notation, Table
from ...options import Settings
from .drawing import TaskShape, draw_assignments
from .sheets import exercise_files
from .tasks import CODE, Assignment, Exercise, files_of

RECORD = "keys/exercise.json"
VERSION = 1
MOST_LINES = 2_000
SEED_BITS = 53
"""A secret seed has this many bits: too many to search, and few enough for any JSON reader."""


class _Version(msgspec.Struct):
    """The version number in exercise.json. It is read first, as a newer file may not parse."""

    perceptron_exercise: int


class _Record(_Version):
    """The contents of keys/exercise.json: its version, and every student's task."""

    tasks: tuple[Assignment, ...]


def set_exercise(
    students: dict[str, str], shape: TaskShape, settings: Settings, out: OutputFolder
) -> Exercise:
    """Draw a task of this shape for each student, and write the exercise into a folder."""

    def draw(seed: int | None) -> Sequence[Assignment]:
        return draw_assignments(students, shape, {**settings, "seed": seed})

    assignments = draw(settings["seed"]) if "seed" in settings else _draw_in_secret(draw, out.path)
    return _write_exercise(assignments, out)


def _draw_in_secret(draw: Callable[[int], Sequence[Assignment]], out: Path) -> Sequence[Assignment]:
    """Make the students' random tasks by calling `draw` with a seed that no one can guess.

    If the folder `out` already holds this exercise, its seed is used again, so that the tasks stay
    the same.
    """
    if Path(out, RECORD).is_file():
        earlier = read_exercise(out)
        assignments = draw(earlier.seed)
        if assignments[0].code == earlier.assignments[0].code:
            return assignments
    return draw(secrets.randbits(SEED_BITS))


def _write_exercise(assignments: Sequence[Assignment], out: OutputFolder) -> Exercise:
    """Write every student's worksheet, empty table and answer key into the folder `out`.

    Unless forced, refuse to change a student's earlier task there, as it may have been handed out.
    """
    earlier = read_exercise(out.path).assignments if (out.path / RECORD).is_file() else ()
    kept = {(task.student, task.code) for task in assignments}
    for task in earlier:
        if (task.student, task.code) not in kept and not out.force:
            raise InputError(
                f"{out.path} holds an exercise in which {task.student} has another task, and its "
                "key would be lost. Give `out` another folder, or give `force` to replace it."
            )
    record = msgspec.json.encode(_Record(VERSION, tuple(assignments))).decode() + "\n"
    stale = {file for task in earlier for file in files_of(task).values()}
    out.write({RECORD: record, **exercise_files(assignments)}, stale)
    return Exercise(out.path, tuple(assignments))


def is_exercise(path: PathLike) -> bool:
    """Return whether a path is an exercise's folder, or the folder of answer keys inside one."""
    return _record_in(path).is_file()


def holds_keys(folder: PathLike) -> bool:
    """Return whether a folder is the one that holds an exercise's answer keys."""
    return Path(folder, Path(RECORD).name).is_file()


def _record_in(folder: PathLike) -> Path:
    """Return the path of exercise.json, given an exercise's folder or its folder of keys."""
    return Path(folder, Path(RECORD).name if holds_keys(folder) else RECORD)


def read_exercise(folder: PathLike) -> Exercise:
    """Read each student's task back from the folder that `exercise` wrote."""
    path = _record_in(folder)
    if not path.is_file():
        raise InputError(
            f"{folder} has no {RECORD}. Name a folder that `perceptron exercise` wrote."
        )
    try:
        version = msgspec.json.decode(path.read_bytes(), type=_Version).perceptron_exercise
        if version <= VERSION:
            tasks = msgspec.json.decode(path.read_bytes(), type=_Record).tasks
            for task in tasks:
                _ = task.job  # so that damage shows now
            return Exercise(Path(folder), tasks)
    except (msgspec.MsgspecError, ValueError, TypeError, OverflowError) as error:
        raise InputError(
            f"{path} is damaged ({error}). Run `perceptron exercise` again with the same options, "
            "into another folder."
        ) from None
    raise InputError(
        f"{path} is of version {version}, and this release reads versions up to {VERSION}. "
        "Upgrade perceptron-machine."
    )


def assignment_for(exercise: Exercise, path: PathLike) -> Assignment:
    """Find which student's task is answered by the table of training steps at `path`.

    It goes by the task ID written in the table, or else by the points in the table, or else by the
    file's name. So a table copied from another student is matched to that student's task.
    """
    with open_lines(path) as source:
        lines = list(islice(lines_of(source, "a trace", is_heading), MOST_LINES))
    tasks = exercise.assignments
    if codes := {code.lower() for line in lines for code in CODE.findall(line)}:
        found = [task for task in tasks if task.code in codes]
        if len(found) != 1:
            which = "several tasks" if found else f"{min(codes)}, which is no task"
            raise InputError(
                f"{path} names {which} of {exercise.folder}. Check it against the sheet."
            )
        return found[0]
    for found in _with_points(tasks, str(path), lines), _with_name(tasks, Path(path)):
        if len(found) == 1:
            return found[0]
    raise InputError(
        f"{path} has neither the code nor the points of a task in {exercise.folder}. Put the code "
        f"from the student's sheet on its first line, or name it as their table, such as "
        f"{tasks[0].stem}.csv."
    )


def _with_points(tasks: Sequence[Assignment], name: str, lines: list[str]) -> list[Assignment]:
    """Return the tasks whose points match those in a student's table, given as `lines`.

    A table that shows fewer than two points matches no task.
    """
    points: dict[int, tuple[object, ...]] = {}
    with suppress(InputError):  # marking reports what is wrong with the table
        found, task = read_lines(name, lines, Notation(), PortMap("")), Task.on_paper(tasks[0].job)
        table = TraceRecord(name, found) if isinstance(found, Trace) else found
        if isinstance(table, Table | TraceRecord) and table.features == len(tasks[0].points[0]):
            for step in table.steps(Reading(task.right, task.start)):
                if step.x and step.sample:
                    points.setdefault(step.sample, tuple(step.x))
    if len(points) < 2:
        return []
    return [task for task in tasks if points.items() <= dict(enumerate(task.points, 1)).items()]


def _with_name(tasks: Sequence[Assignment], path: Path) -> list[Assignment]:
    """Return the tasks whose student is named in a file's name, or else in its folder's name."""

    def words(text: str) -> str:
        """Join the words of a text as in -ada-lovelace-, so that only whole words can match."""
        return "-" + "-".join("".join(c if c.isalnum() else " " for c in fold(text)).split()) + "-"

    for name in words(path.stem), words(path.parent.name):
        by_stem = [task for task in tasks if words(task.stem) in name]
        if found := by_stem or [task for task in tasks if words(task.student) in name]:
            return found
    return []
