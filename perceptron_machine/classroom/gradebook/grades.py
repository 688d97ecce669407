"""The results of grading: a `Grade` for each submission, and a `Gradebook` for the class."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal

from ...judge.diffing.marking import TableVerdict
from ...judge.slips.of_rule import NeverLearns
from ...judge.verdict import Verdict
from ..exercises.tasks import Assignment
from .waves import Clocks

IN_SUMMARY = (
    *("name", "kind", "student", "student_id"),
    *("result", "score", "reason", "mistake", "carried_forward"),
)


@dataclass(frozen=True)
class Grade:
    """The result of marking one submission.

    `name` is the end of its `path`, long enough to be unique. `kind` is Verilog, VHDL, Python,
    MyHDL, table or None. `files` were judged, and the other files in its folder were `left_out`.
    `student` handed it in, if that is known, and in an exercise `assignment` is their task. Right
    work is worth `points`.

    For a circuit that failed, `vcd` is the waveform, and `clocks` holds the last few clocks of it.
    """

    name: str
    path: Path
    kind: str | None = None
    verdict: Verdict = field(default_factory=lambda: Verdict(""))
    files: tuple[str, ...] = ()
    student: str | None = None
    assignment: Assignment | None = field(default=None, repr=False)
    points: float | None = None
    vcd: bytes | None = field(default=None, repr=False)
    clocks: Clocks | None = field(default=None, repr=False)
    left_out: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return self.verdict.passed

    @property
    def result(self) -> Literal["pass", "fail", "review"]:
        """A pass and a fail are certain. Anything else is left for the teacher to review."""
        if not (fault := self.verdict.fault):
            return "pass"
        return "review" if fault.doubt or fault.kind in ("build", "stopped") else "fail"

    @property
    def share(self) -> Fraction:
        """The part of the points that it has earned, by the rubric."""
        if self.result != "fail":
            return Fraction(self.passed)
        if isinstance(self.verdict, TableVerdict):
            return self.verdict.share
        return Fraction(bool(set(self.verdict.slips) - {NeverLearns.name}), 2)

    @property
    def score(self) -> float | None:
        """Its share of the points, rounded down to hundredths. Work to review has none yet."""
        if self.points is None or self.result == "review":
            return None
        return math.floor(100 * self.share * Fraction(str(self.points))) / 100

    @property
    def mistake(self) -> str | None:
        """The name of the known mistake that explains a fail, if exactly one does."""
        return self.verdict.mistake if self.result == "fail" else None

    @property
    def carried_forward(self) -> bool:
        """Whether it is a table that fails by one wrong step, from which the rest follow."""
        return self.result == "fail" and getattr(self.verdict, "carried_forward", False)

    @property
    def student_id(self) -> str:
        return self.assignment.student_id if self.assignment else ""

    @property
    def reason(self) -> str:
        """The reason why the submission did not pass, on one line, or "" if it did."""
        if not (fault := self.verdict.fault):
            return ""
        first, _, rest = fault.message.partition("\n")
        if first.endswith(":"):  # "It does not compile:" says little without the first complaint
            first += " " + rest.strip().partition("\n")[0]
        return f"{fault.doubt or ''} {first}".strip()

    def summary(self) -> dict[str, Any]:
        """Return the grade as `--json` prints it."""
        own = {name: getattr(self, name) for name in IN_SUMMARY}
        own |= {"path": str(self.path), "left_out": list(self.left_out)}
        return self.verdict.summary() | own


@dataclass(frozen=True)
class Gradebook:
    """The results of marking a class: a grade for each of its `submissions`, in the order given.

    `task` says what they were marked against. An exercise has `assignments`, and `in_sheet` holds
    the codes of those with a row in the grade sheet, perhaps from an earlier run. `not_marked` are
    the files handed in for an exercise that are not tables. `not_run` are the programs that were
    skipped because there is no sandbox to run them in, and `why_not_run` says why.
    """

    submissions: tuple[Grade, ...]
    task: str
    assignments: tuple[Assignment, ...] = field(default=(), repr=False)
    not_marked: dict[str, Path] = field(default_factory=dict)
    in_sheet: frozenset[str] = frozenset()
    not_run: dict[str, Path] = field(default_factory=dict)
    why_not_run: str | None = None

    @property
    def passed(self) -> bool:
        """Whether every submission was marked, and is right."""
        return not self.not_run and all(one.passed for one in self.submissions)

    @property
    def students(self) -> tuple[str, ...]:
        return tuple(task.student for task in self.assignments)

    @property
    def missing(self) -> list[str]:
        """The students who have handed in no table."""
        found = self.in_sheet | {one.assignment.code for one in self.submissions if one.assignment}
        return [task.owner for task in self.assignments if task.code not in found]

    @property
    def duplicates(self) -> dict[str, list[str]]:
        """For each student whose task was handed in more than once, those submissions' names."""
        names = defaultdict(list)
        for one in self.submissions:
            if one.assignment:
                names[one.assignment.code, one.assignment.owner].append(one.name)
        return {owner: several for (_, owner), several in names.items() if several[1:]}

    def reworded(self, words: Callable[[str], str]) -> Gradebook:
        """Return a copy in which the function `words` has rewritten every message.

        For example, the command line uses it to turn option names into flags such as --top.
        """
        grades = (replace(one, verdict=one.verdict.reworded(words)) for one in self.submissions)
        why_not_run = self.why_not_run and words(self.why_not_run)
        return replace(self, submissions=tuple(grades), why_not_run=why_not_run)

    def summary(self) -> dict[str, Any]:
        """Return the results as `--json` prints them."""
        return {
            "passed": self.passed,
            "submissions": [one.summary() for one in self.submissions],
            "missing": self.missing,
            "duplicates": self.duplicates,
            "not_marked": list(self.not_marked),
            "not_run": list(self.not_run),
            "why_not_run": self.why_not_run,
        }
