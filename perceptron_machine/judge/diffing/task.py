"""The training run that an answer key solves: its algorithm, start weights, order and samples."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from typing import Any

import numpy as np

from perceptron_model.design import Design
from perceptron_model.formats import Array
from perceptron_model.rule import Rule
from perceptron_model.samples import Samples
from perceptron_model.theory.points import Points
from perceptron_model.trace import Trace
from perceptron_model.training.job import Job
from perceptron_model.training.learner import Answers, Learner
from perceptron_model.training.schedule import Schedule

from ..slips.method import Method, Row, as_typed, labels
from ..steps import ObservedStep, Reading, Values, numbered

FLOAT_NOISE = Fraction(1, 10**9)
"""Floating point drifts from exact arithmetic by less than this share of a value or the rate."""


@dataclass(frozen=True)
class Task:
    """A training run to be worked out step by step with the algorithm `right`.

    The weights `start` are in its units. The inputs `x` are in real units, and are empty if the
    samples are not known. `first_pass` counts from 1.
    """

    right: Method
    start: Sequence[Row]
    schedule: Schedule
    first_pass: int = 1
    x: Any = ()
    targets: Any = ()

    @staticmethod
    def on_paper(job: Job) -> Task:
        """Make the `Task` for a run done as on paper, where 0.1 is exactly a tenth."""
        right = Method.exact(job.design.rule, as_typed(job.rate), len(job.samples))
        start = [list(map(as_typed, row)) for row in job.first_weights]
        x, targets = Points.of(job).x, job.samples.targets
        return Task(right, start, job.schedule, job.first_pass + 1, x, targets)

    @staticmethod
    def of_trace(trace: Trace, *, on_paper: bool = False) -> Task:
        """Make the `Task` that a trace's settings state, in its own arithmetic or `on_paper`.

        Settings that cannot be read raise `ValueError`.
        """
        stated: dict[str, Any] = {"tie": Rule.tie, "rate": 1, "samples": 0, **trace.settings}
        rule = Rule(stated["tie"], float(stated.get("margin", 0)), "no-bias" in stated)
        order, seed = stated.get("order", Schedule.order), int(stated.get("seed", 0))
        schedule = Schedule(order, seed, int(stated.get("max-passes", Schedule.max_passes)))
        shape, form = (trace.responses, trace.features + 1), trace.weight_format
        init = np.array(stated.get("init", "0 " * shape[0] * shape[1]).split(), float)
        start = [list(map(as_typed, row)) for row in init.reshape(shape).tolist()]
        right = Method.exact(rule, as_typed(stated["rate"]), int(stated["samples"]))
        if form and not on_paper:
            ways = {name: stated[name] for name in ("rounding", "overflow") if name in stated}
            rate = form.nearest(float(stated["rate"]))
            design = Design(trace.features, stated["input-format"], form, rate, **ways | vars(rule))
            right = Method.of(design, right.pass_length)
            start = [list(map(form.nearest, row)) for row in start]
        return Task(right, start, schedule, int(stated.get("first-pass", 1)))

    @property
    def reading(self) -> Reading:
        """How to read a record of this run. Outside fixed point, its floats may have drifted."""
        return Reading(
            self.right, self.start, noise=0 if self.right.is_fixed_point else FLOAT_NOISE
        )

    def with_samples(self, x: Any, targets: Any) -> Task:
        return replace(self, x=x, targets=targets)

    def order(self) -> Iterator[tuple[int, int]]:
        """Yield the pass number and the sample's index for each step of the run, without end."""
        for number in count(self.first_pass):
            for sample in self.schedule.passes(len(self.x), number - 1, 1).tolist():
                yield number, sample

    def inputs(self, sample: int) -> Row:
        """Return the inputs of the sample with this index, in the units of `right`."""
        if self.right.is_fixed_point:
            return list(self.right.arithmetic.input_format.quantize(self.x[sample]).tolist())
        return list(map(as_typed, self.x[sample]))

    def given(self, step: ObservedStep, sample: int) -> tuple[ObservedStep, Values]:
        """Return a step with the inputs and the label of this sample, and those by their fields."""
        x, y = self.inputs(sample), labels(self.targets[sample], len(self.start))[step.unit]
        values = dict(zip(numbered("x", 1, len(x)), x, strict=True)) | {"label": y}
        return step._replace(x=x, y=y), values

    def is_learned_by(self, weights: Sequence[Row]) -> bool:
        """Return whether these weights need no correction on any of the task's samples."""
        return not any(
            self.right.corrects(y, self.right.score(row, self.inputs(k)))
            for k, target in enumerate(self.targets)
            for row, y in zip(weights, labels(target, len(weights)), strict=True)
        )


class ExactModel(Learner):
    """A model that learns a job in exact fractions, as on paper, to give a key for work by hand."""

    name, floating = "exact", True

    def __init__(self, job: Job) -> None:
        super().__init__(job.design)
        self._task = Task.on_paper(job)

    def load(self, weights: Array) -> None:
        self._weights: list[Row] = [list(map(as_typed, row)) for row in weights.tolist()]

    def read(self, *, sums: bool = False) -> Array:
        return np.array(self._weights, float)

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        task, units, steps = self._task, len(self._weights), []
        for k in order[: pass_length or None].tolist():
            for unit, y in enumerate(labels(task.targets[k], units)):
                steps.append(task.right.step(self._weights[unit], task.inputs(k), y, learn, {}))
                self._weights[unit] = steps[-1].weights
        scores = np.array([step.score for step in steps], float).reshape(-1, units)
        corrected = np.array([step.corrected for step in steps]).reshape(-1, units)
        weights = np.array([step.weights for step in steps], float)[corrected.ravel()]
        return Answers(scores, corrected, np.zeros_like(corrected), weights)
