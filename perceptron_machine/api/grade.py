"""Grading a class."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from perceptron_model.errors import InputError, ToolError
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_sim import tools

from ..classroom import sandbox
from ..classroom.exercises.folder import is_exercise, read_exercise
from ..classroom.exercises.tasks import Exercise
from ..classroom.gradebook.folder import add_results, check_results
from ..classroom.gradebook.grades import Grade, Gradebook
from ..classroom.gradebook.marking import Homework
from ..classroom.gradebook.submissions import Work, is_within, left_out_of, submissions_in, work_in
from ..classroom.gradebook.workers import mark_all
from ..folders import OutputFolder
from ..judge.blocks import BlockName
from ..judge.designs.submission import Submission
from ..judge.port_maps.mapped import MappedDesign
from ..judge.user_rtl.files import Rtl
from ..judge.user_rtl.sources import as_paths
from ..learning.planning.jobs import plan_job
from ..learning.wording.words import describe_rule
from ..options import Data, Options, given, input_files
from ..signatures import public
from ..spelling import as_flags
from .compare import Parameters, Ports, submission

TIME_LIMIT = 60.0
JUDGING = "top", "parameter", "include", "ports", "block", "engine"


@public
def grade(
    data: Data | Job | Exercise,
    files: PathLike | Iterable[PathLike],
    *,
    out: PathLike | None = None,
    force: bool = False,
    block: BlockName | None = None,
    ports: Ports | None = None,
    top: str | None = None,
    parameter: Parameters | None = None,
    include: Rtl | None = None,
    engine: str = "auto",
    time_limit: float = TIME_LIMIT,
    trust: bool = False,
    progress: Callable[[Grade], None] | None = None,
    **options: Unpack[Options],
) -> Gradebook:
    """Judge each of the `files`: a file or a folder of HDL or Python, or a table worked by hand.

    Each program runs in a sandbox, on a copy of its files, with no network, for `time_limit`
    seconds at most. One that is wrong, or cannot be run, fails alone and raises nothing.

    With `trust`, programs run where they are, with your rights. A system that has no sandbox needs
    it: there, only tables are marked without it, and the programs are listed in `not_run`.

    `data` may be an exercise or its folder. Each table is then marked against its own task.
    `block`, `ports`, `top`, `parameter`, `include` and `engine` are as in `compare`. `progress` is
    called with each grade in turn.

    `out` is a folder for the grade sheet and the feedback. Marks that are there already are added
    to. A file there that you made or changed stops the marking, unless you give `force`.
    """
    if not 0 < time_limit < math.inf:
        raise InputError(f"`time_limit` must be a number of seconds above 0, not {time_limit}.")
    task = plan_task(data, options)
    how = submission((), top, parameter, include, ports, block, engine)
    handed_in = as_paths(files)
    submissions, not_marked = submissions_in(
        handed_in, one_for_each_table=isinstance(task, Exercise)
    )
    works = _works_in(submissions)
    _check_options(task, how, works.values())
    programs = {name: submissions[name] for name, work in works.items() if work.kind != "table"}
    why_not_run = None
    if programs and isinstance(task, Job) and not trust:
        _check_includes(how, submissions.values())
        why_not_run = _why_not_run()
    not_run = programs if why_not_run else {}
    to_mark = {name: path for name, path in submissions.items() if name not in not_run}
    if why_not_run and not to_mark:
        raise ToolError(why_not_run)
    folder = None
    exercise = task.assignments[0].code if isinstance(task, Exercise) else ""
    if out is not None:
        inputs = [*input_files(data, options), *submissions.values()]
        folder = OutputFolder(out, force=force, inputs=inputs)
        check_results(folder, exercise)
    elif force:
        raise InputError("`force` replaces files in `out`. Add `out`, or leave it out.")

    grades = []
    for one in mark_all(Homework(task, how, time_limit, trust), to_mark):
        grades.append(replace(one, left_out=left_out_of(one.path, one.files)))
        if progress:
            progress(grades[-1])
    students = [one.student for one in task.assignments] if isinstance(task, Exercise) else []
    book = Gradebook(
        tuple(grades),
        _in_words(task, block),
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
    if isinstance(data, str | os.PathLike) and is_exercise(data):
        data = read_exercise(data)
    if not isinstance(data, Exercise):
        for name in ("test", "keep"):
            if name in given(options):
                raise InputError(
                    f"Only the training is marked, so `{name}` has no use. Leave it out."
                )
        return replace(plan_job(data, options), test=None)
    for name in given(options):
        raise InputError(f"An exercise has its own points and rule. Leave out `{name}`.")
    return data


def _works_in(submissions: Mapping[str, Path]) -> dict[str, Work]:
    """Find the work in each submission. One that has none is left out, and fails alone later."""
    works = {}
    for name, path in submissions.items():
        with suppress(InputError, OSError):
            works[name] = work_in(path)
    return works


def _why_not_run() -> str | None:
    """Say why programs cannot be confined here, and what to do about it, if they cannot."""
    if obstacle := sandbox.why_unconfined():
        return (
            f"Programs are not run, as this system cannot confine them: {obstacle}. Mark them on "
            "a current Linux, or add `trust=True` to run them with your rights."
        )
    return None


def _check_includes(how: Submission, paths: Collection[Path]) -> None:
    """Refuse an include folder that holds a submission, as every other could read it there."""
    for folder in as_paths(how.includes):
        for path in paths:
            if is_within(path, folder):
                raise InputError(
                    f"Every submission may read {folder}, which holds {path}. Give `include` a "
                    "folder with only the shared files."
                )


def _check_options(task: Job | Exercise, how: Submission, works: Collection[Work]) -> None:
    """Refuse now what would stop everyone, or what no submission can use."""
    programs = [work for work in works if work.kind != "table" and isinstance(task, Job)]
    vhdl = [work for work in programs if work.kind == "HDL" and work.is_vhdl]
    verilog = [work for work in programs if work.kind == "HDL" and not work.is_vhdl]
    for name, is_given, users in (
        ("engine", how.engine != "auto", vhdl if how.engine == "ghdl" else verilog),
        ("include", how.includes, verilog),
        ("parameter", how.parameters, programs),
        ("ports", how.ports, programs),
        ("top", how.top, programs),
        ("block", how.block, programs),
    ):
        if is_given and works and not users:
            raise InputError(
                f"No submission is in a language that `{name}` applies to here. Leave it out."
            )
    for folder in how.includes:
        if not Path(folder).is_dir():
            raise InputError(f"There is no folder {folder}. Give `include` a folder.")
    if vhdl:
        tools.require("ghdl")
    if isinstance(task, Job) and (vhdl or verilog):
        task.design.check_circuit()
    if isinstance(task, Job) and how.ports and not how.block:
        MappedDesign.check_design(task.design)


def _in_words(task: Job | Exercise, block: str | None) -> str:
    if isinstance(task, Exercise):
        return "The task on the sheet."  # its rule would name the seed, which is secret
    what = (
        f"One block, the {block.replace('-', ' ')}"
        if block
        else f"A perceptron on {Path(task.samples.source).name}"
    )
    formats = f"; inputs {task.design.input_format}, weights {task.design.weight_format}"
    formats += ", where it is hardware" * task.is_on_paper
    return f"{what}: {describe_rule(task)}{formats}."
