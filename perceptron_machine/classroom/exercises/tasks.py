"""An `Exercise` holds an `Assignment` for each student: a small task of their own."""

from __future__ import annotations

import hashlib
import re
from dataclasses import asdict, dataclass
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
    training options, as `run` takes them. `student_id` is from the class list, or is "".
    """

    student: str
    stem: str
    points: tuple[tuple[int, ...], ...]
    labels: tuple[int, ...]
    settings: dict[str, Any]
    student_id: str = ""

    @property
    def owner(self) -> str:
        """The student's name, with their ID if they have one."""
        return f"{self.student}, {self.student_id}" if self.student_id else self.student

    @cached_property
    def code(self) -> str:
        """The task's code, a short hash that is printed on its worksheet and in its empty table."""
        content = repr((self.points, self.labels, sorted(self.settings.items())))
        return f"task-{hashlib.sha256(content.encode()).hexdigest()[:10]}"

    @cached_property
    def job(self) -> Job:
        """The task as a `Job` (samples and training settings), to mark the answer against."""
        settings: Any = self.settings
        samples = Samples(np.array(self.points), np.array(self.labels), source=self.code)
        return make_job(samples, settings)

    @property
    def files(self) -> dict[str, str]:
        """The paths of its sheet, its empty table and its key, within the exercise's folder."""
        return {
            "sheet": f"students/{self.stem}.html",
            "table": f"students/{self.stem}.csv",
            "key": f"keys/{self.stem}.csv",
        }

    def summary(self, folder: Path) -> dict[str, Any]:
        """Return the task as `--json` prints it, with the paths of its files in `folder`."""
        paths = {kind: str(folder / file) for kind, file in self.files.items()}
        return asdict(self) | {"task": self.code} | paths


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
        tasks = [one.summary(self.folder) for one in self.assignments]
        return {"folder": str(self.folder), "seed": self.seed, "tasks": tasks}
