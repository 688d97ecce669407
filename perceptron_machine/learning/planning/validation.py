"""Choosing the margin by cross-validation, on the training samples alone."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.formats import Array
from perceptron_model.samples import Samples
from perceptron_model.seeds import random_words
from perceptron_model.training.job import Job, Validation
from perceptron_model.training.models import FixedModel, FloatModel, compiles
from perceptron_model.training.passes import train

FOLDS = 5
ENOUGH_SAMPLES = 5_000
"""Once this many samples have been held out, the remaining folds are left untried."""
MULTIPLES = 1 / 16, 1 / 4, 1, 4, 16
"""The margins that are tried first, beside 0, in units of `score_step`."""


def choose_margin(job_with: Callable[[float], Job]) -> Validation:
    """Choose the learning rule's margin by cross-validation.

    `job_with(margin)` returns the training plan for one margin. The margin that gets the most
    held-out samples right is chosen, and a tie goes to the smallest.
    """
    plain = job_with(0.0)
    folds = held_out_folds(plain.samples, plain.schedule.seed)

    @cache
    def right(margin: float) -> int:
        job = job_with(margin)
        return sum(count_right(job, held) for held in folds)

    def best(*margins: float) -> float:
        return max(sorted(float(f"{margin:.2g}") for margin in margins), key=right)

    # After a coarse search, half and twice the best margin are tried too.
    step = score_step(plain)
    coarse = best(0, *(multiple * step for multiple in MULTIPLES))
    margin = best(coarse / 2, coarse, coarse * 2)
    return Validation(margin, sum(int(held.sum()) for held in folds), right(margin), right(0.0))


def score_step(job: Job) -> float:
    """Return how far a correction moves its own sample's score, on average: rate * |x|**2."""
    board = job.design.plugboard
    x = board.respond(job.samples.x) if board else job.samples.x
    with np.errstate(over="ignore"):
        length = np.einsum("ij,ij->", x, x, dtype=np.float64) / len(x) + job.design.rule.bias_input
    if not np.isfinite(2 * max(MULTIPLES) * job.rate * float(length)):
        raise InputError("The inputs are too large for `margin='auto'`. Use `scale='standard'`.")
    return job.rate * float(length)


def held_out_folds(samples: Samples, seed: int) -> list[Array]:
    """Split the samples into groups for cross-validation, and return a mask for each group.

    The samples are dealt out class by class, so that the groups have a like mix of classes.
    """
    shuffled = np.argsort(random_words(seed, "folds", len(samples)), kind="stable")
    dealt = shuffled[np.argsort(samples.targets[shuffled], kind="stable")]
    dealt = dealt[np.bincount(samples.targets)[samples.targets[dealt]] > 1]  # one must stay in
    if not len(dealt):
        raise InputError(
            "`margin='auto'` holds some samples out, so it needs a class with two or more. "
            "Give `margin` a number."
        )
    folds: list[Array] = []
    for first in range(min(FOLDS, len(dealt))):
        if np.sum(folds) < ENOUGH_SAMPLES:
            folds.append(np.isin(np.arange(len(samples)), dealt[first::FOLDS]))
    return folds


def count_right(job: Job, held: Array) -> int:
    """Train without the samples that the mask `held` marks, and count how many it gets right."""
    fold = replace(job, samples=job.samples.take(~held), test=job.samples.take(held))
    design = job.design
    tested = train(fold, FixedModel(design) if compiles(design) else FloatModel(design, job.rate))
    assert tested.test
    return int(np.trace(tested.test.counts))
