"""The training run that a student's table should show, worked out step by step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from perceptron_model.design import Design
from perceptron_model.formats import Array
from perceptron_model.rule import Rule
from perceptron_model.theory.points import Points
from perceptron_model.trace import Presentations, SampleTrace
from perceptron_model.training.job import Job, Outcome
from perceptron_model.training.models import FloatModel
from perceptron_model.training.passes import settings
from perceptron_model.training.schedule import Schedule

from ..slips import Method, Step
from ..slips.method import Number, Row, as_typed, labels
from .table import TraceTable


class WorkedStep(NamedTuple):
    """One correctly computed training step, with its pass and its sample's index (from 0)."""

    pass_number: int
    sample: int
    step: Step


@dataclass(frozen=True)
class Task:
    """A training run to be worked out step by step: its algorithm, samples, start and order.

    The inputs `x` and the weights `start` are fixed-point integers or exact fractions, as the
    algorithm `right` needs. `first_pass` counts from 1.
    """

    right: Method
    x: Sequence[Row]
    targets: Sequence[int]
    start: Sequence[Row]
    schedule: Schedule
    first_pass: int = 1

    @staticmethod
    def on_paper(job: Job) -> Task:
        """Make the `Task` for a run done as on paper, where 0.1 is exactly a tenth."""
        return Task(
            Method.exact(job.design.rule, as_typed(job.rate)),
            _as_typed(Points.of(job).x.tolist()),
            job.samples.targets.tolist(),
            _as_typed(job.first_weights),
            job.schedule,
            job.first_pass + 1,
        )

    @staticmethod
    def of_trace(key: TraceTable, x: Array, targets: Sequence[int]) -> Task:
        """Make the task of training on these samples, with the settings of the answer `key`."""
        stated: dict[str, Any] = key.settings
        rule = Rule(stated["tie"], float(stated.get("margin", 0)), "no-bias" in stated)
        schedule = Schedule(stated["order"], int(stated["seed"]), key.count("max-passes", 1))
        units, rate = key.count("response-units", 1), float(stated["rate"])
        start = [list(key.start(unit + 1).values()) for unit in range(units)]
        inputs, weights = key.format("input-format"), key.weight_format
        first = key.count("first-pass", 1)
        if not (inputs and weights):
            right = Method.exact(rule, as_typed(rate))
            return Task(right, _as_typed(x.tolist()), targets, _as_typed(start), schedule, first)
        arithmetic = {name: stated[name] for name in ("rounding", "overflow")} | vars(rule)
        design = Design(x.shape[1], inputs, weights, weights.nearest(rate), **arithmetic)
        raw = [[weights.nearest(Fraction(w)) for w in row] for row in start]
        return Task(Method.of(design), inputs.quantize(x).tolist(), targets, raw, schedule, first)

    def order(self) -> Iterator[tuple[int, int]]:
        """Yield the pass number and the sample's index for each step of the run, without end."""
        for number in count(self.first_pass):
            for sample in self.schedule.passes(len(self.x), number - 1, 1).tolist():
                yield number, sample

    def work(self) -> Iterator[WorkedStep]:
        """Work out the run step by step, until it converges or reaches its last pass."""
        weights, clean = self.start, True
        for k, (number, sample) in enumerate(self.order(), 1):
            if number > self.schedule.max_passes:
                return
            step = self.right.step(weights, self.x[sample], self.targets[sample])
            yield WorkedStep(number, sample, step)
            weights, clean = step.weights, clean and not any(step.corrected)
            if k % len(self.x) == 0:
                if clean and self.is_learned_by(weights):
                    return
                clean = True

    def is_learned_by(self, weights: Sequence[Row]) -> bool:
        """Return whether these weights need no correction on any of the task's samples."""
        samples = zip(self.x, self.targets, strict=True)
        return not any(any(self.right.step(weights, x, target).corrected) for x, target in samples)

    def outcome(self, worked: Sequence[WorkedStep]) -> Outcome:
        """Return how a run that was worked out ended: converged, in a cycle, or at the limit."""
        size = len(self.x)
        last = worked[-1].step.weights if worked else self.start
        if not any(any(one.step.corrected) for one in worked[-size:]) and self.is_learned_by(last):
            return "converged"
        starts = [self.start, *(one.step.weights for one in worked[size - 1 : -1 : size])]
        return "cycle" if self.schedule.repeats and last in starts else "limit"


def exact_trace(job: Job) -> SampleTrace:
    """Train in exact fractions and record every sample, to give an answer key for work by hand."""
    task, (units, width) = Task.on_paper(job), job.design.shape
    worked = list(task.work())
    stated = settings(job, FloatModel(job.design, job.rate)) | {"engine": "exact"}
    trace = SampleTrace(width - 1, units, None, None, stated)
    trace.ending = {"outcome": task.outcome(worked)}

    def each_unit(values: Any, kind: type = int) -> Array:
        """Make an array of `values` (one a step), each repeated for every class's perceptron."""
        return np.array(list(values), dtype=kind).repeat(units, axis=0)

    def of_steps(field: str, kind: type) -> Array:
        """Collect one result, such as "scores", from every training step into a single array."""
        return np.array([v for one in worked for v in getattr(one.step, field)], dtype=kind)

    trace.append(
        Presentations(
            steps=each_unit(range(len(worked))) + job.first_pass * len(task.x),
            passes=each_unit(one.pass_number for one in worked),
            samples=each_unit(one.sample + 1 for one in worked),
            responses=np.tile(np.arange(units), len(worked)),
            labels=np.ravel([labels(task.targets[one.sample], units) for one in worked]),
            scores=of_steps("scores", float),
            weights=of_steps("weights", float),
            overflows=of_steps("overflow", bool),
            inputs=each_unit((task.x[one.sample] for one in worked), float),
            corrected=of_steps("corrected", bool),
        )
    )
    return trace


def _as_typed(rows: Sequence[Row]) -> list[list[Number]]:
    """Turn rows of floats into the exact decimals that they were typed as."""
    return [list(map(as_typed, row)) for row in rows]
