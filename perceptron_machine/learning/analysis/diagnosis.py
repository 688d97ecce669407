"""Why a run did not converge."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from perceptron_model.errors import GoalError
from perceptron_model.theory.points import Points
from perceptron_model.theory.separation import Certificate, separate
from perceptron_model.training.job import Job
from perceptron_model.training.models import FixedModel, FloatModel
from perceptron_model.training.run import Run
from perceptron_model.training.scoring import unsettled

from ...signatures import public

Reason = Literal[
    "not-separable",
    "input-rounding",
    "input-clipping",
    "step-rounding",
    "overflow",
    "float-rounding",
    "more-passes",
    "undecided",
]

QUICK_WORK = 30_000_000
"""The solver's multiplications that any run can afford. A long run affords as many as its own."""

_known: WeakKeyDictionary[Job, dict[int, Certificate | None]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """The reason why the perceptron for one class did not converge.

    `response` is that perceptron's index, from 0. `certificate`, if present, proves that no line
    separates the samples in `points`. The reason `undecided` means that finding out would have
    taken much longer than the run did.
    """

    response: int
    reason: Reason
    certificate: Certificate | None = None
    points: Points | None = field(default=None, repr=False)


@public
def diagnose(run: Run) -> list[Diagnosis]:
    """Say why a run did not converge, with a reason for each class's perceptron that failed."""
    if run.outcome == "converged":
        return []
    job, design = run.job, run.job.design
    model = FixedModel(design) if run.weight_format else FloatModel(design, job.rate)
    model.load(run.raw_weights)
    # The last pass may have ended on good weights, with no clean pass left to show it.
    responses = unsettled(model, job.samples) or [0]
    own_work = run.passes * len(job.samples) * design.features * design.responses
    if len(responses) * solver_work(job) > max(QUICK_WORK, own_work):
        return [Diagnosis(response, "undecided") for response in responses]
    return [_diagnose(run, response) for response in responses]


def solver_work(job: Job) -> int:
    """Estimate the multiplications needed to decide if a line separates one class from the rest."""
    count, width = len(job.samples), job.design.features + 1
    solving = width * (4 * count + 10 * min(count, 4 * width) * width)
    return solving + 3_000 * width * min(count, width)  # and checking, in fractions


def exact_steps(job: Job, points: Points) -> bool:
    """Say whether the circuit can add rate × sample to its weights unrounded, for all `points`."""
    form = job.design.input_format
    used = int(np.bitwise_or.reduce(form.quantize(points.x), axis=None)) | form.one
    return job.design.rate * (used & -used) % form.one == 0


def _diagnose(run: Run, response: int) -> Diagnosis:
    """Find why the perceptron for one class, with index `response`, did not converge."""
    job, given = run.job, Points.of(run.job, response)
    known = _known.setdefault(job, {})  # both sides of a comparison ask about the same samples
    try:
        if response not in known:
            known[response] = _contradiction(given)
        if known[response]:
            return Diagnosis(response, "not-separable", known[response], given)
        if run.weight_format is None:
            return Diagnosis(
                response, "float-rounding" if run.outcome == "cycle" else "more-passes"
            )
        return _lost(run, response, given)
    except GoalError:
        return Diagnosis(response, "undecided")


def _lost(run: Run, response: int, given: Points) -> Diagnosis:
    """Find why a fixed-point run did not converge, although a line separates its samples.

    `response` is the index of the class's perceptron, and `given` holds the unrounded samples. The
    cause is rounded or clipped inputs, an overflow, rounded updates, or too few passes.
    """
    job, design = run.job, run.job.design
    form, held = design.input_format, Points.of(job, response, rounded=True)
    if not np.array_equal(given.x, held.x) and (certificate := _contradiction(held)):
        rounded = design.unclipped_inputs(given.x)
        unclipped, clipped = replace(held, x=rounded), not np.array_equal(rounded, held.x)
        by_clipping = clipped and not _contradiction(unclipped)
        reason: Reason = "input-clipping" if by_clipping else "input-rounding"
        return Diagnosis(response, reason, certificate, held)
    if run.overflows:
        return Diagnosis(response, "overflow")
    if not exact_steps(job, held):
        steps = design.step(form.quantize(held.x).astype(object)).astype(np.float64)
        if run.outcome == "cycle" or _contradiction(replace(held, x=steps)):
            return Diagnosis(response, "step-rounding")
    return Diagnosis(response, "more-passes")


def _contradiction(points: Points) -> Certificate | None:
    """Return the proof that no line separates the points, or None if one does."""
    found = separate(points)
    return found if isinstance(found, Certificate) else None
