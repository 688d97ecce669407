"""Grading a whole class: check the request, mark every submission, and write the results."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from perceptron_model.errors import InputError, ToolError
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_sim import tools

from ...folders import OutputFolder
from ...judge.designs.mapped import MappedDesign
from ...judge.designs.submission import Submission
from ...judge.user_rtl.sources import as_paths
from ...learning.planning.jobs import plan_job
from ...learning.wording.job import describe_rule
from ...options import Data, Options, given
from ...spelling import as_flags
from .. import sandbox
from ..exercises.folder import is_exercise, read_exercise
from ..exercises.tasks import Exercise
from .folder import add_results, check_results
from .grades import Grade, Gradebook
from .marking import Homework
from .submissions import SubmittedFiles, is_within, left_out_of, submissions_in, work_in
from .workers import mark_all

JUDGING = "top", "parameter", "include", "ports", "block", "engine"
"""The options of `grade` that say how a design is judged. Feedback may name them."""


def grade_class(
    homework: Homework,
    files: PathLike | Iterable[PathLike],
    *,
    out: PathLike | None,
    force: bool,
    inputs: Iterable[PathLike],
    progress: Callable[[Grade], None] | None,
) -> Gradebook:
    """Mark each of the `files` against the homework, and add the results to the folder `out`.

    `inputs` are the files that the homework was read from, which no result may replace.
    """
    task = homework.task
    is_an_exercise = isinstance(task, Exercise)
    submissions, not_marked = submissions_in(as_paths(files), one_for_each_table=is_an_exercise)
    works = _works_in(submissions)
    _check_options(task, homework.settings, works.values())

    programs = {name: submissions[name] for name, work in works.items() if work.kind != "table"}
    why_not_run = None
    if programs and not is_an_exercise and not homework.trust:
        _check_includes(homework.settings, submissions.values())
        why_not_run = _why_not_run()
    not_run = programs if why_not_run else {}
    to_mark = {name: path for name, path in submissions.items() if name not in not_run}
    if why_not_run and not to_mark:
        raise ToolError(why_not_run)

    # The folder is checked first, so that a sheet which cannot be replaced wastes no marking.
    folder = None
    exercise = task.assignments[0].code if isinstance(task, Exercise) else ""
    if out is not None:
        folder = OutputFolder(out, force=force, inputs=[*inputs, *submissions.values()])
        check_results(folder, exercise)
    elif force:
        raise InputError("`force` replaces files in `out`. Add `out`, or leave it out.")

    grades = []
    for one in mark_all(homework, to_mark):
        grades.append(replace(one, left_out=left_out_of(one.path, one.files)))
        if progress:
            progress(grades[-1])
    students = [one.student for one in task.assignments] if isinstance(task, Exercise) else []
    book = Gradebook(
        tuple(grades),
        _describe_task(task, homework.settings.block),
        tuple(students),
        not_marked,
        not_run=not_run,
        why_not_run=why_not_run,
    )
    if folder:
        # Students know the command, and not these keywords.
        marks = add_results(book.reworded(lambda text: as_flags(text, JUDGING)), folder, exercise)
        book = replace(book, in_sheet=frozenset(mark.student for mark in marks))
    return book


def plan_task(data: Data | Job | Exercise, options: Options) -> Job | Exercise:
    """Return the homework to mark against: one training run for all, or a task for each student.

    The result is an `Exercise` (a task each) if `data` is an exercise or an exercise's folder.
    Otherwise it is a `Job` that trains on `data` with these `options`.
    """
    if isinstance(data, str | os.PathLike) and is_exercise(data):
        data = read_exercise(data)
    if not isinstance(data, Exercise):
        for name in ("test", "keep"):
            if name in given(options):
                raise InputError(
                    f"Only the training is marked, so `{name}` has no use. Leave it out."
                )
        return replace(plan_job(data, options), test=None)
    if names := list(given(options)):
        raise InputError(f"An exercise has its own points and rule. Leave out `{names[0]}`.")
    return data


def _works_in(submissions: Mapping[str, Path]) -> dict[str, SubmittedFiles]:
    """Find the files to judge in each submission, by the submission's name.

    A submission with no such files is left out here, and fails when it is marked.
    """
    works = {}
    for name, path in submissions.items():
        with suppress(InputError, OSError):
            works[name] = work_in(path)
    return works


def _why_not_run() -> str | None:
    """Return why programs cannot be run in a sandbox on this system, or None if they can."""
    if obstacle := sandbox.why_unconfined():
        return (
            f"Programs are not run, as this system cannot confine them: {obstacle}. Mark them on "
            "a current Linux, or add `trust=True` to run them with your rights."
        )
    return None


def _check_includes(settings: Submission, paths: Collection[Path]) -> None:
    """Refuse a shared HDL include folder that holds a submission, as all others could read it."""
    for folder in as_paths(settings.includes):
        for path in paths:
            if is_within(path, folder):
                raise InputError(
                    f"Every submission may read {folder}, which holds {path}. Give `include` a "
                    "folder with only the shared files."
                )


def _check_options(
    task: Job | Exercise, settings: Submission, works: Collection[SubmittedFiles]
) -> None:
    """Check the teacher's options before marking starts, and raise an error for a bad one.

    An option is bad if it would fail every submission, such as a missing include folder, or if it
    applies to none of them.
    """
    programs = [work for work in works if work.kind != "table" and isinstance(task, Job)]
    vhdl = [work for work in programs if work.kind == "HDL" and work.is_vhdl]
    verilog = [work for work in programs if work.kind == "HDL" and not work.is_vhdl]
    for name, is_given, users in (
        ("engine", settings.engine != "auto", vhdl if settings.engine == "ghdl" else verilog),
        ("include", settings.includes, verilog),
        ("parameter", settings.parameters, programs),
        ("ports", settings.ports, programs),
        ("top", settings.top, programs),
        ("block", settings.block, programs),
    ):
        if is_given and works and not users:
            raise InputError(
                f"No submission is in a language that `{name}` applies to here. Leave it out."
            )
    for folder in settings.includes:
        if not Path(folder).is_dir():
            raise InputError(f"There is no folder {folder}. Give `include` a folder.")
    if vhdl:
        tools.require("ghdl")
    if isinstance(task, Job) and (vhdl or verilog):
        task.design.check_circuit()
    if isinstance(task, Job) and settings.ports and not settings.block:
        MappedDesign.check_design(task.design)


def _describe_task(task: Job | Exercise, block: str | None) -> str:
    """Return the sentence that says on each page of feedback what the work was marked against."""
    if isinstance(task, Exercise):
        return "The task on the sheet."  # its rule would name the seed, which is secret
    if block:
        what = f"One block, the {block.replace('-', ' ')}"
    else:
        what = f"A perceptron on {Path(task.samples.source).name}"
    formats = f"; inputs {task.design.input_format}, weights {task.design.weight_format}"
    if task.is_on_paper:
        formats += ", where it is hardware"
    return f"{what}: {describe_rule(task)}{formats}."
