"""Marking one submission. Whatever is wrong with it goes into its grade, and is not raised."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import get_args

from perceptron_model.errors import InputError, check_choice
from perceptron_model.rule import Tie
from perceptron_model.training.job import Job
from perceptron_sim import tools

from ...judge.designs.judging import judge
from ...judge.designs.submission import Submission
from ...judge.diffing.marking import mark_trace
from ...judge.ports.port_map import read_port_map
from ...judge.timeout import Limits, Timeout
from ...judge.user_rtl.sources import as_paths, list_files
from ...judge.verdict import Fault, Verdict
from ..exercises.tasks import Exercise
from ..python import judge_python
from ..sandbox import confined
from .grades import Grade
from .submissions import check_self_contained, files_in, private_copy, without_unused_files, work_in
from .waves import last_clocks

TIME_LIMIT = 60.0
"""The seconds for which one submission may run, unless the teacher gives another limit."""
OWN_MAP, MOST_WAVE_BYTES = "ports.toml", 20_000_000
HDL_SECONDS, PYTHON_SECONDS = 5.0, 15.0
"""A program is stopped after this long without an answer. Python's waits for what it imports."""
VARIANTS = "tie", "double-step"


@dataclass(frozen=True)
class Homework:
    """The task that a class was set, and the settings by which its work is marked.

    `task` is one training run for everyone, or an exercise with a task for each student. `settings`
    holds the options for judging, as a `Submission` without files. `seconds` is the time limit.
    `accept` names the variants of the rule that pass too. Programs run in a sandbox, unless the
    teacher chose to `trust` them.
    """

    task: Job | Exercise
    settings: Submission
    seconds: float
    points: float | None
    accept: Collection[str]
    trust: bool

    def __post_init__(self) -> None:
        for name, value in ("time_limit", self.seconds), ("points", self.points):
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"`{name}` must be a number above 0, not {value}.")
        for name in self.accept:
            check_choice("accept", name, VARIANTS)

    def limits(self, answer_seconds: float) -> Limits:
        """Return a program's limits. The wait for one answer grows with a long time limit."""
        return Limits(
            answer_seconds * max(1, self.seconds / TIME_LIMIT), self.seconds, self.seconds
        )

    def variants(self, job: Job) -> Iterator[tuple[Job, bool]]:
        """Yield a job and then its accepted variants, each with whether its steps are doubled."""
        ties = [job.design.tie, *(get_args(Tie) if "tie" in self.accept else ())]
        factors = (1, 2) if "double-step" in self.accept else (1,)
        for factor, tie in product(factors, dict.fromkeys(ties)):
            design = replace(job.design, tie=tie, rate=factor * job.design.rate)
            yield replace(job, design=design, rate=factor * job.rate), factor == 2


def mark(homework: Homework, grade: Grade, objects: dict[str, bytes], doubt: str | None) -> Grade:
    """Mark the submission that a blank `grade` names, or else the pickled function in `objects`.

    With a `doubt` about whose work it is, it goes straight to review.
    """
    given = path = grade.path
    settings = homework.settings
    with ExitStack() as stack:
        try:
            if doubt:
                raise InputError(doubt)
            kind, files = ("Python", []) if objects else work_in(path)
            if not (homework.trust or objects):
                check_self_contained(grade.name, path, files)
                if kind != "table":
                    sandbox = stack.enter_context(confined(as_paths(settings.includes)))
                    path = private_copy(path, sandbox)
                    files = work_in(path)[1]
            grade = replace(grade, kind=kind, path=path)
            grade = _best_mark(homework, grade, _submission(settings, grade, files), objects)
        except (InputError, OSError) as error:
            grade = to_review(grade, str(error))
    map_file = Path(settings.ports.source if settings.ports else "")
    words = _without_folders([path, given, map_file, *as_paths(settings.includes)])
    inside = files_in(given) if grade.files and given.is_dir() else []
    left_out = tuple(f.relative_to(given).as_posix() for f in inside if f.name not in grade.files)
    verdict = replace(grade.verdict, name=grade.name).reworded(words)
    return replace(grade, path=given, verdict=verdict, left_out=left_out)


def to_review(grade: Grade, reason: str) -> Grade:
    """Return the grade of work that could not be judged, for this reason."""
    return replace(grade, verdict=Verdict(grade.name, fault=Fault("build", reason)))


def _without_folders(paths: list[Path]) -> Callable[[str], str]:
    """Return a function that cuts from a text the folders of these paths, and of absolute ones.

    Feedback goes to a student, and must not show how the teacher's files are laid out.
    """
    folders = {str(form.parent) for path in paths for form in (path, path.absolute())} - {"."}
    known = "|".join(re.escape(folder + os.sep) for folder in sorted(folders, reverse=True))
    return partial(re.compile(rf"(?<![\w./-])({known}|(/[\w.-]+)+/)").sub, "")


def _submission(settings: Submission, grade: Grade, files: list[Path]) -> Submission:
    """Return the teacher's `settings`, fitted to one student's files and their own port map.

    The simulator and the include folders are dropped if they do not suit this student's language,
    as a class may mix Verilog and VHDL.
    """
    path, is_vhdl = grade.path, grade.kind == "VHDL"
    own = replace(settings, files=files, includes=() if is_vhdl else settings.includes)
    if not own.ports and (path / OWN_MAP).is_file():
        own = replace(own, ports=read_port_map(path / OWN_MAP))
    if is_vhdl != (own.engine == "ghdl"):
        own = replace(own, engine="auto")
    if grade.kind == "table" and own.block:
        raise InputError(f"A table cannot stand for the {own.block}. Hand in its code.")
    if grade.kind in ("table", "Python"):
        return own
    if not path.is_dir():
        return replace(own, files=[path])
    includes = [] if is_vhdl else [*own.includes, *list_files([path]).includes]
    return without_unused_files(replace(own, includes=includes))


def _best_mark(
    homework: Homework, grade: Grade, submission: Submission, objects: dict[str, bytes]
) -> Grade:
    """Judge a submission by the rule and by each accepted variant, and return its best mark."""
    task = grade.assignment.job if grade.assignment else homework.task
    assert isinstance(task, Job)
    files = list_files(as_paths(submission.files)).files
    grade, marks = replace(grade, files=tuple(path.name for path in files)), []
    for job, is_doubled in homework.variants(task):
        with tools.scratch() as folder:
            vcd = folder / "fault.vcd"
            if grade.kind == "table":
                verdict: Verdict = mark_trace(job, files[0], needs_scores=bool(grade.assignment))
            elif grade.kind == "Python":
                timeout = Timeout(homework.limits(PYTHON_SECONDS))
                verdict = judge_python(submission, objects, job, timeout, vcd, is_doubled)
            else:
                limits = homework.limits(HDL_SECONDS)
                verdict = judge(submission, job, limits=limits, vcd=vcd, vcd_if_right=False)
            kind = "MyHDL" if verdict.engine == "myhdl" else grade.kind
            marks.append(replace(grade, verdict=verdict, kind=kind))
            if vcd.is_file() and vcd.stat().st_size <= MOST_WAVE_BYTES:
                clocks = last_clocks(vcd, job.design, submission)
                marks[-1] = replace(marks[-1], vcd=vcd.read_bytes(), clocks=clocks)
        if not verdict.fault or verdict.fault.kind != "value":
            break
    return max(marks, key=lambda one: (one.passed, one.result == "review", one.share))
