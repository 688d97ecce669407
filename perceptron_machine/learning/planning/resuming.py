"""Planning a job that starts from a saved model, and goes on with its run if it is the same one."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import numpy as np

from perceptron_model.errors import InputError, refuse
from perceptron_model.formats import Array
from perceptron_model.samples import Samples
from perceptron_model.training.choosing import fraction_bits, widened
from perceptron_model.training.job import Job, exact_weights
from perceptron_model.training.saved_model import SavedModel, fingerprint

from ...data.cells import key, listing
from ...data.classes import stated_classes
from ...options import RetinaOptions, Settings, declared, given
from .settings import make_job, refuse_validation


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


def resumed_job(model: SavedModel, samples: Samples, options: Settings) -> Job:
    """Plan `max_passes` more passes from a saved model's weights.

    With the same samples and rule, the counts, the order and what was kept all carry on.
    """
    board, saved_format = model.design.plugboard, model.design.weight_format
    settings, widens = _settings(model, options), _widens(model, options)
    job = make_job(samples, {**settings, "weight_format": None} if widens else settings, board)
    same_rule = _same_rule(job, model)
    same_format = widens or job.design.weight_format == saved_format
    past = model.past if same_rule and same_format and _same_run(job, model) else None
    if past:
        settings["max_passes"] = past.passes + job.schedule.max_passes
    if widens:
        # As wide as it would have been chosen for this run, so that still no weight overflows.
        start = past.start if past else job.start
        afresh = make_job(samples, {**settings, "weight_format": None, "init": start}, board)
        needed = afresh.design.weight_format
        fraction = 0 if past else needed.fraction_bits
        settings["weight_format"] = widened(saved_format, needed.integer_bits, fraction)
    job = make_job(samples, settings, board)
    if past and past.form:  # at most wider, so the raw values stand
        past = replace(past, form=job.design.weight_format)
    design = job.design
    with suppress(InputError):  # the float engine needs no format to hold them
        design = design.starting_from(job.raw_start())
    return replace(job, design=design, past=past, chosen=model.chosen - options.keys())


def job_without_data(model: SavedModel, options: Settings) -> Job:
    """Plan a job with a saved model's design and weights, and one blank sample.

    It serves to open an engine, or to export a circuit.
    """
    blank = replace(Samples.blank(model.layout, model.classes), scaling=model.scaling)
    saved = model.design
    settings: Settings = {**_settings(model, options), "max_passes": 1}
    if _widens(model, options) and options.keys() & {"rate", "margin", "input_format", "keep"}:
        job = make_job(blank, {**settings, "weight_format": None}, saved.plugboard)
        design, needed = job.design, job.design.weight_format
        same_steps = (job.rate, design.input_format) == (model.rate, saved.input_format)
        if not same_steps or design.average > saved.average or design.margin > saved.margin:
            settings["weight_format"] = widened(
                saved.weight_format, needed.integer_bits, needed.fraction_bits
            )
    job = make_job(blank, settings, saved.plugboard)
    return replace(job, chosen=model.chosen - options.keys())


def with_weights(job: Job, real: Array) -> Job:
    """Return the job with other start weights. A chosen weight format grows to hold them."""
    form = job.design.weight_format
    if "weight_format" in job.chosen:
        form = widened(form, integer_bits=math.frexp(np.abs(real).max())[1] + 2)
        form = widened(form, fraction_bits=fraction_bits(real.reshape(1, -1)))
    if job.design.no_bias and real[:, 0].any():
        raise InputError("With `no_bias` the bias is always 0, and cannot be given another value.")
    wider = job.with_formats(job.design.input_format, form)
    return replace(wider, start=exact_weights(real, None), start_is_random=False, chosen=job.chosen)


def _settings(model: SavedModel, options: Settings) -> Settings:
    """Return the model's settings, overridden by the options."""
    return cast(Settings, model.settings(given(options, Settings)))


def _widens(model: SavedModel, options: Settings) -> bool:
    """Say whether the weight format may be widened, because no user has named it."""
    return "weight_format" in model.chosen and "weight_format" not in options


def _same_rule(job: Job, model: SavedModel) -> bool:
    """Say whether the job learns by the same rule as the model, whatever its weight format."""
    ours, saved = job.design, model.design
    arithmetic = replace(ours.arithmetic, weight_format=saved.weight_format, rate=saved.rate)
    same_design = ours.rule == saved.rule and arithmetic == saved.arithmetic
    return same_design and job.rate == model.rate and job.keep == model.keep


def _same_run(job: Job, model: SavedModel) -> bool:
    """Say whether the job presents the same samples as the model's run, in the same order."""
    schedule = job.schedule
    return (
        schedule.order == model.order
        and (schedule.repeats or schedule.seed == model.seed)
        and fingerprint(job.samples) == model.data
    )
