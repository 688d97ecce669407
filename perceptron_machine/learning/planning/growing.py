"""Widens fixed-point formats to hold new rows and larger weights.

A format is *chosen* if the program picked it because the user named none. Only a chosen format is
widened: for test rows, for a saved model's new data, or for a stream. A format that the user gave
stays as it is, and inputs outside its range are clipped.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.formats import Array, Format
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job
from perceptron_model.training.saved_model import SavedModel
from perceptron_model.training.schedule import Schedule

from . import choosing
from .choosing import EXACT_UP_TO, finest_input_format, fraction_bits

INPUT_BITS = 32
ON_BOARD = "A board's format cannot grow. Train and build with a wider `input_format`."
TOO_WIDE = "No input has more than 32 bits. Use `engine='float'`, or train with `scale='standard'`."
TOO_COARSE = (
    "A format that holds it is too coarse for the training rows. Correct that row, or test with "
    "`perceptron predict`."
)
ROUNDING_ALLOWED = 2**-8
"""The rounding of training rows that a test row may cause, as a share of a column's peak."""
AVERAGE_FRACTION_BITS = 4
"""Chosen weight formats get this many more fraction bits, to hold a mean."""


def with_input_format(job: Job, form: Format) -> Job:
    """Return the job with this input format, keeping any progress from a saved run."""
    return replace(job, design=replace(job.design, input_format=form))


def with_weight_format(job: Job, form: Format) -> Job:
    """Return the job with this weight format, and its design's rate rounded to that format.

    Call it before start weights are built into the design. Those are integers scaled for the old
    format, and are not converted.
    """
    rate = form.nearest(job.rate)
    return replace(job, design=replace(job.design, weight_format=form, rate=rate))


def with_wider_weights(job: Job, integer_bits: int, fraction_bits: int) -> Job:
    """Return the job with its weight format widened to at least these integer and fraction bits.

    A format that the user set is not changed. A weight has at most 64 bits, and if both counts do
    not fit, the integer bits have priority.
    """
    if "weight_format" not in job.chosen:
        return job
    form = choosing.widened(job.design.weight_format, integer_bits=integer_bits)
    return with_weight_format(job, choosing.widened(form, fraction_bits=fraction_bits))


def needed_weight_format(job: Job) -> Format:
    """Choose a format in which none of the job's weights can overflow."""
    design, inputs = job.design, job.design.input_format
    if design.plugboard:
        radius = math.sqrt(design.features + 1)
    else:
        radius = choosing.longest_sample(job.samples, inputs)
    # Shorter runs share the default run's format, so that one bitstream serves them all.
    presentations = max(job.schedule.max_passes, Schedule.max_passes) * len(job.samples)
    return choosing.choose_weight_format(
        inputs, radius, presentations, job.rate, job.start, spare_bits(design), design.margin
    )


def spare_bits(design: Design) -> int:
    """Return the extra fraction bits that weights get if the design averages them, or else 0."""
    return AVERAGE_FRACTION_BITS if design.average else 0


def may_grow(job: Job | SavedModel) -> bool:
    """Say whether the input format may be widened.

    It may not if the user set it, or if the inputs are the one-bit pixels of a Mark I.
    """
    return "input_format" in job.chosen and not job.design.plugboard


def _grown(form: Format, *tables: Array) -> Format:
    """Return the input format `form`, widened to hold every value in `tables`.

    Values that `form` would round can raise its fraction bits, up to 12. An input has at most 32
    bits, so very large values leave fewer fraction bits.
    """
    if all(form.holds(x) and not _wants_fraction_bits(form, x) for x in tables):
        return form
    low, high = min(x.min() for x in tables), max(x.max() for x in tables)
    fraction = min(max(map(fraction_bits, tables)), EXACT_UP_TO)
    needed = finest_input_format(low, high, max(fraction, form.fraction_bits))
    if needed is None:
        return Format(INPUT_BITS, 0)
    whole = min(max(form.integer_bits, needed.integer_bits), INPUT_BITS - needed.fraction_bits)
    return Format(whole, needed.fraction_bits)


def _wants_fraction_bits(form: Format, x: Array) -> bool:
    """Say whether the format rounds these values, and has fewer than 12 fraction bits."""
    return form.fraction_bits < EXACT_UP_TO and not np.array_equal(form.on_grid(x) / form.one, x)


def input_format_for(job: Job | SavedModel, engine: str, *tables: Samples) -> Format:
    """Return the job's input format, widened where allowed to hold the samples in `tables`.

    A format that the user set comes back unchanged. Any other must not clip, so a row that cannot
    be made to fit raises `InputError`.
    """
    form = job.design.input_format
    if not may_grow(job):
        return form
    if engine != "board":
        form = _grown(form, *(samples.x for samples in tables))
    if engine != "float":
        for samples in tables:
            _refuse_clipping(samples, form, ON_BOARD if engine == "board" else TOO_WIDE)
    return form


def _refuse_clipping(samples: Samples, form: Format, remedy: str) -> None:
    if not form.holds(samples.x):
        value, place = samples.first_of(form.clips(samples.x))
        raise InputError(
            f"{samples.source}, {place}: {value:g} is outside {form} ({form.span}). {remedy}"
        )


def with_test(job: Job, test: Samples, engine: str) -> Job:
    """Return the job with these test rows, and its input format widened to hold them.

    Raise `InputError` if a test value is so large that too few fraction bits would be left for the
    training rows.
    """
    test, x, before = test.scaled(job.samples.scaling), job.samples.x, job.design.input_format
    form = input_format_for(job, engine, job.samples, test)
    if engine != "float" and form.fraction_bits < before.fraction_bits:
        errors = np.abs(form.on_grid(x) / form.one - x).max(axis=0)
        if (errors > ROUNDING_ALLOWED * np.abs(x).max(axis=0)).any():
            widest = Format(INPUT_BITS - before.fraction_bits, before.fraction_bits)
            _refuse_clipping(test, widest, TOO_COARSE)
    return replace(with_input_format(job, form), test=test)


def far_rows(form: Format, x: Array) -> Array:
    """Return a mask of the rows of `x` that have a value too large to hold at full precision.

    Full precision is a 32-bit input with the fraction bits of `form`, or with 12 if that is more.
    """
    fraction = max(form.fraction_bits, EXACT_UP_TO)
    widest = Format(INPUT_BITS - fraction, fraction)
    if widest.holds(x):
        return np.zeros(len(x), bool)
    return np.asarray(widest.clips(x).any(axis=1))


def suits(form: Format, x: Array) -> bool:
    """Say whether the input format `form` has enough range and precision for the rows `x`."""
    # Every value must be in range, and none rounded. But rounding is accepted in rows with huge
    # values, and in any row once the format has 12 fraction bits.
    return form.holds(x) and not _wants_fraction_bits(form, x[~far_rows(form, x)])
