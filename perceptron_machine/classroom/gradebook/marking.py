"""Marking one submission. Whatever is wrong with it goes into its grade, and is not raised."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from pathlib import Path

from perceptron_model.errors import InputError
from perceptron_model.training.job import Job
from perceptron_sim import tools

from ...judge.designs.judging import judge
from ...judge.designs.submission import Submission
from ...judge.diffing.marking import mark_trace
from ...judge.ports.port_map import read_port_map
from ...judge.timeout import Limits
from ...judge.user_rtl.sources import as_paths, list_files
from ...judge.verdict import Fault, Verdict
from ..exercises.folder import assignment_for
from ..exercises.tasks import Exercise
from ..python import judge_python
from ..sandbox import confined
from .grades import Grade
from .submissions import (
    SubmittedFiles,
    check_no_link,
    check_self_contained,
    only_table,
    private_copy,
    without_unused_files,
    work_in,
)
from .waves import last_clocks

TIME_LIMIT = 60.0
"""The seconds for which one submission may run, unless the teacher gives another limit."""

OWN_MAP = "ports.toml"
MOST_WAVE_BYTES = 20_000_000
HANG_SECONDS = {"HDL": 5.0, "Python": 15.0}
"""A program counts as hanging after this many seconds without an answer.

They grow in proportion with a time limit of over a minute. Python gets longer, as its first answer
waits for whatever it imports.
"""


@dataclass(frozen=True)
class Homework:
    """The task that a class was set, and the settings by which its work is marked.

    `task` is one training run for everyone, or an exercise with a task for each student. `settings`
    holds the options for judging, such as the top module's name, as a `Submission` without files.
    `seconds` is the time limit. Programs run in a sandbox, unless the teacher chose to `trust`
    them.
    """

    task: Job | Exercise
    settings: Submission
    seconds: float
    trust: bool = False

    def __post_init__(self) -> None:
        if not 0 < self.seconds < math.inf:
            raise InputError(
                f"`time_limit` must be a number of seconds above 0, not {self.seconds}."
            )

    def limits(self, kind: str) -> Limits:
        """Return the time limits for a submission of this kind, "HDL" or "Python"."""
        hang_seconds = HANG_SECONDS[kind] * max(1, self.seconds / 60)
        return Limits(hang_seconds, total_seconds=self.seconds, compile_seconds=self.seconds)


def mark(homework: Homework, name: str, path: Path) -> Grade:
    """Mark the submission at `path`: a table of training steps, a program, or a folder with one."""
    grade = Grade(name, path, None, Verdict(name))
    try:
        work = work_in(path)
        if not homework.trust:
            check_no_link(name, path)
            check_self_contained(path, work)
        if work.kind == "table":
            grade = replace(grade, kind="table")
            return _mark_table(homework, grade, only_table(work.files))
        if isinstance(homework.task, Exercise):
            raise InputError(f"An exercise is answered by a table, and this is {work.kind}.")
        kind = work.kind
        if kind == "HDL":
            kind = "VHDL" if work.is_vhdl else "Verilog"
        grade = replace(grade, kind=kind)
        if homework.trust:
            return _mark_program(homework, homework.task, grade, work)
        return _mark_confined(homework, homework.task, grade)
    except (InputError, OSError) as error:
        return failed(grade, str(error))


def failed(grade: Grade, message: str) -> Grade:
    """Return the grade as a failure with this message, for work that could not be judged."""
    return replace(grade, verdict=Verdict(grade.name, fault=Fault("build", message)))


def _mark_table(homework: Homework, grade: Grade, path: Path) -> Grade:
    """Mark a table of training steps against the class's task, or the student's own one."""
    if homework.settings.block:
        raise InputError(f"A table cannot stand for a {homework.settings.block}. Hand in its code.")
    job, student = homework.task, None
    if isinstance(job, Exercise):
        assignment = assignment_for(job, path)
        job, student = assignment.job, assignment.student
    verdict, carried_forward = mark_trace(job, path)
    return replace(
        grade, verdict=verdict, files=(path.name,), student=student, carried_forward=carried_forward
    )


def _mark_confined(homework: Homework, job: Job, grade: Grade) -> Grade:
    """Mark a student's program by running a copy of it in a sandbox.

    Messages in the grade name the original files, and not the copy.
    """
    with confined(shared=as_paths(homework.settings.includes)) as folder:
        copy = private_copy(grade.path, folder)
        try:
            marked = _mark_program(homework, job, replace(grade, path=copy), work_in(copy))
        except (InputError, OSError) as error:
            marked = failed(grade, str(error))

    def as_handed_in(text: str) -> str:
        """Replace the path of the sandbox's copy, in a message, by that of the submission."""
        return text.replace(str(copy), str(grade.path))

    verdict = replace(marked.verdict.reworded(as_handed_in), name=as_handed_in(marked.verdict.name))
    return replace(marked, path=grade.path, verdict=verdict)


def _mark_program(homework: Homework, job: Job, grade: Grade, work: SubmittedFiles) -> Grade:
    """Judge a submission in HDL or Python, and keep the waveform of its fault for the feedback."""
    submission, limits = replace(homework.settings, files=work.files), homework.limits(work.kind)
    has_own_map = not submission.ports and (grade.path / OWN_MAP).is_file()
    if has_own_map:
        submission = replace(submission, ports=read_port_map(grade.path / OWN_MAP))
    with tools.scratch() as folder:
        vcd = folder / "fault.vcd"
        if work.kind == "Python":
            verdict = judge_python(submission, job, limits=limits, vcd=vcd)
        else:
            submission = _design(submission, grade.path, is_vhdl=work.is_vhdl)
            verdict = judge(submission, job, limits=limits, vcd=vcd, vcd_if_right=False)
        is_kept = vcd.is_file() and vcd.stat().st_size <= MOST_WAVE_BYTES
        clocks = last_clocks(vcd, job.design, submission) if is_kept else None
        wave = vcd.read_bytes() if is_kept else None
    if grade.path.is_dir():  # its folder says more than a list of its files
        verdict = verdict.reworded(
            lambda text: text.replace(f"{submission.name} ", f"{grade.name} ")
        )
    judged = [path.name for path in list_files(as_paths(submission.files)).files]
    return replace(
        grade,
        kind="MyHDL" if verdict.engine == "myhdl" else grade.kind,
        verdict=verdict,
        files=(*judged, OWN_MAP) if has_own_map else tuple(judged),
        vcd=wave,
        clocks=clocks,
    )


def _design(submission: Submission, path: Path, *, is_vhdl: bool) -> Submission:
    """Return `submission` with the files and options to use for one student's HDL at `path`.

    The teacher's choice of simulator and include folders is dropped if it does not suit this
    student's language, as a class may mix Verilog and VHDL.
    """
    if is_vhdl != (submission.engine == "ghdl"):
        submission = replace(submission, engine="auto")
    if not path.is_dir():
        submission = replace(submission, files=[path])
        return replace(submission, includes=()) if is_vhdl else submission
    includes = [] if is_vhdl else [*submission.includes, *list_files([path]).includes]
    return without_unused_files(replace(submission, includes=includes))
