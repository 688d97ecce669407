"""Grading a whole class: check the request, mark every submission, and write the results."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from perceptron_model.errors import InputError, ToolError
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_sim import tools

from ...folders import OutputFolder
from ...judge.user_rtl.sources import as_paths
from ...learning.planning.jobs import plan_job
from ...learning.wording.job import describe_rule
from ...options import Data, Options, given
from .. import sandbox
from ..exercises.folder import is_exercise, read_exercise
from ..exercises.matching import Match, match_tables
from ..exercises.tasks import Exercise
from .folder import add_results, check_results
from .grades import Grade, Gradebook
from .marking import Homework
from .submissions import is_table, is_within, moodle_name, submissions_in, work_in
from .workers import Blank, mark_all

Work = PathLike | Callable[..., Any]
"""A submission is a file or a folder, or else a function or a class itself."""


def grade_class(
    homework: Homework,
    handed_in: Work | Iterable[Work],
    out: OutputFolder | None,
    progress: Callable[[Grade], None] | None,
) -> Gradebook:
    """Mark each piece of work against the homework, and add the results to the folder `out`."""
    import cloudpickle  # late, as few commands need it

    task = homework.task
    exercise = task if isinstance(task, Exercise) else None
    assignments = exercise.assignments if exercise else ()
    is_one = isinstance(handed_in, str) or not isinstance(handed_in, Iterable)
    works: list[Any] = [handed_in] if is_one else list(handed_in)  # type: ignore[arg-type]
    objects = [work for work in works if callable(work)]
    files = [Path(work) for work in works if not callable(work)]
    paths = submissions_in(files, one_for_each_file=bool(exercise))
    others = {name: path for name, path in paths.items() if exercise and not _may_be_table(path)}
    paths = {name: path for name, path in paths.items() if name not in others}
    if not (paths or objects) or (exercise and objects):
        raise InputError(f"There is no {'table' if exercise else 'work'} to mark.")
    not_run, why_not_run = _check_programs(homework, paths, objects)
    paths = {name: path for name, path in paths.items() if name not in not_run}
    if why_not_run and not paths and not objects:
        raise ToolError(why_not_run)
    if out:  # it is checked first, so that a sheet which cannot be replaced wastes no marking
        out.protect(paths.values())
        check_results(out, assignments)

    names = {path: moodle_name(path) or name for name, path in paths.items()}
    matches = match_tables(exercise, names) if exercise else {}
    blanks: list[Blank] = []
    for name, path in paths.items():
        own, doubt = matches.get(path, Match(None))
        student = own.student if own else moodle_name(path)
        blank = Grade(name, path, student=student, assignment=own, points=homework.points)
        blanks.append((blank, {}, doubt))
    for work in objects:
        name = getattr(work, "__name__", "function")
        blank = Grade(name, Path(name), points=homework.points)
        blanks.append((blank, {blank.name: cloudpickle.dumps(work)}, None))
    grades = []
    for one in mark_all(homework, blanks):
        grades.append(one)
        if progress:
            progress(one)
    book = Gradebook(tuple(grades), _describe(homework), assignments, others)
    book = replace(book, not_run=not_run, why_not_run=why_not_run)
    return add_results(book, out) if out else book


def _may_be_table(path: Path) -> bool:
    return is_table(path) or path.suffix.lower() == ".zip"


def plan_task(data: Data | Job | Exercise, options: Options) -> Job | Exercise:
    """Return the homework to mark against: one training run for all, or a task for each student.

    The result is an `Exercise` if `data` is one, or its folder. Otherwise it is a `Job` that trains
    on `data` with these `options`.
    """
    if isinstance(data, str | os.PathLike) and is_exercise(data):
        data = read_exercise(data)
    for name in given(options):
        if isinstance(data, Exercise) or name in ("test", "keep"):
            raise InputError(f"It has no bearing on the marks here. Leave out `{name}`.")
    return data if isinstance(data, Exercise) else replace(plan_job(data, options), test=None)


def _check_programs(
    homework: Homework, paths: Mapping[str, Path], objects: list[Any]
) -> tuple[dict[str, Path], str | None]:
    """Refuse an option that applies to no submission, or that would fail them all.

    Return the programs that cannot be run for want of a sandbox, and the reason.
    """
    settings, kinds = homework.settings, {}
    for name, path in paths.items():
        with suppress(InputError, OSError):  # marking will say what is wrong
            kinds[name] = work_in(path)[0]
    languages = {*kinds.values(), *(["Python"] if objects else [])} - {"table"}
    users = {"engine": {"VHDL" if settings.engine == "ghdl" else "Verilog"}, "include": {"Verilog"}}
    for name, value in settings.options.items():
        if value and kinds and not languages & users.get(name, languages):
            raise InputError(f"No submission is in a language that `{name}` applies to here.")
    for folder in as_paths(settings.includes):
        if not folder.is_dir():
            raise InputError(f"There is no folder {folder}. Give `include` a folder.")
        for path in paths.values():
            if is_within(path, folder) and not homework.trust:
                raise InputError(f"Every submission may read {folder}, which holds {path}.")
    if "VHDL" in languages:
        tools.require("ghdl")
    if isinstance(homework.task, Job) and languages - {"Python"}:
        homework.task.design.check_circuit()
    programs = {name: paths[name] for name, kind in kinds.items() if kind != "table"}
    if programs and not homework.trust and (obstacle := sandbox.why_unconfined()):
        return programs, (
            f"Programs are not run, as this system cannot confine them: {obstacle}. Mark them on "
            "a current Linux, or add `trust=True` to run them with your rights."
        )
    return {}, None


def _describe(homework: Homework) -> str:
    """Return the sentence that says on each page of feedback what the work was marked against."""
    task, block = homework.task, homework.settings.block
    accepted = f" Also accepted: {', '.join(homework.accept)}." if homework.accept else ""
    if isinstance(task, Exercise):
        return f"The task on the sheet.{accepted}"  # its rule would name the seed, which is secret
    what = f"The {block}" if block else f"A perceptron on {Path(task.samples.source).name}"
    formats = f"inputs {task.design.input_format}, weights {task.design.weight_format}"
    if task.is_on_paper:
        formats += ", where it is hardware"
    return f"{what}: {describe_rule(task)}; {formats}.{accepted}"
