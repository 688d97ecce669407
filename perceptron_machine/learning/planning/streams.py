"""Chooses and widens fixed-point formats for a stream, whose future rows are not yet known."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from perceptron_model.formats import Array, Format
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job
from perceptron_model.training.saved_model import SavedModel

from ...options import Settings
from .choosing import choose_input_format, weight_fraction_bits
from .growing import INPUT_BITS, formats_suit, grown_design, may_grow, with_wider_weights
from .resuming import job_without_data
from .settings import make_job, refuse_validation

NUMBERS, BITS = Format(12, 12), Format(1, 0, signed=False)
"""The input formats that a stream starts with: for numbers, and for hashed words."""
GROWTH_BITS = 12
"""A stream's weights get this many more integer bits than its largest step."""


def open_ended_job(samples: Samples, settings: Settings, inputs: Format) -> Job:
    """Plan learning from rows that are still to come, with spare bits for the weights to grow.

    `inputs` is the input format to use if the settings name none.
    """
    refuse_validation(settings, "and a stream's samples are still to come")
    job = make_job(samples, {"input_format": inputs, **settings})
    return with_room(replace(job, chosen=job.chosen | ({"input_format"} - settings.keys())))


def first_batch_job(samples: Samples, settings: Settings, engine: str) -> Job:
    """Plan training on the first of many batches, with spare input bits for the later ones."""
    needed = choose_input_format(samples, may_clip=engine == "float" or "input_format" in settings)
    whole = max(needed.integer_bits, NUMBERS.integer_bits)
    fraction = min(max(needed.fraction_bits, NUMBERS.fraction_bits), INPUT_BITS - whole)
    return open_ended_job(samples, settings, Format(whole, fraction))


def next_batch_job(model: SavedModel, samples: Samples, settings: Settings, engine: str) -> Job:
    """Plan training on another batch from the model's weights, widening the formats if needed."""
    refuse_validation(settings, "and a stream's samples are still to come")
    job = replace(with_room(job_without_data(model, settings)), samples=samples)
    form, raw = model.weight_format, np.abs(model.raw_weights).max()
    largest = float(form.value(raw) if form else raw)
    if lasts_for(job, samples, largest, engine):
        return job
    return grown_for(job, samples, largest, engine)


def with_room(job: Job, integer_bits: int = 0) -> Job:
    """Return the job with a weight format wide enough for thousands of updates.

    The format gets at least `integer_bits` integer bits. One that the user set is not changed.
    """
    inputs = job.design.input_format
    step_bits = max(inputs.integer_bits, 2) + max(0, math.frexp(job.rate)[1] - 1)
    fraction_bits = weight_fraction_bits(inputs, job.rate, job.start)
    return with_wider_weights(job, max(integer_bits, step_bits + GROWTH_BITS), fraction_bits)


def lasts_for(job: Job, samples: Samples, largest_weight: float, engine: str) -> bool:
    """Say whether the job can learn these samples without first widening its number formats.

    The inputs must fit, and no weight may overflow. `largest_weight` is the magnitude of the
    largest weight so far.
    """
    # A format that cannot be widened is not checked, except for the input range on a board.
    if engine == "float":
        return True
    if engine == "board":
        return formats_suit(job, samples, finely=False)
    if not formats_suit(job, samples, finely=True):
        return False
    form = job.design.weight_format
    can_widen = "weight_format" in job.chosen and form.bits < 64
    return not can_widen or _reach(job, samples.x, largest_weight) < form.value(form.high)


def grown_for(job: Job, samples: Samples, largest_weight: float, engine: str) -> Job:
    """Return the job with formats wide enough for these samples and the weights they may cause.

    `largest_weight` is the size of the largest weight now. Formats that the user set are kept.
    """
    design = grown_design(job, engine, samples)
    if engine == "board":
        return job
    reach_bits = math.frexp(_reach(job, samples.x, largest_weight))[1] + 1
    return with_room(replace(job, design=design), reach_bits + 1)


def _reach(job: Job, x: Array, largest_weight: float) -> float:
    """Return how large `largest_weight` can grow if every row of `x` causes a correction.

    Each update is counted twice over, as rounding can double it.
    """
    form = job.design.input_format
    largest = np.abs(job.design.unrounded_inputs(x)).max(axis=1)
    if not may_grow(job):
        largest = np.minimum(largest, 2.0**form.integer_bits)
    return largest_weight + 2 * job.rate * float((largest + 1).sum())
