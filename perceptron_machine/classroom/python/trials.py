"""The tests, called trials, of a student's Python function, and the weights each should give."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import cycle, islice, product

from perceptron_model.seeds import random_words
from perceptron_model.training.job import Job
from perceptron_sim.testbench.corners import Corner, corners

from ...judge.designs.checks import CORNERS, DATA
from ...judge.designs.directed import steer
from ...judge.diffing.task import FLOAT_NOISE, Task
from ...judge.slips.method import Memory, Method, Row, as_typed

MOST_STEPS, SETS, POINTS, LARGEST, MANY_EPOCHS = 3_000, 24, 6, 3, 50
RATES = Fraction(1, 2), 3, Fraction(1, 8)
"""These are tried beside the task's own rate. Floats hold each of them exactly."""
FINEST_EXACT = 1 << 20
"""Floats add fractions without any rounding if their denominators divide this number."""


@dataclass(frozen=True)
class Trial:
    """One test: training by the algorithm `right` on some samples, from the weights `start`.

    `check` names the group of tests that it is reported under.
    """

    check: str
    right: Method
    start: Row
    x: Sequence[Row]
    y: Sequence[int]
    epochs: int = 1

    def history(self, method: Method) -> list[Row]:
        """Train by `method`, at this trial's rate. Return the weights at first and after each step.

        They end early after a pass without a correction. There are none if a score is so near the
        threshold that the rounding of floats could decide it, which would make the test unfair.
        """
        method = replace(method, arithmetic=self.right.arithmetic, pass_length=len(self.x))
        history, memory, is_rounded = [self.start], Memory(), False
        for _ in range(self.epochs):
            is_clean = True
            for x, y in zip(self.x, self.y, strict=True):
                step = method.step(history[-1], x, y, True, memory)
                is_rounded |= any(FINEST_EXACT % v.denominator for v in (*history[-1], *x))
                is_near = abs(y * step.score - as_typed(method.rule.margin)) < FLOAT_NOISE
                if is_rounded and is_near and any(map(any, history)):
                    return []
                history.append(step.weights)
                is_clean &= not step.corrected
            if is_clean:
                break
        return history

    @cached_property
    def steps(self) -> list[Row]:
        """The right weights, at first and after each step."""
        return self.history(self.right)

    @property
    def converges(self) -> bool:
        return len(self.steps) <= (self.epochs - 1) * len(self.x) + 1

    def real(self, kind: str, values: Row) -> list[float]:
        """Convert inputs ("x") or weights ("w") from the units of `right` to floats."""
        return [float(value / self.right.one_in(kind)) for value in values]

    def gives(self, seen: Sequence[float], weights: Row) -> bool:
        """Return whether a student's weights equal these, to within the rounding of floats."""
        right = self.real("w", weights)
        room = float(FLOAT_NOISE) * max(1, *map(abs, right))
        return all(abs(a - b) <= room for a, b in zip(seen, right, strict=True))


def training_trials(job: Job, takes: Collection[str]) -> list[Trial]:
    """Return the tests of a function that runs the whole training, the shortest first.

    `takes` says whether it has a "rate" and "epochs". Without epochs it might never stop, so it
    then gets only samples that it can learn.
    """
    *sets, data = _runs(job, "rate" in takes)
    if data.right.is_fixed_point:
        sets += _of_corners(data, steer(job.design, tuple(data.start)).corners)
    if "epochs" not in takes:
        return [trial for trial in (*sets, data) if trial.converges]
    short = [replace(trial, epochs=epochs) for trial, epochs in zip(sets, cycle((1, 2, 3)))]
    return [*sorted(short, key=lambda trial: trial.epochs), *sets, data]


def step_trials(job: Job, takes: Collection[str]) -> list[Trial]:
    """Return the tests of a function that learns one sample: each step of some runs, and ties."""
    *sets, data = _runs(job, "rate" in takes)
    runs = [data, *(replace(trial, epochs=2) for trial in sets)]
    if data.right.is_fixed_point:
        runs += _of_corners(data, corners(job.design))
    else:
        zeros, ones = [0] * job.design.inputs, [1] * job.design.inputs
        for score, y in product({0, as_typed(job.design.margin)}, (-1, 1)):
            runs.append(Trial(CORNERS, data.right, [0, y * score, *zeros[1:]], [ones], [y]))
    return [
        Trial(run.check, run.right, weights, [x], [y])
        for run in runs
        for weights, x, y in zip(run.steps[:-1], cycle(run.x), cycle(run.y))
    ]


def _runs(job: Job, takes_rate: bool) -> Iterator[Trial]:
    """Yield runs on small separable sets of whole numbers, and last the run on the task's data."""
    task, inputs = Task.on_paper(job), job.design.inputs
    if not job.is_on_paper:
        task = replace(task, right=Method.of(job.design), start=job.raw_first_weights().tolist())
    right, start = task.right, task.start[0]
    rates = [rate * right.one_in("w") for rate in RATES if takes_rate]
    if right.is_fixed_point:
        rates = [int(rate) for rate in rates if rate % 1 == 0]
    words = random_words(0, "vectors", SETS * (POINTS + 1) * inputs) % (2 * LARGEST + 1)
    sets = words.astype(float).reshape(SETS, POINTS + 1, inputs) - LARGEST
    for drawn, rate, first in zip(sets, cycle([right.arithmetic.rate, *rates]), cycle((1, 1, -1))):
        line, *x = map(task.with_samples(drawn, ()).inputs, range(POINTS + 1))
        sides = [right.score([right.one, *line], row) > 0 for row in x]
        # From zero weights, the first score is always 0. So each class gets to come first.
        y = [first if side == sides[0] else -first for side in sides]
        at_rate = replace(right, arithmetic=replace(right.arithmetic, rate=rate))
        if len(set(y)) == 2:
            yield Trial(CORNERS, at_rate, start, x, y, MANY_EPOCHS)
    order = [k for _, k in islice(task.order(), min(len(task.x), MOST_STEPS))]
    x, y = list(map(task.inputs, order)), [2 * int(task.targets[k]) - 1 for k in order]
    yield Trial(DATA, right, start, x, y, min(job.schedule.max_passes, MOST_STEPS // len(x)))


def _of_corners(data: Trial, cases: Iterable[Corner]) -> Iterator[Trial]:
    """Turn a circuit's corner cases, such as overflows, into tests like the one on the `data`."""
    for corner in cases:
        x = data.right.arithmetic.input_format.quantize(corner.samples.x).tolist()
        y = (2 * corner.samples.targets.astype(int) - 1).tolist()
        yield Trial(CORNERS, data.right, corner.weights[0].tolist(), x, y)
