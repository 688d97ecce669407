"""Picking a random training task for each student, which needs as many corrections as asked."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Any

import numpy as np

from perceptron_model.errors import InputError, keyword
from perceptron_model.formats import hold_whole_numbers
from perceptron_model.samples import Samples
from perceptron_model.seeds import random_words
from perceptron_model.theory.points import Points
from perceptron_model.theory.separation import Certificate, separate

from ...judge.diffing.task import Task
from ...judge.slips.method import Row
from ...learning.planning.settings import make_job
from .students import Student
from .tasks import Assignment

CORRECTIONS, POINTS, INPUTS, LARGEST = "4-8", 4, 2, 4
"""The defaults of the options that shape a task."""

LIMITS = {"inputs": (1, 6), "points": (2, 12), "largest": (1, 99)}
MOST_PASSES = 20
LARGEST_START = 2
"""Random start weights are whole numbers no further from 0 than this."""

MOST_MISSES = 3_000
"""The search for tasks gives up after this many draws in a row that give no new one."""


@dataclass(frozen=True)
class TaskShape:
    """The size and the difficulty that all the tasks of an exercise share.

    Training on a task takes from `fewest` to `most` corrections. `points` is its number of samples,
    and `inputs` the number of inputs in each. Inputs are whole numbers from -`largest` to
    `largest`.
    """

    fewest: int
    most: int
    separable: bool
    points: int
    inputs: int
    largest: int

    def __post_init__(self) -> None:
        hold_whole_numbers(self, "fewest", "most", *LIMITS)
        for name, (low, high) in LIMITS.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise InputError(f"`{name}` must be from {low} to {high}, not {value}.")
        if self.points > (room := (2 * self.largest + 1) ** self.inputs):
            raise InputError(f"There are only {room} different points. Raise `largest`.")

    @property
    def usual_passes(self) -> int:
        """The default limit on a task's passes, with room for all of its weight corrections."""
        if self.separable:
            return min(max(5, self.most // 2 + 1), MOST_PASSES)
        return min(max(3, -(-self.most // self.points)), self.most, MOST_PASSES)

    def check_fits(self, passes: int, no_bias: bool) -> None:
        """Raise `InputError` if no task can have this size and difficulty within `passes` passes.

        For example, 2 passes over 4 points cannot hold 10 corrections.
        """
        if passes > MOST_PASSES:
            raise InputError(f"`max_passes` is at most {MOST_PASSES} by hand, not {passes}.")
        room = self.points * (passes - 1 if self.separable else passes)
        if self.fewest > room:
            clean = ", of which the last is clean," if self.separable else ""
            raise InputError(
                f"{passes} passes{clean} over {self.points} points hold at most {room} "
                f"corrections, not {self.fewest}. Lower `corrections`, or raise `points` or "
                "`max_passes`."
            )
        if not self.separable and self.points < 3 and not no_bias:
            raise InputError("A line separates any two points. Raise `points` to 3 or more.")


def correction_range(corrections: int | str | Sequence[int]) -> tuple[int, int]:
    """Read the option `corrections`, such as 6, "4-8" or (4, 8), as the fewest and the most."""
    text = "-".join(map(str, np.ravel(corrections)))
    found = re.fullmatch(r" *([0-9]{1,4}) *(?:(?:-|\.\.|,|:|to) *([0-9]{1,4}))? *", text)
    fewest, most = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
    if not 1 <= fewest <= most:
        raise InputError(
            f"{keyword('corrections', text)} is no range. Give a number from 1 up, or the fewest "
            "and the most, such as 4-8."
        )
    return fewest, most


def draw_assignments(students: list[Student], shape: TaskShape, options: Any) -> list[Assignment]:
    """Draw a task for each student, so that no two have the same points or the same answers.

    With the same seed, a longer class list leaves the first students' tasks as they are.
    """
    random_start = str(options.get("init")).lower() == "random"
    # The rule and the order do not depend on the points, so they are planned once, on stand-ins.
    blank = Samples(np.ones((2, shape.inputs)), np.array([0, 1]))
    job = make_job(blank, {"max_passes": shape.usual_passes} | options)
    shape.check_fits(job.schedule.max_passes, job.design.no_bias)
    settings = {**vars(job.design.rule), **vars(job.schedule), "rate": job.rate}
    model, numbers, taken = Task.on_paper(job), count(), set[object]()
    assignments: list[Assignment] = []
    for name, stem, student_id in students:
        for number in islice(numbers, MOST_MISSES):
            task = _drawn(model, shape, random_start, number)
            points, labels = tuple(map(tuple, task.x)), tuple(2 * t - 1 for t in task.targets)
            answers = _answers_if_suitable(task, shape)
            marks = frozenset(zip(points, labels, strict=True)), answers
            if answers and taken.isdisjoint(marks):
                break
        else:
            raise InputError(
                f"Only {len(assignments)} such tasks of the {len(students)} were found. Widen "
                "`corrections`, or change `points`, `largest` or `max_passes`."
            )
        taken.update(marks)
        own = settings | {"init": [float(w) for w in task.start[0]]}
        assignments.append(Assignment(name, stem, points, labels, own, student_id))
    return assignments


def _drawn(model: Task, shape: TaskShape, random_start: bool, number: int) -> Task:
    """Make one random training task of the size in `shape`. Each `number` gives another task.

    The argument `model` is a template, which supplies the learning rule, the sample order and the
    seed.
    """
    size = (shape.points + 2) * (shape.inputs + 1)
    words = random_words(model.schedule.seed, "drawing", size, skip=number * size)
    line, start, *rows = words.reshape(-1, shape.inputs + 1).tolist()

    def within(largest: int, words: list[int]) -> list[int]:
        """Turn large random integers into whole numbers from -`largest` to `largest`."""
        return [word % (2 * largest + 1) - largest for word in words]

    x = [within(shape.largest, row[1:]) for row in rows]
    # Separable points get their labels from a random line, and other points get them by chance.
    targets = [row[0] % 2 for row in rows]
    if shape.separable:
        weights = [*within(9 * shape.largest, line[:1]), *within(9, line[1:])]
        targets = [int(model.right.score(weights, point) > 0) for point in x]
    bias, *rest = within(LARGEST_START, start)
    begin = [[bias * model.right.bias_input, *rest]] if random_start else model.start
    return replace(model, x=x, targets=targets, start=begin)


def _answers_if_suitable(task: Task, shape: TaskShape) -> tuple[Row, ...] | None:
    """Return the weights after each correction, if the task is as hard as `shape` asks."""
    if len(set(map(tuple, task.x))) < shape.points or len(set(task.targets)) < 2:
        return None
    weights, answers, has_converged = task.start[0], list[Row](), False
    for number in range(task.schedule.max_passes):
        before = len(answers)
        for k in task.schedule.passes(shape.points, number, 1).tolist():
            step = task.right.step(weights, task.x[k], 2 * task.targets[k] - 1, True, {})
            weights = step.weights
            answers += [tuple(weights)] if step.corrected else []
        has_converged = len(answers) == before and task.is_learned_by([weights])
        if has_converged or len(answers) > shape.most:
            break
    if not shape.fewest <= len(answers) <= shape.most or has_converged != shape.separable:
        return None
    # A run may only be slow to converge, or may end with a point on the line. So prove it.
    labels = 2 * np.array(task.targets) - 1
    points = Points(np.array(task.x, dtype=float), labels, bias_input=task.right.bias_input)
    is_separable = not isinstance(separate(points), Certificate)
    return tuple(answers) if is_separable == shape.separable else None
