"""Growing the formats that the product chose, so that they hold rows that come later."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.formats import Array, Format
from perceptron_model.samples import Samples
from perceptron_model.training.choosing import EXACT_UP_TO, finest_input_format, fraction_bits
from perceptron_model.training.job import Job

INPUT_BITS = 32
ON_BOARD = "A board's format cannot grow. Train and build with a wider `input_format`."
TOO_WIDE = "No input has more than 32 bits. Use `engine='float'`, or train with `scale='standard'`."
TOO_COARSE = (
    "A format that holds it is too coarse for the training rows. Correct that row, or test with "
    "`perceptron predict`."
)
ROUNDING_ALLOWED = 2**-8
"""The rounding of training rows that a test row may cause, as a share of a column's peak."""


def may_grow(job: Job) -> bool:
    """Say whether the product may change the input format. A retina's is always one bit."""
    return "input_format" in job.chosen and not job.design.plugboard


def grown(form: Format, *tables: Array) -> Format:
    """Grow an input format to hold the tables' rows, with up to 12 fraction bits for new fractions.

    It gives up fraction bits where it would otherwise have more than 32 bits in all.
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


def input_format_for(job: Job, engine: str, *tables: Samples) -> Format:
    """Return the job's input format, grown if it may be to hold new samples.

    A format that the product chose never clips, so a row that it cannot grow to hold is refused.
    """
    form = job.design.input_format
    if not may_grow(job):
        return form
    if engine != "board":
        form = grown(form, *(samples.x for samples in tables))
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


def for_scoring(job: Job, samples: Samples, engine: str) -> Job:
    """Return the job with new samples that are only scored. Any weight format does that exactly."""
    design = replace(job.design, input_format=input_format_for(job, engine, samples))
    return replace(job, samples=samples, design=design)


def input_format_with_test(job: Job, test: Samples, engine: str) -> Format:
    """Grow the job's input format to hold the test rows, unless that harms the training rows."""
    x, form = job.samples.x, input_format_for(job, engine, job.samples, test)
    if engine != "float" and form.fraction_bits < job.design.input_format.fraction_bits:
        errors = np.abs(form.on_grid(x) / form.one - x).max(axis=0)
        if (errors > ROUNDING_ALLOWED * np.abs(x).max(axis=0)).any():
            whole = INPUT_BITS - job.design.input_format.fraction_bits
            _refuse_clipping(test, Format(whole, INPUT_BITS - whole), TOO_COARSE)
    return form


def like_sized_rows(form: Format, x: Array) -> list[Array]:
    """Group rows that can share a format: ordinary rows together, and huge rows by their size."""
    far, sizes = far_rows(form, x), np.zeros(len(x), int)
    sizes[far] = np.frexp(np.abs(x[far]).max(axis=1))[1]
    return [np.flatnonzero(sizes == size) for size in np.unique(sizes)]


def far_rows(form: Format, x: Array) -> Array:
    """Return a mask of the huge rows, which the format could hold only with fewer fraction bits."""
    fraction = max(form.fraction_bits, EXACT_UP_TO)
    widest = Format(INPUT_BITS - fraction, fraction)
    if widest.holds(x):
        return np.zeros(len(x), bool)
    return np.asarray(widest.clips(x).any(axis=1))


def suits(form: Format, x: Array) -> bool:
    """Say whether rows can go on in this format: none clips, and only huge ones are rounded."""
    return form.holds(x) and not _wants_fraction_bits(form, x[~far_rows(form, x)])
