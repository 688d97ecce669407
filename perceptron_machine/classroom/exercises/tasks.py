"""An `Exercise` holds an `Assignment` for each student: a small task of their own."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from perceptron_model.samples import Samples
from perceptron_model.training.job import Job

from ...learning.planning.settings import make_job

CODE = re.compile(r"\btask-[0-9a-f]{10}\b", re.IGNORECASE)
"""The pattern of a task's code. It begins with a word, so no spreadsheet reads it as a number."""


@dataclass(frozen=True)
class Assignment:
    """One student's task in an exercise: the labelled points to train a perceptron on.

    `stem` is the name of its files without their endings, such as 01-ada. `settings` are the
    training options, as `run` takes them.
    """

    student: str
    stem: str
    points: tuple[tuple[int, ...], ...]
    labels: tuple[int, ...]
    settings: dict[str, Any]

    @property
    def code(self) -> str:
        """The task's ID, a short hash that is printed on its worksheet and in its empty table."""
        content = repr((self.points, self.labels, sorted(self.settings.items())))
        return f"task-{hashlib.sha256(content.encode()).hexdigest()[:10]}"

    @cached_property
    def job(self) -> Job:
        """The task as a `Job` (samples and training settings), to mark the answer against."""
        settings: Any = self.settings
        samples = Samples(np.array(self.points), np.array(self.labels), source=self.code)
        return make_job(samples, settings)


@dataclass(frozen=True)
class Exercise:
    """A homework exercise: a small training task for each student, in the class list's order.

    `folder` is where the command `exercise` wrote the worksheets and answer keys.
    """

    folder: Path
    assignments: tuple[Assignment, ...]

    @property
    def seed(self) -> int:
        """The random seed of the tasks. Whoever has it can make the answer keys again."""
        return self.assignments[0].job.schedule.seed

    def summary(self) -> dict[str, Any]:
        """Return the exercise as `--json` prints it."""
        return {
            "folder": str(self.folder),
            "seed": self.seed,
            "tasks": [
                {
                    "student": one.student,
                    "task": one.code,
                    "points": one.points,
                    "labels": one.labels,
                    "settings": one.settings,
                    **{kind: str(self.folder / file) for kind, file in files_of(one).items()},
                }
                for one in self.assignments
            ],
        }


def files_of(assignment: Assignment) -> dict[str, str]:
    """Return the relative paths of a task's worksheet, empty table and answer key."""
    return {
        "sheet": f"students/{assignment.stem}.html",
        "table": f"students/{assignment.stem}.csv",
        "key": f"keys/{assignment.stem}.csv",
    }
