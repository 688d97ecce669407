"""Writing an exercise's folder and reading it back."""

from __future__ import annotations

import secrets
from pathlib import Path

import msgspec

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike

from ...folders import OutputFolder
from ...options import Settings
from .drawing import TaskShape, draw_assignments
from .sheets import exercise_files
from .students import Student
from .tasks import Assignment, Exercise

RECORD = "keys/exercise.json"
VERSION = 1
SEED_BITS = 53
"""A secret seed has this many bits: too many to search, and few enough for any JSON reader."""


class _Version(msgspec.Struct):
    """The version number in exercise.json. It is read first, as a newer file may not parse."""

    perceptron_exercise: int


class _Record(_Version):
    """The contents of keys/exercise.json: its version, and every student's task."""

    tasks: tuple[Assignment, ...]


def set_exercise(
    students: list[Student], shape: TaskShape, settings: Settings, out: OutputFolder
) -> Exercise:
    """Draw a task of this shape for each student, and write the exercise into a folder.

    Without a seed, that of the exercise in the folder is used if it gives the same first task, or
    else a secret one. Unless forced, no earlier task may change, as it may have been handed out.
    """
    earlier = read_exercise(out.path).assignments if (out.path / RECORD).is_file() else ()
    options = {"seed": secrets.randbits(SEED_BITS), **settings}
    if earlier:
        as_before = {"seed": earlier[0].job.schedule.seed, **settings}
        if draw_assignments(students[:1], shape, as_before)[0].code == earlier[0].code:
            options = as_before
    assignments = tuple(draw_assignments(students, shape, options))
    kept = {(task.student, task.code) for task in assignments}
    for task in earlier:
        if (task.student, task.code) not in kept and not out.force:
            raise InputError(
                f"{out.path} holds an exercise in which {task.student} has another task, and its "
                "key would be lost. Give `out` another folder, or give `force` to replace it."
            )
    record = msgspec.json.encode(_Record(VERSION, assignments)).decode() + "\n"
    stale = {file for task in earlier for file in task.files.values()}
    out.write({RECORD: record, **exercise_files(assignments)}, stale)
    return Exercise(out.path, assignments)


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
