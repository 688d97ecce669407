"""The tests, called trials, of a student's Python function, and the weights each should give."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, product

from perceptron_model.design import Design
from perceptron_model.formats import Array
from perceptron_model.seeds import random_words
from perceptron_model.training.job import Job
from perceptron_sim.testbench.corners import Corner, corners

from ...judge.designs.checks import CORNERS, DATA
from ...judge.designs.directed import steer
from ...judge.slips.method import Memory, Method, Number, Row, as_typed

FLOAT_NOISE = 1e-9
MOST_TRAINED = 3_000
MOST_STEPS, SETS, POINTS, LARGEST = 1_000, 12, 8, 4
FINEST_EXACT = 1 << 20
"""Floats add fractions without any rounding if their denominators divide this number."""


@dataclass(frozen=True)
class FunctionTrial:
    """One test of a student's function: train on some samples, from the weights `start`.

    Training stops after at most `passes`. `check` names the group of tests that it is reported
    under.
    """

    check: str
    start: Row
    x: Sequence[Row]
    targets: Sequence[int]
    passes: int = 1

    def steps(self, method: Method) -> Iterator[tuple[Row, Row, int, bool]]:
        """Train on this test's samples with the algorithm `method`, and yield each step.

        A step is (weights afterwards, inputs, target, doubtful). It is doubtful if the score is so
        near the threshold that floating-point rounding could change the decision.
        """
        weights, memory, is_rounded, has_moved = self.start, Memory(), False, False
        for _ in range(self.passes):
            is_clean = True
            for x, target in zip(self.x, self.targets, strict=True):
                step = method.step(weights, x, 2 * target - 1, True, memory)
                values = *weights, *x
                is_rounded = is_rounded or any(FINEST_EXACT % v.denominator for v in values)
                gap = (2 * target - 1) * step.score - method.rule.margin
                has_moved |= any(weights)  # and floats may then not come back to exactly 0
                is_doubtful = is_rounded and has_moved and abs(gap) < FLOAT_NOISE
                yield step.weights, x, target, is_doubtful
                weights = step.weights
                is_clean &= not step.corrected
            if is_clean:
                return

    def result(self, method: Method) -> Row | None:
        """Train on this test's samples with the algorithm `method`, and return the final weights.

        Return None if floating-point rounding could change them, which makes the test unfair.
        """
        steps = list(self.steps(method))
        return None if any(is_doubtful for *_, is_doubtful in steps) else steps[-1][0]

    def each_step(self, right: Method) -> Iterator[FunctionTrial]:
        """Split this test into tests of one sample, each from the correct weights at that step."""
        before = self.start
        for after, x, target, _ in islice(self.steps(right), MOST_STEPS):
            yield FunctionTrial(self.check, before, [x], [target])
            before = after

    @property
    def length(self) -> int:
        """The greatest number of training steps in this test: its samples times its passes."""
        return self.passes * len(self.x)

    def shortened(self) -> FunctionTrial:
        """Return this test with fewer passes or samples, if it is too long to run quickly."""
        x, targets = self.x[:MOST_TRAINED], self.targets[:MOST_TRAINED]
        return replace(self, x=x, targets=targets, passes=min(self.passes, MOST_TRAINED // len(x)))

    def beginnings(self) -> Iterator[FunctionTrial]:
        """Yield shorter versions of this test: its first sample alone, its first two, and so on.

        The first of these that a student's function fails shows which step is wrong.
        """
        for count in range(1, min(len(self.x), POINTS) + 1):
            yield replace(self, x=self.x[:count], targets=self.targets[:count], passes=1)

    def converges(self, right: Method) -> bool:
        """Return whether the correct algorithm `right` converges within this test's passes."""
        weights = self.result(right)
        if not weights:
            return False
        samples = zip(self.x, self.targets, strict=True)
        return not any(right.corrects(2 * t - 1, right.score(weights, x)) for x, t in samples)


def method_of(job: Job) -> Method:
    """Return the correct algorithm for a run: in fixed point if it names formats, or else exact."""
    if job.is_on_paper:
        return Method.exact(job.design.rule, as_typed(job.rate))
    return Method.of(job.design)


