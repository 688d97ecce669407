"""Finding the run that an answer key solves, and the samples of that run."""

from __future__ import annotations

from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.rule import Rule
from perceptron_model.theory.points import Points
from perceptron_model.training.job import Job
from perceptron_model.training.schedule import Schedule

from ..scoreboard import Scoreboard
from ..slips.method import Method
from ..steps import Reading
from ..tables.table import Table
from .records import Record, TraceRecord
from .task import Task

ROWS_TRIED = 1_000
"""Samples are taken to be those of a key if they give this many of its rows."""


class Known(NamedTuple):
    """Some samples: the name of their source, their inputs in real units, and their classes.

    If they are those of a run, its `design` says how a circuit comes by its inputs.
    """

    name: str
    x: Any
    targets: Any
    design: Design | None = None

    @staticmethod
    def of(name: str, job: Job) -> Known:
        return Known(name, Points.of(job).x, job.samples.targets, job.design)


def task_of(key: Record, other: Record, given: Known | None) -> tuple[Task, str]:
    """Return the run that the key solves, with its samples or else with the reason why not.

    The samples are those `given`, or else those that the key or the other record shows.
    """
    if not isinstance(key, TraceRecord):
        start = [[0] * (max(key.features, other.features) + 1)] * max(key.units, other.units)
        task = Task(Method.exact(Rule(), 1), start, Schedule())
        return task, "neither trace states its rule, as one from `perceptron run` does"
    try:
        task = Task.of_trace(key.trace)
    except (ValueError, OverflowError):
        raise InputError(f"The settings of {key.name} were edited. Write it again.") from None
    known = given or _samples_in(key, task) or _samples_in(other, task)
    if not known:
        advice = "Write it with `every_sample`, or give its samples as `data`"
        return task, f"{key.name} does not hold the samples. {advice}"
    x = known.x
    if known.design and task.right.is_fixed_point:
        x = known.design.unrounded_inputs(x)
    whole = task.with_samples(x, known.targets)
    if np.shape(known.x) == (task.right.pass_length, key.features) and _gives(whole, key):
        return whole, ""
    advice = "Write that trace with `every_sample`, so that it holds its own"
    return task, f"the samples of {known.name} do not give the rows of {key.name}. {advice}"


def _gives(task: Task, key: TraceRecord) -> bool:
    """Return whether a task's samples give the first rows of a key."""
    board, steps = Scoreboard(task.right, task.start), islice(key.steps(task.reading), ROWS_TRIED)
    wrongs = (board.check(*task.given(step, (step.sample or 0) - 1)) for step in steps)
    # Floats may decide a tie otherwise than exact arithmetic does.
    return all(not wrong or wrong.field == "corrected" for wrong in wrongs)


def _samples_in(record: Record, task: Task) -> Known | None:
    """Collect the training samples from a record's rows, or return None if any is missing."""
    if not {"sample", "label", "x1"} <= set(record.fields):
        return None
    if isinstance(record, Table) and record.is_raw:
        method = task.right
    else:
        method = Method.exact(task.right.rule, 1)
    found: dict[Any, tuple[Any, int]] = {}
    numbers, several = range(1, task.right.pass_length + 1), len(task.start) > 1
    for step in record.steps(Reading(method, task.start)):
        if step.x is not None and step.y and (step.y > 0 or not several):
            found.setdefault(step.sample, (step.x, step.unit if several else int(step.y > 0)))
        if len(found) == len(numbers) and found.keys() == set(numbers):
            x = np.array([found[k][0] for k in numbers], float) / method.one
            return Known(record.name, x, [found[k][1] for k in numbers])
    return None
