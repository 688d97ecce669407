"""Formats for samples that have not arrived yet, and for a run with no end."""

from __future__ import annotations

import math
from dataclasses import replace

from perceptron_model.formats import Format
from perceptron_model.samples import Samples
from perceptron_model.training.choosing import widened
from perceptron_model.training.job import Job

from ..options import Settings
from .settings import make_job, refuse_validation

NUMBERS, BITS = Format(12, 12), Format(1, 0, signed=False)
"""The input formats of a stream, which cannot be chosen from rows that have not arrived."""
GROWTH_BITS = 12


def open_ended_job(samples: Samples, settings: Settings, inputs: Format) -> Job:
    """A job for samples still to come: in the format `inputs` unless told, with roomy weights."""
    refuse_validation(settings, "and a stream's samples are still to come")
    return with_room(make_job(samples, {"input_format": inputs, **settings}))


def with_room(job: Job) -> Job:
    """A weight format that was chosen for a run of known length may not last a stream."""
    if "weight_format" not in job.chosen:
        return job
    inputs, weights = job.design.input_format, job.design.weight_format
    wider = job.with_formats(inputs, roomy_weights(inputs, weights, job.rate))
    return replace(wider, chosen=job.chosen)


def roomy_weights(inputs: Format, weights: Format, rate: float) -> Format:
    """The weight format, widened to hold thousands of the largest steps in one direction."""
    step_bits = max(inputs.integer_bits, 2) + max(0, math.frexp(rate)[1] - 1)
    return widened(weights, integer_bits=step_bits + GROWTH_BITS)
