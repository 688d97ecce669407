"""Explaining why a table of training steps differs from the answer key, and naming the mistake."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from perceptron_model.formats import Array
from perceptron_model.theory.points import Points
from perceptron_model.training.job import Job

from ..slips import SampleObservation, Slip, SlipFinding, reproduces, variants
from .by_samples import same_arithmetic
from .closeness import Closeness
from .hand import HandTable
from .result import TraceDiff
from .steps import CannotFollow, ObservedRun, StepChecker, matches, worked_out
from .table import TraceTable
from .task import Task
from .waves import Wave

FLOAT_NOISE = Fraction(1, 10**9)
"""Floating point drifts from exact arithmetic by less than this share of a run's largest value."""
SHORT_RUN = 200
"""If a table first goes wrong after more steps than this, slips are first tried on that step."""


class GivenSamples(NamedTuple):
    """The training samples behind a table of steps: their inputs `x` and their classes.

    The inputs are ordinary numbers, not fixed-point integers. `source` says where they came from.
    """

    source: str
    x: Array
    targets: Sequence[int]

    @staticmethod
    def of(job: Job, source: str) -> GivenSamples:
        return GivenSamples(source, Points.of(job).x, job.samples.targets.tolist())


def explained(
    result: TraceDiff,
    a: TraceTable | Wave,
    b: TraceTable | Wave,
    samples: GivenSamples | None,
    closeness: Closeness,
) -> TraceDiff:
    """Add to the result of `diff` an explanation of the difference, or why none can be given.

    Of `a` and `b`, the answer key is the one that this program wrote, or `a` if it wrote both.
    """
    key, table = (a, b) if isinstance(a, TraceTable) and a.is_ours else (b, a)
    try:
        if isinstance(key, Wave) or isinstance(table, Wave):
            raise CannotFollow("a waveform does not say which sample each change belongs to")
        if not key.is_ours:
            raise CannotFollow("neither trace states its rule, as one from `perceptron run` does")
        observed = _observed_run(table, _task(key, table, samples, closeness), key, closeness)
        return _judged(result, observed, key, same_arithmetic(key, table))
    except CannotFollow as reason:
        return replace(result, explanation=f"No slip can be named: {reason}.")


def _observed_run(
    table: TraceTable, task: Task, key: TraceTable, closeness: Closeness
) -> ObservedRun:
    """Line up a table's rows with the steps of the training run `task`, ready for checking.

    Each number is given a tolerance, as it may have been rounded when it was written.
    """
    noise = Fraction(0)
    if key.is_float or table.is_float:
        values = (value for row in key.kept or () for value in (row.score, *row.weights.values()))
        noise = FLOAT_NOISE * Fraction(max((abs(v) for v in values if v), default=Decimal(0)))

    def slack(field: str, value: Decimal) -> Fraction:
        if field == "x":
            return closeness.input_slack(value)
        return noise + closeness.slack(table, field, value)

    return ObservedRun(table, task, slack)


def _task(
    key: TraceTable, table: TraceTable, given: GivenSamples | None, closeness: Closeness
) -> Task:
    """Reconstruct the training problem (rule, samples, start weights) that `key` solves.

    `key` is the answer key. The samples are those `given`, or else those shown in `key` or in the
    student's `table`. Raise `CannotFollow` if there are none, or if they do not give `key`'s rows.
    """
    if key.kept is None:
        raise CannotFollow(f"{key.name} is too long to be worked through with each slip")
    remedy = "Write it with `every_sample`, or give its samples as `data`"
    samples = given or _samples_in(key) or _samples_in(table, key)
    if samples is None:
        raise CannotFollow(f"{key.name} does not hold the samples. {remedy}")
    other = CannotFollow(
        f"the samples of {samples.source} do not give the rows of {key.name}. "
        "Write that trace with `every_sample`, so that it holds its own"
    )
    if samples.x.shape != (key.count("samples", 1), len(key.weights) - 1):
        raise other
    try:
        task = Task.of_trace(key, samples.x, samples.targets)
    except (KeyError, ValueError, OverflowError):
        raise CannotFollow(f"the settings above the rows of {key.name} are incomplete") from None
    if samples.source != key.name:
        seen = _observed_run(key, task, key, closeness).observations()
        if not reproduces(task.right, seen, matches):
            raise other
    return task


