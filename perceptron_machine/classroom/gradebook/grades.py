"""The results of grading: a `Grade` for each submission, and a `Gradebook` for the class."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...judge.verdict import Verdict
from .waves import Clocks


@dataclass(frozen=True)
class Grade:
    """The result of marking one submission.

    `name` is the end of its `path`, long enough to be unique. `kind` is Verilog, VHDL, Python,
    MyHDL, table or None. `files` were judged, and the other files in its folder were `left_out`.

    For a table of training steps, `carried_forward` means that one step is wrong and the rest
    follow from it correctly. `student` is whose task it answers, in an exercise. For a circuit that
    failed, `vcd` is the waveform, and `clocks` holds the last few clocks of it.
    """

    name: str
    path: Path
    kind: str | None
    verdict: Verdict
    files: tuple[str, ...] = ()
    student: str | None = None
    carried_forward: bool = False
    vcd: bytes | None = field(default=None, repr=False)
    clocks: Clocks | None = field(default=None, repr=False)
    left_out: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return self.verdict.passed

    @property
    def mistake(self) -> str | None:
        """The name of the known mistake that explains the wrong answers, if exactly one does."""
        return self.verdict.mistake

    @property
    def reason(self) -> str:
        """The reason why the submission failed, on one line, or "" if it passed."""
        if not self.verdict.fault:
            return ""
        first, _, rest = self.verdict.fault.message.partition("\n")
        # "It does not compile:" says little, so the compiler's first complaint is added.
        complaint = rest.strip().partition("\n")[0]
        return f"{first} {complaint}".strip() if first.endswith(":") else first

    def summary(self) -> dict[str, Any]:
        """Return the grade as `--json` prints it."""
        return {
            "name": self.name,
            "path": str(self.path),
            "kind": self.kind,
            "student": self.student,
            **self.verdict.summary(),
            "carried_forward": self.carried_forward,
            "left_out": list(self.left_out),
        }


@dataclass(frozen=True)
class Gradebook:
    """The results of marking a class: a grade for each of its `submissions`, in the order given.

    `task` says what they were marked against. `students` is an exercise's class list, and
    `in_sheet` holds those with a mark in the grade sheet, perhaps from an earlier run. `not_marked`
    are the files handed in for an exercise that are not tables. `not_run` are the programs that
    were skipped because there is no sandbox to run them in, and `why_not_run` says why.
    """

    submissions: tuple[Grade, ...]
    task: str
    students: tuple[str, ...] = ()
    not_marked: dict[str, Path] = field(default_factory=dict)
    in_sheet: frozenset[str] = frozenset()
    not_run: dict[str, Path] = field(default_factory=dict)
    why_not_run: str | None = None

    @property
    def passed(self) -> bool:
        """Whether every submission was marked, and is right."""
        return not self.not_run and all(one.passed for one in self.submissions)

    @property
    def missing(self) -> list[str]:
        """The names of the students for whose task no answer was handed in."""
        answered = self.in_sheet | {one.student for one in self.submissions}
        return [student for student in self.students if student not in answered]

    @property
    def duplicates(self) -> dict[str, list[str]]:
        """For each student whose task was handed in more than once, those submissions' names."""
        counts = Counter(one.student for one in self.submissions)
        return {
            student: [one.name for one in self.submissions if one.student == student]
            for student in self.students
            if counts[student] > 1
        }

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
