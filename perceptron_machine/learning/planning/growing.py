"""Widens fixed-point formats to hold new rows and larger weights.

A format is *chosen* if the program picked it because the user named none. Only a chosen format is
widened: for test rows, for a saved model's new data, or for a stream. A format that the user gave
stays as it is, and inputs outside its range are clipped.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.formats import BIPOLAR, Array, Format
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job
from perceptron_model.training.saved_model import SavedModel
from perceptron_model.training.schedule import Schedule

from . import choosing
from .choosing import EXACT_UP_TO, finest_input_format, fraction_bits

INPUT_BITS = 32
ON_BOARD = "A board's format cannot grow. Train and build with a wider `{}`."
TOO_WIDE = "No input has more than 32 bits. Use `engine='float'`, or train with `scale='standard'`."
TOO_COARSE = (
    "A format that holds it is too coarse for the training rows. Correct that row, or test with "
    "`perceptron predict`."
)
ROUNDING_ALLOWED = 2**-8
"""The rounding of training rows that a test row may cause, as a share of a column's peak."""
AVERAGE_FRACTION_BITS = 4
"""Chosen weight formats get this many more fraction bits, to hold a mean."""


def input_formats(design: Design) -> dict[str, Any]:
    """Return the formats that a sample passes through, in order, by the names of their options."""
    readings = {"reading_format": design.reading_format} if design.reading_format else {}
    return readings | {"input_format": design.input_format}


def values_for(name: str, design: Design, samples: Samples) -> Samples:
    """Return the samples with the values that meet the format `name`, one of `input_formats`."""
    if not design.scaling:
        return samples
    convert = design.port_values if name == "reading_format" else design.unrounded_inputs
    return replace(samples, x=convert(samples.x))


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
    if design.plugboard or inputs == BIPOLAR:
        radius = math.sqrt(design.features + 1)
    else:
        radius = choosing.longest_sample(values_for("input_format", design, job.samples), inputs)
    # Shorter runs share the default run's format, so that one bitstream serves them all.
    presentations = max(job.schedule.max_passes, Schedule.max_passes) * len(job.samples)
    return choosing.choose_weight_format(
        inputs, radius, presentations, job.rate, job.start, spare_bits(design), design.margin
    )


def spare_bits(design: Design) -> int:
    """Return the extra fraction bits that weights get if the design averages them, or else 0."""
    return AVERAGE_FRACTION_BITS if design.average else 0


def growing_formats(job: Job | SavedModel) -> dict[str, Format]:
    """Return those of the `input_formats` that may be widened.

    One may not if the user set it, or if the inputs are the one-bit pixels of a Mark I.
    """
    formats = {} if job.design.plugboard else input_formats(job.design)
    return {name: form for name, form in formats.items() if name in job.chosen}


def may_grow(job: Job) -> bool:
    """Say whether the input format may be widened."""
    return "input_format" in growing_formats(job)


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


def grown_design(job: Job | SavedModel, engine: str, *tables: Samples) -> Design:
    """Return the job's design, with its `growing_formats` widened to hold the samples in `tables`.

    A format that the user set is unchanged. Any other must not clip, so a row that cannot be made
    to fit raises `InputError`.
    """
    design = job.design
    for name, form in growing_formats(job).items():
        values = [values_for(name, design, samples) for samples in tables]
        if engine != "board":
            form = _grown(form, *(samples.x for samples in values))
        if design.scaling and "reading_format" not in job.chosen:
            form = _for_any_reading(form, design)
        if engine != "float":
            remedy = ON_BOARD.format(name) if engine == "board" else TOO_WIDE
            for samples in values:
                _refuse_clipping(samples, form, remedy)
        grown: Any = {name: form}
        design = replace(design, **grown)
    return design


def _for_any_reading(form: Format, design: Design) -> Format:
    """Widen an input format to hold what any word on the port scales to, if 32 bits allow that.

    A user who gives a reading format says that a sensor may send any of its words.
    """
    assert design.scaling
    readings = design.port_format
    ends = design.scaling.apply(readings.real(np.array([[readings.low], [readings.high]])))
    needed = finest_input_format(ends.min(), ends.max(), form.fraction_bits)
    if needed is None or needed.fraction_bits < form.fraction_bits:
        return form
    return max(form, needed, key=lambda each: each.bits)


def _refuse_clipping(samples: Samples, form: Format, remedy: str) -> None:
    if not form.holds(samples.x):
        value, place = samples.first_of(form.clips(samples.x))
        raise InputError(
            f"{samples.source}, {place}: {value:g} is outside {form} ({form.span}). {remedy}"
        )


def with_test(job: Job, test: Samples, engine: str) -> Job:
    """Return the job with these test rows, and its formats widened to hold them.

    Raise `InputError` if a test value is so large that too few fraction bits would be left for the
    training rows.
    """
    test, x = test.scaled(job.samples.scaling), job.samples.x
    design = grown_design(job, engine, job.samples, test)
    if engine != "float" and (coarser := coarsened(job.design, design)):
        errors = np.abs(design.input_format.real(design.raw_inputs(x)) - x).max(axis=0)
        if (errors > ROUNDING_ALLOWED * np.abs(x).max(axis=0)).any():
            for name, before in coarser.items():
                widest = Format(INPUT_BITS - before.fraction_bits, before.fraction_bits)
                _refuse_clipping(values_for(name, design, test), widest, TOO_COARSE)
    return replace(job, design=design, test=test)


def coarsened(before: Design, after: Design) -> dict[str, Format]:
    """Return the `input_formats` of `before` that have more fraction bits than those of `after`."""
    now, formats = input_formats(after), input_formats(before).items()
    return {name: form for name, form in formats if form.fraction_bits > now[name].fraction_bits}


def far_sizes(job: Job, samples: Samples) -> Array:
    """Return for each row the integer bits that it needs if it is *far*, and else 0.

    A far row has a value that one of the `growing_formats` could hold only by losing precision.
    """
    sizes = np.zeros(len(samples), int)
    for name, form in growing_formats(job).items():
        x = values_for(name, job.design, samples).x
        far = _far_rows(form, x)
        sizes[far] = np.maximum(sizes[far], np.frexp(np.abs(x[far]).max(axis=1))[1])
    return sizes


def _far_rows(form: Format, x: Array) -> Array:
    """Return a mask of the rows of `x` that have a value too large to hold at full precision.

    Full precision is a 32-bit input with the fraction bits of `form`, or with 12 if that is more.
    """
    fraction = max(form.fraction_bits, EXACT_UP_TO)
    widest = Format(INPUT_BITS - fraction, fraction)
    if widest.holds(x):
        return np.zeros(len(x), bool)
    return np.asarray(widest.clips(x).any(axis=1))


def formats_suit(job: Job, samples: Samples, *, finely: bool) -> bool:
    """Say whether the job's `growing_formats` hold these samples and, if asked, do so `finely`."""
    for name, form in growing_formats(job).items():
        x = values_for(name, job.design, samples).x
        # Rounding is accepted in far rows, and in any row once the format has 12 fraction bits.
        if not form.holds(x) or (finely and _wants_fraction_bits(form, x[~_far_rows(form, x)])):
            return False
    return True