def step_trials(job: Job, right: Method) -> list[FunctionTrial]:
    """Return the tests for a student's function that takes the weights and learns one sample."""
    runs = [_on_data(job, right), *_small_sets(job, right)]
    if right.is_fixed_point:
        runs += [_of_corner(job.design, corner) for corner in corners(job.design)]
    else:
        zeros, ones = [0] * job.design.inputs, [1] * job.design.inputs
        for score, target in product({0, as_typed(job.design.margin)}, (0, 1)):
            runs.append(
                FunctionTrial(CORNERS, [0, score * (2 * target - 1), *zeros[1:]], [ones], [target])
            )
    return [step for run in runs for step in run.each_step(right)]


def training_trials(job: Job, right: Method, *, takes_passes: bool) -> list[FunctionTrial]:
    """Return the tests for a student's function that runs the whole training.

    They use the homework's data and some extra sets of samples. A function with no parameter for
    the number of passes might never stop, so it gets only the extra sets on which training
    converges.
    """
    data, sets = _on_data(job, right), list(_small_sets(job, right))
    if not takes_passes:
        return [data, *(trial for trial in sets if trial.converges(right))]
    data = data.shortened()
    if right.is_fixed_point:
        steered = steer(job.design, tuple(data.start)).corners
        sets += [_of_corner(job.design, corner) for corner in steered]
    whole = [data, *sets]
    beginnings = [part for trial in whole for part in trial.beginnings()]
    return beginnings + whole


def _on_data(job: Job, right: Method) -> FunctionTrial:
    """Return the test that trains on the homework's own data, in the order of its first pass."""
    order = job.schedule.passes(len(job.samples), 0, 1)
    x, targets = _inputs(job, right, job.samples.x[order]), job.samples.targets[order].tolist()
    return FunctionTrial(DATA, start_of(job, right), x, targets, job.schedule.max_passes)


def _small_sets(job: Job, right: Method) -> Iterator[FunctionTrial]:
    """Yield tests on small separable sets of whole numbers, where scores of 0 are common."""
    inputs = job.design.inputs
    words = random_words(0, "vectors", SETS * (POINTS + 1) * inputs) % (2 * LARGEST + 1)
    for number, drawn in enumerate(words.astype(float).reshape(SETS, POINTS + 1, inputs) - LARGEST):
        x = _inputs(job, right, drawn[1:])
        line = [1, *(int(w) * right.one or 1 for w in drawn[0])]
        sides = [right.score(line, row) > 0 for row in x]
        # From zero weights, the first score is always 0. So the classes take turns to come first,
        # which tests that score with each label.
        targets = [int((side == sides[0]) == number % 2) for side in sides]
        if len(set(targets)) == 2:
            yield FunctionTrial(
                CORNERS, start_of(job, right), x, targets, min(job.schedule.max_passes, 10)
            )


def _of_corner(design: Design, corner: Corner) -> FunctionTrial:
    """Turn a circuit's corner case, such as an overflow, into a test for a Python function."""
    x = design.input_format.quantize(corner.samples.x).tolist()
    return FunctionTrial(CORNERS, corner.weights[0].tolist(), x, corner.samples.targets.tolist())


def _inputs(job: Job, right: Method, x: Array) -> list[Row]:
    """Convert float inputs to the numbers that `right` uses: fixed-point integers, or fractions."""
    if right.is_fixed_point:
        return list(job.design.input_format.quantize(x).tolist())
    return [list(map(as_typed, row)) for row in x.tolist()]


def start_of(job: Job, right: Method) -> Row:
    """Return a run's start weights as `right` holds them: fixed-point integers, or fractions."""
    if right.is_fixed_point:
        return list(job.raw_first_weights()[0].tolist())
    return list(map(as_typed, job.first_weights[0]))


def in_units_of(right: Method, weights: Sequence[float]) -> list[Number]:
    """Convert a student's weights to exact numbers that compare with the correct algorithm's.

    If that algorithm, `right`, is in fixed point, they are scaled to its stored integers.
    """
    return [Fraction(w) * right.one_in("w") for w in weights]


def same(seen: Row, worked: Row) -> bool:
    """Return whether two rows of weights are equal, to within the rounding of floats."""
    room = FLOAT_NOISE * max(1, *map(abs, worked))
    return all(abs(a - b) <= room for a, b in zip(seen, worked, strict=True))
