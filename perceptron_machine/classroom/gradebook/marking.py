"""Marking one submission. Whatever is wrong with it ends in its grade."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from perceptron_model.errors import InputError
from perceptron_model.training.job import Job
from perceptron_sim import tools

from ...judge.designs.judging import judge
from ...judge.designs.submission import Submission
from ...judge.designs.verdict import Fault, Verdict
from ...judge.port_maps.port_map import read_port_map
from ...judge.timeout import Limits
from ...judge.traces.marking import mark_trace
from ...judge.user_rtl.sources import as_paths, list_files
from ..exercises.folder import assignment_for
from ..exercises.tasks import Exercise
from ..python import judge_python
from ..sandbox import confined
from .grades import Grade
from .submissions import (
    Work,
    check_no_link,
    check_self_contained,
    only_table,
    private_copy,
    without_strays,
    work_in,
)
from .waves import last_clocks

OWN_MAP = "ports.toml"
MOST_WAVE_BYTES = 20_000_000
STANDING_STILL = {"HDL": 5.0, "Python": 15.0}
"""The seconds, out of each minute of the time limit, after which a program counts as hanging.
Python's first answer waits for whatever it imports."""


@dataclass(frozen=True)
class Homework:
    """What was set: one job for all, or an exercise. `how` is a submission without its files.

    Programs run in a sandbox, unless the teacher has chosen to `trust` them.
    """

    task: Job | Exercise
    how: Submission
    seconds: float
    trust: bool = False

    def limits(self, kind: str) -> Limits:
        standing_still = STANDING_STILL[kind] * max(1, self.seconds / 60)
        return Limits(standing_still, total_seconds=self.seconds, compile_seconds=self.seconds)


def mark(homework: Homework, name: str, path: Path) -> Grade:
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
        kind = "Python" if work.kind == "Python" else "VHDL" if work.is_vhdl else "Verilog"
        grade = replace(grade, kind=kind)
        if homework.trust:
            return _mark_program(homework, homework.task, grade, work)
        return _mark_confined(homework, homework.task, grade)
    except (InputError, OSError) as error:
        return failed(grade, str(error))


def failed(grade: Grade, message: str) -> Grade:
    return replace(grade, verdict=Verdict(grade.name, fault=Fault("build", message)))


def _mark_table(homework: Homework, grade: Grade, path: Path) -> Grade:
    if homework.how.block:
        raise InputError(f"A table cannot stand for a {homework.how.block}. Hand in its code.")
    job, student = homework.task, None
    if isinstance(job, Exercise):
        assignment = assignment_for(job, path)
        job, student = assignment.job, assignment.student
    verdict, carried_forward = mark_trace(job, path)
    return replace(
        grade, verdict=verdict, files=(path.name,), student=student, carried_forward=carried_forward
    )


def _mark_confined(homework: Homework, job: Job, grade: Grade) -> Grade:
    """Mark a copy of a program in a sandbox. The grade names the files as they were handed in."""
    with confined(shared=as_paths(homework.how.includes)) as folder:
        copy = private_copy(grade.path, folder)
        try:
            marked = _mark_program(homework, job, replace(grade, path=copy), work_in(copy))
        except (InputError, OSError) as error:
            marked = failed(grade, str(error))

    def as_handed_in(text: str) -> str:
        return text.replace(str(copy), str(grade.path))

    verdict = replace(marked.verdict.reworded(as_handed_in), name=as_handed_in(marked.verdict.name))
    return replace(marked, path=grade.path, verdict=verdict)


def _mark_program(homework: Homework, job: Job, grade: Grade, work: Work) -> Grade:
    submission, limits = replace(homework.how, files=work.files), homework.limits(work.kind)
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
    """`engine` and `include` are for those in the class whose language they fit."""
    if is_vhdl != (submission.engine == "ghdl"):
        submission = replace(submission, engine="auto")
    if not path.is_dir():
        submission = replace(submission, files=[path])
        return replace(submission, includes=()) if is_vhdl else submission
    includes = [] if is_vhdl else [*submission.includes, *list_files([path]).includes]
    return without_strays(replace(submission, includes=includes))
