"""Plans training that starts from a saved model, and continues its run where that is possible."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import numpy as np

from perceptron_model.errors import InputError, refuse
from perceptron_model.formats import Array, Format
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job, exact_weights
from perceptron_model.training.saved_model import SavedModel, fingerprint

from ...data.cells import key, listing
from ...data.classes import stated_classes
from ...options import RetinaOptions, Settings, declared, given
from .choosing import fraction_bits, widened
from .growing import (
    grown_design,
    input_formats,
    needed_weight_format,
    with_weight_format,
    with_wider_weights,
)
from .settings import make_job, refuse_validation, stated_format

NO_DATA = "<no data>"
"""The `source` of the blank sample in a job that was planned without data."""


def check_options(model: SavedModel, options: Mapping[str, Any]) -> None:
    """Refuse options that would change what a saved model's weights mean."""
    own = {"init", *declared(RetinaOptions)}
    if not model.design.plugboard:
        own.remove("retina")
    refuse(options.keys() & own, "cannot go with `model`, which has its own.")
    refuse_validation(given(options, Settings), "which cannot go with `model`")
    if options.get("scale") not in (None, model.scaling and model.scaling.method):
        raise InputError("The model was trained with another `scale`. Leave the option out.")
    if options.get("no_bias") and model.raw_weights[:, 0].any():
        raise InputError("The model has a bias. Leave out `no_bias`, or train one afresh with it.")
    keys = list(map(key, model.classes))
    stated = stated_classes(given(options))
    agrees = [
        key(str(options[name])) == keys[place] and len(keys) == 2
        for place, name in enumerate(("negative", "positive"))
        if name in options
    ]
    if stated and "classes" in options:
        agrees.append(list(map(key, stated.names)) == keys)
    if not all(agrees):
        order = ", the last of them positive" if len(keys) == 2 else ""
        raise InputError(
            f"The model has the classes {listing(model.classes)}{order}. Leave out `positive`, "
            "`negative` and `classes`."
        )


def resumed_job(model: SavedModel, samples: Samples, options: Settings, engine: str) -> Job:
    """Plan `max_passes` more passes from a saved model's weights.

    If the samples and the rule are unchanged, the saved run continues as if it had never stopped.
    Its counts, its shuffling, and its best or averaged weights all carry on.
    """
    settings, chosen = model.settings(given(options, Settings)), model.chosen - options.keys()
    settings |= _formats_for(model, options, engine, samples)
    if "weight_format" in chosen:  # the saved format may be too coarse for another rate
        settings["weight_format"] = None
    job = make_job(samples, cast(Settings, settings), model.design.plugboard)
    past, needed = None, job.design.weight_format
    if model.past and _is_same_run(job, model):
        past, passes = model.past, model.past.passes + job.schedule.max_passes
        job = replace(job, schedule=replace(job.schedule, max_passes=passes))
    if "weight_format" in chosen:
        if past:  # as wide as the whole run needs, so that still no weight overflows
            needed = Format(needed_weight_format(replace(job, start=past.start)).integer_bits, 0)
        job = _with_saved_format(job, model, needed)
    if past and past.form:  # at most wider, so the raw values stand
        past = replace(past, form=job.design.weight_format)
    with suppress(InputError):  # the float engine needs no format to hold them
        job = replace(job, design=job.design.starting_from(job.raw_start()))
    return replace(job, past=past, chosen=chosen)


def job_without_data(model: SavedModel, options: Settings) -> Job:
    """Plan a job with a saved model's design and weights, and one placeholder sample.

    That is enough to start a simulation or to export a circuit. A weight format that the user did
    not set is widened if the options need it: for another rate or input format, a larger margin, or
    averaging.
    """
    check_options(model, options)
    blank = Samples.blank(model.layout, model.classes)
    blank = replace(blank, scaling=model.scaling, source=NO_DATA)
    settings, chosen = model.settings(given(options, Settings)), model.chosen - options.keys()
    settings |= _formats_for(model, options, "fixed")
    if "weight_format" in chosen and options.keys() & {"rate", "margin", "input_format", "keep"}:
        settings["weight_format"] = None
    job = make_job(blank, cast(Settings, settings | {"max_passes": 1}), model.design.plugboard)
    if "weight_format" in job.chosen:
        ours, saved = job.design, model.design
        same_steps = (job.rate, ours.input_format) == (model.rate, saved.input_format)
        needs_more = not same_steps or ours.average > saved.average or ours.margin > saved.margin
        job = _with_saved_format(job, model, (ours if needs_more else saved).weight_format)
    return replace(job, chosen=chosen)


def _formats_for(
    model: SavedModel, options: Settings, engine: str, *tables: Samples
) -> dict[str, Format]:
    """Return the formats of the readings and inputs: as given, or the model's, grown if chosen."""
    saved = input_formats(model.design).items()
    formats: Any = {name: stated_format(options, name) or form for name, form in saved}
    design = replace(model.design, **formats)
    model = replace(model, design=design, chosen=model.chosen - options.keys())
    return input_formats(grown_design(model, engine, *tables))


def _with_saved_format(job: Job, model: SavedModel, needed: Format) -> Job:
    """Give the job the model's weight format, widened to have at least the bits of `needed`."""
    form = widened(model.design.weight_format, needed.integer_bits, needed.fraction_bits)
    return with_weight_format(job, form)


def with_weights(job: Job, real: Array) -> Job:
    """Return the job with `real` as its start weights, given as ordinary numbers.

    The weight format is widened to hold them, unless the user set it.
    """
    if job.design.no_bias and real[:, 0].any():
        raise InputError("With `no_bias` the bias is always 0, and cannot be given another value.")
    integer_bits = math.frexp(np.abs(real).max())[1] + 2
    job = with_wider_weights(job, integer_bits, fraction_bits(real.reshape(1, -1)))
    return replace(job, start=exact_weights(real, None), start_is_random=False)


def _is_same_run(job: Job, model: SavedModel) -> bool:
    """Say whether the job can continue a saved model's run: same rule, samples and sample order."""
    ours, saved, schedule = job.design, model.design, job.schedule
    if "weight_format" in job.chosen:  # it will be the saved one, or wider
        ours = replace(ours, weight_format=saved.weight_format, rate=saved.rate)
    return (
        (ours.rule, ours.arithmetic) == (saved.rule, saved.arithmetic)
        and ours.reading_format == saved.reading_format
        and (job.rate, job.keep, schedule.order) == (model.rate, model.keep, model.order)
        and (schedule.repeats or schedule.seed == model.seed)
        and fingerprint(job.samples) == model.data
    )