def _samples_in(table: TraceTable, key: TraceTable | None = None) -> GivenSamples | None:
    """Collect the training samples from a table's rows, or return None if any is incomplete."""
    key = key or table
    x, targets, several = {}, {}, key.count("response-units", 1) > 1
    for row in table.kept or ():
        has_all_inputs = row.inputs and len(row.inputs) == len(table.inputs)
        if has_all_inputs and "sample" in row.marks and "label" in row.marks:
            sample, positive = row.marks["sample"], row.marks["label"] > 0
            x[sample] = [float(value) for value in row.inputs.values()]
            if not several:
                targets[sample] = int(positive)
            elif positive:  # the sample's class is the unit for which it is positive
                targets[sample] = row.marks.get("unit", 1) - 1
    numbers = range(1, key.count("samples", 1) + 1)
    if not all(k in targets for k in numbers):
        return None
    return GivenSamples(
        table.name, np.array([x[k] for k in numbers]), [targets[k] for k in numbers]
    )


def _judged(result: TraceDiff, observed: ObservedRun, key: TraceTable, alike: bool) -> TraceDiff:
    """Check each step of a table, look for a known mistake, and add the findings to `result`.

    `alike` is whether the table uses the same arithmetic as the answer `key`.
    """
    checker = StepChecker(observed)
    if not checker.wrong:
        return replace(result, wrong_steps=0, explanation=_no_wrong_step(result, observed, key))
    first, steps = checker.wrong[0], len(checker.wrong)
    miscopied = any(step.is_miscopied for step in checker.wrong)
    finding = SlipFinding(False, () if miscopied else tuple(_fitting(observed, first.step or 0)))
    if not (alike or finding.fitting):
        raise CannotFollow("the two differ in arithmetic. `perceptron compare` explains that")
    carried_forward = steps == 1 and not finding.fitting and checker.right_corrections > 0
    if carried_forward:
        explanation = (
            "This is one slip, carried forward correctly: every other step follows from the "
            "table's own values, so the method is right."
        )
        ends_early = (
            observed.steps and observed.steps[-1].pass_number < observed.task.schedule.max_passes
        )
        if ends_early and not observed.task.is_learned_by(checker.weights):
            explanation += " The table also stops before its own weights have converged."
    elif finding.fitting:
        shows = "in this step alone" if steps == 1 else f"in {steps:,} steps"
        explanation = f"A wrong method gives every row of the table, and shows {shows}.\n{finding}"
    elif steps == 1:
        explanation = f"No other correction shows whether the method is right. {finding}"
    else:
        explanation = f"{steps:,} steps do not follow from the step before. {finding}"
    worked, working = worked_out(observed, first)
    return replace(
        result,
        mistake=finding.mistake,
        fitting=tuple(finding.names),
        carried_forward=carried_forward,
        wrong_steps=steps,
        worked=worked,
        working=working,
        explanation=explanation,
    )


def _no_wrong_step(result: TraceDiff, observed: ObservedRun, key: TraceTable) -> str:
    """Explain how a table can differ from the answer key although each of its steps is right."""
    assert result.first_difference
    in_key, in_table = result.first_difference.places
    if key.name != result.names[0]:
        in_key, in_table = in_table, in_key
    if not observed.steps:
        return "The table is empty."
    if in_table == "its end":
        return "Every row is right, but the table stops before the run does."
    if in_key == "its end":
        return f"Every row is right, but the table goes on after {key.name} has stopped."
    return (
        f"Each step follows from the one before. {key.name} differs by the rounding of its numbers."
    )


def _fitting(observed: ObservedRun, first_wrong: int) -> Iterator[Slip]:
    """Yield each known mistake, such as a reversed sign, that would give every row of a table.

    `first_wrong` is the index of the table's first wrong step.
    """
    # Only one variant of each mistake is yielded.
    seen, right = observed.observations(), observed.task.right
    on_paper = isinstance(observed.table, HandTable) and observed.table.by_hand
    slips = [slip for slip in variants(right) if not (on_paper and slip.in_hardware_only)]
    if first_wrong > SHORT_RUN:
        slips = _that_explain(slips, observed.task, seen[: first_wrong + 1])
    named = set()
    for slip in slips:
        if slip.name not in named and reproduces(slip, seen, matches):
            named.add(slip.name)
            yield slip


def _that_explain(slips: list[Slip], task: Task, seen: list[SampleObservation]) -> list[Slip]:
    """Keep the known mistakes that give the last step of `seen`, which is the first wrong one.

    This is much faster than trying every mistake on the whole of a long table.
    """
    weights = earlier = task.start
    for one in seen[:-1]:
        weights, earlier = task.right.step(weights, one.x, one.target).weights, weights
    last = seen[-1]
    steps = (slip.step(weights, last.x, last.target, earlier=earlier) for slip in slips)
    return [slip for slip, step in zip(slips, steps, strict=True) if last.fits(step, matches)]
